#include "codegen/passes.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "codegen/pairs.hpp"
#include "codegen/types.hpp"

namespace tilewright::codegen {
namespace {

using expression::Op;

/// The instructions whose values one takes.
std::vector<int> inputs_of(const std::vector<Access>& accesses, const Instruction& instruction) {
  std::vector<int> inputs = instruction.operands;
  if (instruction.kind != Instruction::load) return inputs;
  for (const int by :
       {accesses[instruction.source].chosen_by, accesses[instruction.source].located_by}) {
    if (by >= 0) inputs.push_back(by);
  }
  return inputs;
}

/// Whether it must run even if nothing takes its value.
bool has_effect(const Instruction& instruction) {
  return instruction.kind == Instruction::store || instruction.kind == Instruction::locate;
}

class PassWriter {
 public:
  PassWriter(Generator& code, const Port& port)
      : code_(code), port_(port), formula_(port.formula), passes_(code.ports().accesses, port) {
    for (size_t at = 0; at < formula_.size(); ++at) {
      inputs_.push_back(inputs_of(code.ports().accesses, formula_[at]));
      statements_.push_back(statement(at));
    }
    for (int pass = 0; pass < passes_.count; ++pass) sweeps_.push_back(needed_for(ends_of(pass)));
    find_held();
  }

  std::string text() {
    const std::vector<int> known = all_where([&](int at) { return is_known(at); });
    const Shape& extents = code_.ports().loops[port_.loops.back()].extents;
    const bool has_whole_packs =
        !code_.style().for_cpu &&
        (code_.style().width == 1 || extents.back() % code_.style().width == 0);
    return fmt::format(
        "#define PASSES {}\n#define FOLDING_PASSES {}\n#define FOLDS {}\n#define HOLDS {:d}\n"
        "#define STORES_PACKS {:d}\n#define WHOLE_PACKS {:d}\n#define total_t {}\n#define "
        "TOTAL_BYTES {}\n\n"
        "typedef struct {{\n  total_t of[FOLDS][WIDTH];\n}} Totals;\n\n{}{}{}{}{}{}",
        passes_.count, passes_.folds.size(), passes_.most_folds(), !held_.empty(),
        !pack_effects().empty(), has_whole_packs, value_type(passes_.total_dtype),
        size_of(passes_.total_dtype), record("Line", known),
        record("Held", {held_.begin(), held_.end()}), operators(), sweep(), conclude(),
        store_line());
  }

 private:
  template <class Predicate>
  std::vector<int> all_where(const Predicate& holds) const {
    std::vector<int> found;
    for (int at = 0; at < std::ssize(formula_); ++at) {
      if (holds(at)) found.push_back(at);
    }
    return found;
  }

  bool has_lanes_along_line() const {
    return std::cmp_equal(port_.folded_loop, port_.loops.back());
  }

  std::string statement(size_t at) {
    const Instruction& each = formula_[at];
    if (each.kind == Instruction::fold) return "";
    const bool divides_by_line = each.kind == Instruction::apply && each.op == Op::divide &&
                                 !passes_.is_of_line[at] && passes_.is_of_line[each.operands[1]];
    return divides_by_line && each.dtype != float64 && has_lanes_along_line() &&
                   code_.style().shares_divisors
               ? code_.division_by_shared(port_, at)
               : code_.statement(port_, at);
  }

  /// Whether `conclude` computes it, and keeps it in a Line.
  bool is_known(int at) const {
    return passes_.is_of_line[at] && passes_.depth[at] > 0 &&
           formula_[at].kind != Instruction::store;
  }

  std::vector<int> pack_effects() const {
    return all_where([&](int at) { return !passes_.is_of_line[at] && has_effect(formula_[at]); });
  }

  /// What a pass is there for.
  std::vector<int> ends_of(int pass) const {
    std::vector<int> ends = pass + 1 == passes_.count ? pack_effects() : std::vector<int>();
    if (pass < std::ssize(passes_.folds)) {
      for (const int fold : passes_.folds[pass]) ends.push_back(inputs_[fold][0]);
    }
    return ends;
  }

  /// These and all that they take, down to loads and to what is known after `depth` passes.
  std::set<int> needed_for(const std::vector<int>& ends, int depth = INT32_MAX) const {
    std::set<int> needed(ends.begin(), ends.end());
    for (int at = static_cast<int>(formula_.size()); at-- > 0;) {
      if (needed.contains(at) && formula_[at].kind != Instruction::fold && !is_recalled(at, depth))
        needed.insert(inputs_[at].begin(), inputs_[at].end());
    }
    return needed;
  }

  bool is_recalled(int at, int depth) const { return is_known(at) && passes_.depth[at] <= depth; }

  int first_pass_of(int at) const {
    const auto has_it = [&](const std::set<int>& needed) { return needed.contains(at); };
    return static_cast<int>(std::ranges::find_if(sweeps_, has_it) - sweeps_.begin());
  }

  /// A CPU finds a line in its cache again, and so holds only what is slow to compute.
  bool is_worth_holding(int at) const {
    if (passes_.is_of_line[at]) return false;
    return !code_.style().for_cpu || std::ranges::any_of(needed_for({at}), [&](int part) {
      const Instruction& each = formula_[part];
      return !passes_.is_of_line[part] &&
             (each.kind == Instruction::call ||
              (each.kind == Instruction::apply &&
               expression::operator_of(each.op).is_slow(formula_[each.operands.back()].dtype)));
    });
  }

  void find_held() {
    for (int pass = 1; pass < passes_.count; ++pass) {
      std::vector<int> taken = ends_of(pass);
      for (const int at : sweeps_[pass]) {
        if (first_pass_of(at) == pass && !is_known(at))
          taken.insert(taken.end(), inputs_[at].begin(), inputs_[at].end());
      }
      for (const int at : taken) {
        if (first_pass_of(at) < pass && is_worth_holding(at)) held_.insert(at);
      }
    }
  }

  bool is_paired(int at) const { return code_.style().is_paired(formula_[at].dtype); }

  std::string declaration(int at) const {
    return fmt::format("  {} {}[WIDTH];\n", value_type(formula_[at].dtype), pack_of(at)) +
           (is_paired(at) ? field(at) : "");
  }

  /// Records keep 16-bit floats in pairs where they can, which takes half the registers.
  std::string field(int at) const {
    return is_paired(at) ? fmt::format("  uint {}_pairs[WIDTH / 2];\n", pack_of(at))
                         : declaration(at);
  }

  /// Copies a value between a record and its variable, whose prefix is empty.
  std::string copy(int at, std::string_view to, std::string_view from) const {
    if (!is_paired(at))
      return fmt::format("  EACH(lane, WIDTH) {1}{0}[lane] = {2}{0}[lane];\n", pack_of(at), to,
                         from);
    return fmt::format("  EACH_PAIR(pair) {1}{0}_pairs[pair] = {2}{0}_pairs[pair];\n", pack_of(at),
                       to, from) +
           (to.empty() ? pairs::unpair(formula_[at].dtype, pack_of(at)) : "");
  }

  std::string record(std::string_view name, const std::vector<int>& fields) const {
    std::string text = fields.empty() ? "  int nothing;\n" : "";
    for (const int at : fields) text += field(at);
    return fmt::format("typedef struct {{\n{}}} {};\n\n", text, name);
  }

  std::string compute_or_recall(int at, int depth = INT32_MAX) const {
    return is_recalled(at, depth) ? declaration(at) + copy(at, "", "known->") : statements_[at];
  }

  /// Between a fold's own type and total_t, which then holds its bits.
  std::string to_total(int fold, const std::string& value) const {
    const DType dtype = formula_[fold].dtype;
    if (dtype == passes_.total_dtype) return value;
    const char* const bits = dtype == float32   ? "as_uint"
                             : dtype == float64 ? "as_ulong"
                                                : "(ulong)";
    return fmt::format("{}(({})({}))", bits, value_type(dtype), value);
  }

  std::string from_total(int fold, const std::string& total) const {
    const DType dtype = formula_[fold].dtype;
    if (dtype == passes_.total_dtype) return total;
    if (dtype == float32) return fmt::format("as_float((uint){})", total);
    return dtype == float64 ? fmt::format("as_double({})", total)
                            : fmt::format("({}){}", value_type(dtype), total);
  }

  std::string operators() {
    std::string identities;
    std::string folds;
    std::string losses;
    for (size_t pass = 0; pass < passes_.folds.size(); ++pass) {
      for (size_t i = 0; i < passes_.folds[pass].size(); ++i) {
        const int fold = passes_.folds[pass][i];
        const Op op = formula_[fold].op;
        const DType dtype = formula_[fold].dtype;
        const std::string test = fmt::format("  if (pass == {} && i == {})", pass, i);
        const std::string a = from_total(fold, "a");
        const std::string b = from_total(fold, "b");
        identities += fmt::format("{} return {};\n", test, to_total(fold, identity_of(op, dtype)));
        if (passes_.total_dtype == float32 && (op == Op::maximum || op == Op::minimum)) {
          folds += fmt::format(
              "#if PTX_ARCHITECTURE >= 80\n{} {{\n    asm(\"{}.NaN.f32 %0, %0, %1;\" : \"+f\"(a) : "
              "\"f\"(b));\n    return a;\n  }}\n#endif\n",
              test, op == Op::maximum ? "max" : "min");
        }
        folds +=
            fmt::format("{} return {};\n", test,
                        to_total(fold, fmt::format("{}({}, {})", code_.function(op, dtype), a, b)));
        if (op != Op::add || !is_floating(dtype)) continue;
        // An infinite sum must not turn into NaN.
        losses += fmt::format("{} {{\n    const {} error = {} - ({} - {});\n    return {};\n  }}\n",
                              test, value_type(dtype), b, from_total(fold, "sum"), a,
                              to_total(fold, "error - error == 0 ? error : 0"));
      }
    }
    return fmt::format(
        "INLINE total_t identity(int pass, int i) {{\n{}  return 0;\n}}\n\n"
        "INLINE total_t fold(int pass, int i, total_t a, total_t b) {{\n{}  return 0;\n}}\n\n"
        "INLINE total_t lost(int pass, int i, total_t a, total_t b, total_t sum) {{\n{}"
        "  return identity(pass, i);\n}}\n\n",
        identities, folds, losses);
  }

  std::string function(std::string_view name, std::string_view first, std::string_view last,
                       const std::string& body) const {
    return fmt::format("INLINE void {}(PARAMETERS, {}{}int lanes, {}) {{\n{}}}\n\n", name, first,
                       index_parameters(code_.ports(), port_), last, body);
  }

  // A held value is computed and then replaced, so the compiler drops whichever is not used.
  std::string sweep() const {
    std::string body;
    for (int pass = 0; pass < passes_.count; ++pass) {
      body += fmt::format("if (pass == {}) {{\n", pass);
      for (const int at : sweeps_[pass]) {
        body += compute_or_recall(at);
        if (!held_.contains(at)) continue;
        body += fmt::format("  if (holds) {{\n{}  }}\n", first_pass_of(at) == pass
                                                             ? copy(at, "held->", "")
                                                             : copy(at, "", "held->"));
      }
      for (size_t i = 0; pass < std::ssize(passes_.folds) && i < passes_.folds[pass].size(); ++i) {
        const int fold = passes_.folds[pass][i];
        body += fmt::format("  EACH(lane, WIDTH) terms->of[{}][lane] = {};\n", i,
                            to_total(fold, pack_of(inputs_[fold][0]) + "[lane]"));
      }
      body += "}\n";
    }
    return function("sweep", "int pass, ",
                    "const Line* known, bool holds, Held* held, Totals* terms", body);
  }

  std::string conclude() const {
    const char* const lane = has_lanes_along_line() ? "0" : "lane";
    std::string body;
    for (int pass = 0; pass < std::ssize(passes_.folds); ++pass) {
      const std::vector<int>& folds = passes_.folds[pass];
      const auto is_new = [&](int at) { return is_known(at) && passes_.depth[at] == pass + 1; };
      body += fmt::format("if (pass == {}) {{\n", pass);
      for (const int at : needed_for(all_where(is_new), pass)) {
        if (const auto fold = std::ranges::find(folds, at); fold != folds.end()) {
          const std::string total = fmt::format("totals->of[{}][{}]", fold - folds.begin(), lane);
          body += fmt::format("{}  EACH(lane, WIDTH) {}[lane] = {};\n", declaration(at),
                              pack_of(at), from_total(at, total));
        } else {
          body += compute_or_recall(at, pass);
        }
        if (is_new(at)) body += copy(at, "known->", "");
      }
      body += "}\n";
    }
    return function("conclude", "int pass, ", "const Totals* totals, Line* known", body);
  }

  std::string store_line() const {
    const auto is_end = [&](int at) { return passes_.is_of_line[at] && has_effect(formula_[at]); };
    std::string body;
    for (const int at : needed_for(all_where(is_end))) body += compute_or_recall(at);
    return function("store_line", "", "const Line* known", body);
  }

  Generator& code_;
  const Port& port_;
  const Formula& formula_;
  Passes passes_;
  /// By instruction.
  std::vector<std::vector<int>> inputs_;
  std::vector<std::string> statements_;
  /// By pass: the instructions that it needs if nothing is held.
  std::vector<std::set<int>> sweeps_;
  std::set<int> held_;
};

}  // namespace

Passes::Passes(const std::vector<Access>& accesses, const Port& port) {
  const auto stands_still = [&](int access) {
    return std::ranges::all_of(accesses[access].strides[port.folded_loop],
                               [](int64_t stride) { return stride == 0; });
  };
  std::set<DType> dtypes;
  for (const Instruction& each : port.formula) {
    const bool touches_memory = each.kind == Instruction::load || each.kind == Instruction::store;
    int after = 0;
    bool is_constant = !touches_memory || stands_still(each.source);
    for (const int input : inputs_of(accesses, each)) {
      after = std::max(after, depth[input]);
      is_constant = is_constant && is_of_line[input];
    }
    if (each.kind == Instruction::fold) {
      folds.resize(std::max<size_t>(folds.size(), after + 1));
      folds[after].push_back(static_cast<int>(depth.size()));
      dtypes.insert(each.dtype);
    }
    if (each.kind == Instruction::fold || (!is_constant && has_effect(each)))
      count = std::max(count, after + 1);
    depth.push_back(each.kind == Instruction::fold ? after + 1 : after);
    is_of_line.push_back(is_constant || each.kind == Instruction::fold);
  }
  if (dtypes.size() == 1) total_dtype = *dtypes.begin();
}

size_t Passes::most_folds() const {
  return std::ranges::max(folds, {}, [](const auto& pass) { return pass.size(); }).size();
}

std::string write_passes(Generator& code, const Port& port) {
  return PassWriter(code, port).text();
}

}  // namespace tilewright::codegen
