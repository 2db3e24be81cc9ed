#include "codegen/addressing.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include <fmt/core.h>

#include "codegen/types.hpp"

namespace tilewright::codegen {
namespace {

/// An expression for `options[index - first]`, by halving.
std::string pick(const std::string& index, std::span<const std::string> options, size_t first = 0) {
  if (std::ranges::count(options, options[0]) == std::ssize(options)) return options[0];
  const size_t half = options.size() / 2;
  return fmt::format("({} < {} ? {} : {})", index, first + half,
                     pick(index, options.first(half), first),
                     pick(index, options.subspan(half), first + half));
}

}  // namespace

/// Where the lanes' loop spans several axes, a pack might run from the end of one line into the
/// next.
bool Addressing::stays_in_line() const {
  const Shape& extents = ports_.loops[port_.loops.back()].extents;
  return extents.size() == 1 || extents.back() % style_.width == 0;
}

/// Whether all lanes of a pack take the same start.
bool Addressing::is_one_choice(const Access& access) const {
  return access.chosen_by < 0 ||
         pattern_of(port_.formula[access.chosen_by].source) == Pattern::repeated;
}

Addressing::Pattern Addressing::pattern_of(int access) const {
  if (port_.loops.empty()) return Pattern::repeated;
  if (!is_one_choice(ports_.accesses[access])) return Pattern::scattered;
  const Strides& strides = ports_.accesses[access].strides[port_.loops.back()];
  if (std::all_of(strides.begin(), strides.end(), [](int64_t s) { return s == 0; }))
    return Pattern::repeated;
  if (!stays_in_line()) return Pattern::scattered;
  if (strides.back() == 0) return Pattern::repeated;
  return strides.back() == 1 ? Pattern::contiguous : Pattern::scattered;
}

bool Addressing::is_contiguous(int access) const {
  return ports_.accesses[access].located_by < 0 && pattern_of(access) == Pattern::contiguous;
}

bool Addressing::is_aligned(int access, size_t contiguous, int64_t unit) const {
  const Access& wanted = ports_.accesses[access];
  const auto is_odd = [&](const Start& start) { return start.offset % unit != 0; };
  if (style_.for_cpu || std::ranges::any_of(wanted.starts, is_odd)) return false;
  for (const size_t loop : port_.loops) {
    const Strides& strides = wanted.strides[loop];
    for (size_t axis = 0; axis + (loop == contiguous ? 1 : 0) < strides.size(); ++axis) {
      if (strides[axis] % unit != 0) return false;
    }
  }
  return true;
}

bool Addressing::moves_pairs(const Access& access) const {
  return style_.is_paired(access.dtype) && style_.width == 8;
}

/// NVIDIA's compiler keeps narrow elements in their words only if it sees words being loaded.
std::string Addressing::load_aligned(const Access& access, const std::string& at) const {
  const bool is_bytes = access.dtype == int8 && style_.has_pairs;
  if (style_.width < 8 || !(is_bytes || style_.is_paired(access.dtype)))
    return fmt::format("ALIGNED(global const, {}, WIDTH, {})", stored_type(access.dtype), at);
  if (is_bytes)
    return fmt::format("load_{}_bytes({})", style_.width == 8 ? "eight" : "sixteen", at);
  return style_.width == 8 ? fmt::format("load_eight({})", at)
                           : fmt::format("(ushort16)(load_eight({0}), load_eight({0} + 8))", at);
}

std::string Addressing::pointer(int access, size_t start) {
  const Access& wanted = ports_.accesses[access];
  const int buffer = wanted.starts[start].buffer;
  // Named by first use, so that the source does not depend on the rest of the graph. Nor does it
  // depend on which of a choice's options share a buffer, unless all do.
  const auto first = std::ranges::find_if(ports_.accesses, [&](const Access& each) {
    return each.has_one_buffer() && each.buffer() == buffer;
  });
  return signature_.add(
      fmt::format("global {}{}*", ports_.writes(buffer) ? "" : "const ", stored_type(wanted.dtype)),
      wanted.has_one_buffer() ? fmt::format("buffer{}", first - ports_.accesses.begin())
                              : fmt::format("buffer{}_{}", access, start),
      {Argument::buffer, buffer});
}

std::string Addressing::offset(int access, size_t start) {
  const auto& [buffer, offset] = ports_.accesses[access].starts[start];
  const std::string name =
      fmt::format(fmt::runtime(start == 0 ? "offset{}" : "offset{}_{}"), access, start);
  if (buffer == Start::positions) return signature_.add_number(name, &offset);
  return signature_.add_number(name, &offset, {.kind = Argument::offset, .within = buffer});
}

/// `part`, which is `pointer` or `offset`, of the start that a lane takes.
std::string Addressing::chosen(StartPart part, int access, const std::string& lane) {
  const Access& source = ports_.accesses[access];
  std::vector<std::string> options;
  for (size_t at = 0; at < source.starts.size(); ++at) options.push_back((this->*part)(access, at));
  if (source.chosen_by < 0) return options[0];
  return pick(fmt::format("(int){}[{}]", pack_of(source.chosen_by),
                          lane.empty() || is_one_choice(source) ? "0" : lane),
              options);
}

/// Expressions for the quotient and the remainder by the extent of the axis `name`.
std::pair<std::string, std::string> Addressing::divide(const std::string& index,
                                                       const std::string& name,
                                                       const int64_t* extent) {
  const std::string divisor = signature_.add_number("extent_" + name, extent);
  if (style_.for_cpu || ports_.need_wide_index())
    return {index + " / " + divisor, index + " % " + divisor};
  const std::string operands =
      fmt::format("({}, {}, {})", index, divisor,
                  signature_.add_number("inverse_" + name, extent, {Argument::inverse}));
  return {"index_quotient" + operands, "index_remainder" + operands};
}

/// " + ..." for each axis along which `variable` moves the access.
std::string Addressing::distance(int access, size_t loop, const std::string& variable) {
  const auto& [loop_name, extents] = ports_.loops[loop];
  const Strides& strides = ports_.accesses[access].strides[loop];
  std::string terms;
  std::string rest = variable;
  for (size_t axis = strides.size(); axis-- > 0;) {
    const std::string name = fmt::format("{}{}", loop_name, axis);
    std::string coordinate = rest;
    if (axis > 0) std::tie(rest, coordinate) = divide(rest, name, extents.begin() + axis);
    if (strides[axis] == 0) continue;
    terms += " + " + coordinate;
    if (loop == port_.loops.back() && axis + 1 == extents.size() && strides[axis] == 1) continue;
    terms += " * " + signature_.add_number(fmt::format("stride{}_{}", access, name),
                                           strides.begin() + axis);
  }
  return terms;
}

/// That of a lane, or of the pack if none is named.
std::string Addressing::position(int access, const std::string& lane) {
  std::string sum = chosen(&Addressing::offset, access, lane);
  for (const size_t loop : port_.loops) {
    const std::string& name = ports_.loops[loop].name;
    const bool moves = !lane.empty() && loop == port_.loops.back();
    sum += distance(access, loop, moves ? fmt::format("({} + {})", name, lane) : name);
  }
  return sum;
}

/// Whether an instruction has one value for the whole pack.
bool Addressing::is_same_in_lanes(int instruction) const {
  std::vector<bool> same;
  const auto is_same = [&](int at) { return at < 0 || same[at]; };
  for (const Instruction& each : std::span(port_.formula).first(instruction + 1)) {
    same.push_back(each.kind == Instruction::load
                       ? pattern_of(each.source) == Pattern::repeated &&
                             is_same(ports_.accesses[each.source].located_by)
                       : each.kind != Instruction::result && each.kind != Instruction::fold &&
                             std::ranges::all_of(each.operands, is_same));
  }
  return same.back();
}

/// That of a lane, or of the pack if none is named. With no index, it is that of the first element.
std::string Addressing::located_position(int access, const std::string& lane) {
  const Access& located = ports_.accesses[access];
  const std::string start = position(access, pattern_of(access) == Pattern::repeated ? "" : lane);
  return fmt::format("{} + max({}[{}], 0L) * {}", start, pack_of(located.located_by),
                     lane.empty() ? "0" : lane,
                     signature_.add_number(fmt::format("stride{}", access), &located.located_stride,
                                           {Argument::constant}));
}

std::string Addressing::gather(int access, const std::string& pack) {
  const std::string buffer = pointer(access);
  const Pattern pattern = pattern_of(access);
  if (pattern == Pattern::contiguous && is_same_in_lanes(ports_.accesses[access].located_by)) {
    return fmt::format(
        "  global const {0}* at{1} = {2} + ({3});\n  READ(WIDTH, lanes, {4}, at{1}, GET(WIDTH, "
        "at{1}))\n",
        stored_type(ports_.accesses[access].dtype), access, buffer, located_position(access, ""),
        pack);
  }
  const std::string element = fmt::format("{}[{}]", buffer, located_position(access, "lane"));
  return fmt::format("  EACH(lane, WIDTH) {}[lane] = {};\n", pack,
                     pattern == Pattern::repeated ? element : "lane < lanes ? " + element + " : 0");
}

std::string Addressing::address(int access) {
  const std::string buffer = pointer(access);
  return fmt::format("{} + {}", buffer, position(access));
}

std::string Addressing::address_along(int access, size_t loop) {
  const std::string buffer = pointer(access);
  const std::string start = offset(access, 0);
  return fmt::format("({} + ({}{}))", buffer, start,
                     distance(access, loop, ports_.loops[loop].name));
}

std::string Addressing::stride(int access, size_t loop) {
  const Strides& strides = ports_.accesses[access].strides[loop];
  const size_t axis = std::max<size_t>(strides.size(), 1) - 1;
  const std::string name = fmt::format("stride{}_{}{}", access, ports_.loops[loop].name, axis);
  return strides.empty() ? signature_.add("index_t", name, {Argument::index, 0})
                         : signature_.add_number(name, strides.begin() + axis);
}

std::string Addressing::load(int access, const std::string& pack) {
  const Access& source = ports_.accesses[access];
  if (source.buffer() == Start::positions) {
    return fmt::format(
        "  EACH(lane, WIDTH) {}[lane] = {};\n", pack,
        source.located_by >= 0 ? located_position(access, "lane") : position(access, "lane"));
  }
  if (source.located_by >= 0) return gather(access, pack);
  const std::string buffer = chosen(&Addressing::pointer, access, "lane");
  const Pattern pattern = pattern_of(access);
  if (pattern == Pattern::repeated)
    return fmt::format("  EACH(lane, WIDTH) {}[lane] = {}[{}];\n", pack, buffer, position(access));
  if (pattern == Pattern::scattered) {
    // A CPU's compiler would take seconds over a choice for each lane.
    const bool is_rolled = style_.for_cpu && !is_one_choice(source);
    return fmt::format(
        "  {} {}[lane] = lane < lanes ? {}[{}] : 0;\n",
        is_rolled ? "ROLLED for (int lane = 0; lane < WIDTH; ++lane)" : "EACH(lane, WIDTH)", pack,
        buffer, position(access, "lane"));
  }
  const std::string_view type = stored_type(source.dtype);
  const std::string at = fmt::format("at{}", access);
  const std::string whole = is_aligned(access, port_.loops.back(), style_.width)
                                ? load_aligned(source, at)
                                : fmt::format("GET(WIDTH, {})", at);
  return fmt::format(
      "  global const {0}* {1} = {2} + ({3});\n  READ(WIDTH, lanes, {4}, {1}, {5})\n", type, at,
      buffer, position(access), pack, whole);
}

std::string Addressing::store(int access, const std::string& pack) {
  const Access& target = ports_.accesses[access];
  const std::string buffer = pointer(access);
  if (target.located_by >= 0) {
    return fmt::format("  EACH(lane, WIDTH) if ({}[lane] >= 0) {}[{}] = {}[lane];\n",
                       pack_of(target.located_by), buffer, located_position(access, "lane"), pack);
  }
  const Pattern pattern = pattern_of(access);
  if (pattern == Pattern::repeated)
    return fmt::format("  {}[{}] = {}[0];\n", buffer, position(access), pack);
  if (pattern == Pattern::scattered) {
    return fmt::format("  EACH(lane, WIDTH) if (lane < lanes) {}[{}] = {}[lane];\n", buffer,
                       position(access, "lane"), pack);
  }
  const std::string_view type = stored_type(target.dtype);
  const std::string whole =
      !is_aligned(access, port_.loops.back(), style_.width)
          ? fmt::format("PUT(WIDTH, to, GET(WIDTH, {}))", pack)
      : moves_pairs(target)
          ? fmt::format("store_eight(to, {})", pack)
          : fmt::format("ALIGNED(global, {}, WIDTH, to) = GET(WIDTH, {})", type, pack);
  return fmt::format("  global {}* to = {} + ({});\n  WRITE(WIDTH, lanes, {}, to, {})\n", type,
                     buffer, position(access), pack, whole);
}

}  // namespace tilewright::codegen
