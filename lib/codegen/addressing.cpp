#include "codegen/addressing.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "codegen/types.hpp"

namespace tilewright::codegen {

using planner::Access;
using planner::Index;

namespace {

constexpr planner::PerIndex<std::string_view> index_names{"batch", "row", "column"};
constexpr planner::PerIndex<Index> indices{Index::batch, Index::row, Index::column};

}  // namespace

Addressing::Pattern Addressing::pattern_of(const Access& access) const {
  const Strides& strides = access.strides[Index::column];
  if (std::all_of(strides.begin(), strides.end(), [](int64_t s) { return s == 0; }))
    return Pattern::repeated;
  // Columns that span several axes: a pack must not run from the end of one line into the next.
  const bool stays_in_line =
      strides.size() == 1 || step_.extents[Index::column].back() % style_.width == 0;
  return stays_in_line && strides.back() == 1 ? Pattern::contiguous : Pattern::scattered;
}

/// Whether all strides but the last one of `contiguous` keep `unit` elements aligned.
bool Addressing::is_aligned(const Access& access, Index contiguous, int64_t unit) const {
  if (style_.for_cpu || access.offset % unit != 0) return false;
  for (const Index index : indices) {
    const Strides& strides = access.strides[index];
    for (size_t axis = 0; axis + (index == contiguous ? 1 : 0) < strides.size(); ++axis) {
      if (strides[axis] % unit != 0) return false;
    }
  }
  return true;
}

/// Whether a copy engine can move blocks of it, if its lines are contiguous, `length` long and
/// `pitch` apart. They must not overlap, and must start whole units after the first. Coordinates
/// stay under 2^30, as gemm/units/tensor_map.cl expects.
bool Addressing::is_matrix(const Access& access, int64_t length, int64_t pitch) const {
  if (style_.factor_bytes == 0) return false;
  const int64_t unit = style_.factor_bytes / size_of(access.dtype);
  int64_t last_batch = 0;
  for (size_t axis = 0; axis < step_.extents[Index::batch].size(); ++axis) {
    const int64_t stride = access.strides[Index::batch][axis];
    if (stride < 0 || stride % unit != 0) return false;
    last_batch += (step_.extents[Index::batch][axis] - 1) * stride / unit;
  }
  const auto [m, n, k, batch] = step_.sizes;
  return access.offset % unit == 0 && pitch >= length && pitch % unit == 0 &&
         std::max({m, n, k, last_batch}) < int64_t{1} << 30;
}

bool Addressing::moves_pairs(const Access& access) const {
  return style_.is_paired(access.dtype) && style_.width == 8;
}

std::string Addressing::pointer(int access) {
  const Access& wanted = step_.accesses[access];
  // Named by first use, so that the source does not depend on the rest of the graph.
  const auto first = std::find_if(step_.accesses.begin(), step_.accesses.end(),
                                  [&](const Access& each) { return each.buffer == wanted.buffer; });
  const bool written = wanted.buffer == step_.accesses[step_.target].buffer;
  return signature_.add(
      fmt::format("global {}{}*", written ? "" : "const ", stored_type(wanted.dtype)),
      fmt::format("buffer{}", first - step_.accesses.begin()), {Argument::buffer, wanted.buffer});
}

/// " + ..." for each axis along which `variable` moves the access.
std::string Addressing::distance(int access, Index index, const std::string& variable) {
  const Shape& extents = step_.extents[index];
  const Strides& strides = step_.accesses[access].strides[index];
  std::string terms;
  std::string rest = variable;
  for (size_t axis = extents.size(); axis-- > 0;) {
    const std::string name = fmt::format("{}{}", index_names[index], axis);
    std::string coordinate = rest;
    if (axis > 0) {
      const std::string extent = signature_.add_index("extent_" + name, extents[axis]);
      coordinate += " % " + extent;
      rest += " / " + extent;
    }
    if (strides[axis] == 0) continue;
    terms += " + " + coordinate;
    if (index == Index::column && axis + 1 == extents.size() && strides[axis] == 1) continue;
    terms += " * " + signature_.add_index(fmt::format("stride{}_{}", access, name), strides[axis]);
  }
  return terms;
}

std::string Addressing::position(int access, const std::string& column) {
  std::string sum =
      signature_.add_index(fmt::format("offset{}", access), step_.accesses[access].offset);
  sum += distance(access, Index::batch, "batch");
  sum += distance(access, Index::row, "row");
  return sum + distance(access, Index::column, column);
}

/// That of one lane. A lane that has no position reads the first element.
std::string Addressing::located_position(int access) {
  const Access& located = step_.accesses[access];
  const std::string start = position(access, "column");
  return fmt::format("{} + max({}[lane], 0L) * {}", start, pack_of(located.located_by),
                     signature_.add("long", fmt::format("stride{}", access),
                                    {Argument::constant, located.located_stride}));
}

std::string Addressing::address(int access) {
  const std::string buffer = pointer(access);
  return fmt::format("{} + {}", buffer, position(access, "column"));
}

std::string Addressing::load(int access, const std::string& pack) {
  const Access& source = step_.accesses[access];
  if (source.located_by >= 0) {
    std::string element = located_position(access);
    if (source.buffer != Access::positions)
      element = fmt::format("{}[{}]", pointer(access), element);
    return fmt::format("  EACH(lane, WIDTH) {}[lane] = {};\n", pack, element);
  }
  if (source.buffer == Access::positions) {
    return fmt::format("  EACH(lane, WIDTH) {}[lane] = {};\n", pack,
                       position(access, "(column + lane)"));
  }
  const std::string buffer = pointer(access);
  const Pattern pattern = pattern_of(source);
  if (pattern == Pattern::repeated) {
    return fmt::format("  EACH(lane, WIDTH) {}[lane] = {}[{}];\n", pack, buffer,
                       position(access, "column"));
  }
  if (pattern == Pattern::scattered) {
    return fmt::format("  EACH(lane, WIDTH) {}[lane] = lane < lanes ? {}[{}] : 0;\n", pack, buffer,
                       position(access, "(column + lane)"));
  }
  const std::string_view type = stored_type(source.dtype);
  const std::string at = fmt::format("at{}", access);
  const std::string whole =
      !is_aligned(source, Index::column, style_.width) ? fmt::format("GET(WIDTH, {})", at)
      : moves_pairs(source)                            ? fmt::format("load_eight({})", at)
                            : fmt::format("ALIGNED(global const, {}, WIDTH, {})", type, at);
  return fmt::format(
      "  global const {0}* {1} = {2} + ({3});\n  READ(WIDTH, lanes, {4}, {1}, {5})\n", type, at,
      buffer, position(access, "column"), pack, whole);
}

std::string Addressing::store(int access, const std::string& pack) {
  const Access& target = step_.accesses[access];
  const std::string buffer = pointer(access);
  if (target.located_by >= 0) {
    return fmt::format("  EACH(lane, WIDTH) if ({}[lane] >= 0) {}[{}] = {}[lane];\n",
                       pack_of(target.located_by), buffer, located_position(access), pack);
  }
  const Pattern pattern = pattern_of(target);
  if (pattern == Pattern::repeated)
    return fmt::format("  {}[{}] = {}[0];\n", buffer, position(access, "column"), pack);
  if (pattern == Pattern::scattered) {
    return fmt::format("  EACH(lane, WIDTH) if (lane < lanes) {}[{}] = {}[lane];\n", buffer,
                       position(access, "(column + lane)"), pack);
  }
  const std::string_view type = stored_type(target.dtype);
  const std::string whole =
      !is_aligned(target, Index::column, style_.width)
          ? fmt::format("PUT(WIDTH, to, GET(WIDTH, {}))", pack)
      : moves_pairs(target)
          ? fmt::format("store_eight(to, {})", pack)
          : fmt::format("ALIGNED(global, {}, WIDTH, to) = GET(WIDTH, {})", type, pack);
  return fmt::format("  global {}* to = {} + ({});\n  WRITE(WIDTH, lanes, {}, to, {})\n", type,
                     buffer, position(access, "column"), pack, whole);
}

std::string Addressing::start_of_batch(int access) {
  const std::string buffer = pointer(access);
  const std::string offset =
      signature_.add_index(fmt::format("offset{}", access), step_.accesses[access].offset);
  return fmt::format("({} + ({}{}))", buffer, offset, distance(access, Index::batch, "batch"));
}

std::string Addressing::describe_factor(size_t which, char name) {
  const planner::Factor& factor = step_.factors[which];
  const Access& access = step_.accesses[factor.access];
  const Index own = which == 0 ? Index::row : Index::column;
  const int64_t own_stride = access.strides[own][0];
  const bool contiguous = (factor.along_depth ? factor.depth_stride : own_stride) == 1;
  const int64_t line = factor.along_depth ? step_.sizes.k : core::count(step_.extents[own]);
  const int64_t unit =
      style_.factor_bytes > 0 ? style_.factor_bytes / size_of(access.dtype) : style_.width;
  const bool aligned =
      contiguous && line % unit == 0 &&
      (factor.along_depth ? is_aligned(access, which == 0 ? Index::column : Index::row, unit)
                          : is_aligned(access, own, unit) && factor.depth_stride % unit == 0);
  const auto stride = [&](std::string_view axis, int64_t value, bool is_one) {
    return is_one ? "1"
                  : signature_.add_index(fmt::format("stride{}_{}", factor.access, axis), value);
  };
  const std::string start = start_of_batch(factor.access);
  const std::string along_own = stride("own", own_stride, contiguous && !factor.along_depth);
  const std::string along_depth =
      stride("depth", factor.depth_stride, contiguous && factor.along_depth);
  return fmt::format(
      "#define {0}_START(batch) {1}\n"
      "#define {0}_OWN_STRIDE {2}\n"
      "#define {0}_DEPTH_STRIDE {3}\n"
      "#define {0}_ALONG_DEPTH {4:d}\n"
      "#define {0}_CONTIGUOUS {5:d}\n"
      "#define {0}_ALIGNED {6:d}\n"
      "#define {0}_IS_MATRIX {7:d}\n",
      name, start, along_own, along_depth, factor.along_depth, contiguous, aligned,
      contiguous && is_matrix(access, line, factor.along_depth ? own_stride : factor.depth_stride));
}

std::string Addressing::describe_target() {
  const Access& target = step_.accesses[step_.target];
  const int64_t pitch = target.strides[Index::row][0];
  // A line must end with a whole unit, so that nothing past it is written.
  if (target.located_by >= 0 || pattern_of(target) != Pattern::contiguous ||
      !is_matrix(target, step_.sizes.n, pitch) ||
      step_.sizes.n * size_of(target.dtype) % style_.factor_bytes != 0)
    return "#define TARGET_IS_MATRIX 0\n";
  const std::string start = start_of_batch(step_.target);
  return fmt::format(
      "#define TARGET_IS_MATRIX 1\n#define TARGET_START(batch) {}\n#define TARGET_PITCH {}\n",
      start, signature_.add_index(fmt::format("stride{}_row0", step_.target), pitch));
}

bool needs_wide_index(const planner::Step& step) {
  // A loop may end one whole grid past an extent, and a grid is rounded up to whole tiles.
  constexpr int64_t largest_tile = 1 << 19;
  int64_t largest =
      std::max({step.sizes.m, step.sizes.n, step.sizes.k, step.sizes.batch}) + largest_tile;
  for (size_t at = 0; at < step.accesses.size(); ++at) {
    const Access& access = step.accesses[at];
    int64_t last = access.offset;
    for (const Index index : indices) {
      for (size_t axis = 0; axis < step.extents[index].size(); ++axis) {
        last += (step.extents[index][axis] - 1) * std::max<int64_t>(access.strides[index][axis], 0);
      }
    }
    for (const planner::Factor& factor : step.factors) {
      if (factor.access == static_cast<int>(at))
        last += (step.sizes.k - 1) * std::max<int64_t>(factor.depth_stride, 0);
    }
    largest = std::max(largest, last);
  }
  return largest >= int64_t{1} << 30;
}

}  // namespace tilewright::codegen
