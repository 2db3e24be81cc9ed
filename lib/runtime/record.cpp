#include "runtime/record.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "expression/key.hpp"
#include "planner/isolate.hpp"
#include "planner/summary.hpp"
#include "runtime/step_text.hpp"
#include "support/lockable_file.hpp"
#include "support/log.hpp"
#include "support/paths.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "templates/builtin.hpp"

namespace tilewright::runtime {

class Tally {
 public:
  /// Its row, before the number of calls, and the fingerprint after it.
  std::string shape;
  std::string fingerprint;
  std::atomic<int64_t> calls = 0;
  int64_t written = 0;
};

namespace {

using planner::Step;
using Slots = std::span<const expression::Slot>;

constexpr size_t max_steps = 1 << 16;
/// Of one formula. Past these, one step stands for all of its class.
constexpr int max_exact_steps = 64;

/// What the first release wrote, and every record starts with.
std::string shape_headings() {
  return fmt::format("template,dtype,precision,{},calls", fmt::join(kernels::builtin_sizes, ","));
}

std::string header() {
  return fmt::format("{},{},{},{}\n", shape_headings(), step_column, graph_column,
                     declaration_column);
}

/// A user's template has sizes of its own, which only its graph gives.
std::string shape_cells(const kernels::Template& tmpl, const kernels::Problem& problem) {
  std::string cells =
      fmt::format("{},{},{}", tmpl.name, name_of(problem.dtype), name_of(problem.precision));
  for (const std::string_view name : kernels::builtin_sizes) {
    const int64_t value = tmpl.declaration ? 0 : problem.sizes.value_or(name, 0);
    cells += value > 0 ? fmt::format(",{}", value) : ",";
  }
  return cells;
}

std::string quoted(std::string_view text) {
  if (text.empty()) return "";
  return fmt::format("\"{}\"", fmt::join(support::split(text, '"'), "\"\""));
}

std::string row_of(const Tally& tally, int64_t calls, std::string_view graph = "",
                   std::string_view declaration = "") {
  return fmt::format("{},{},{},{},{}\n", tally.shape, calls, tally.fingerprint, quoted(graph),
                     quoted(declaration));
}

/// The row of a step's first call. `declared` has the templates that earlier rows have declared.
std::string first_row(const kernels::Template& tmpl, const Step& step, Slots slots, Tally& tally,
                      std::set<std::string>& declared) {
  std::vector<uint64_t> scalars;
  for (const int vertex : step.alone->scalars) scalars.push_back(slots[vertex].node->bits);
  const std::string graph = write_step(step.alone->graph, scalars);
  tally.shape = shape_cells(tmpl, step.problem);
  tally.fingerprint = support::fingerprint(graph);
  tally.calls = tally.written = 1;
  const bool declares = tmpl.declaration && declared.insert(tmpl.name).second;
  return row_of(tally, 1, graph, declares ? write_declaration(tmpl.declaration->text) : "");
}

bool can_record(const kernels::Template& tmpl, const Step& step) {
  if (!step.core || tmpl.make_core) return true;
  support::warn(fmt::format("{} is not recorded: its family cannot describe it", tmpl.name));
  return false;
}

/// Equal for two steps of one formula if their sizes are in the same bands, and any candidate gives
/// both the same program, since they are aligned alike.
std::string class_of(const Step& step) {
  std::string text;
  const auto add_alignment = [&](int64_t value) {
    text += fmt::format(" {}", std::gcd(value, expression::origin_step));
  };
  for (const auto& [name, value] : step.problem.sizes)
    text += fmt::format("{} ", planner::band_start(value));
  for (const codegen::Loop& loop : step.ports.loops)
    std::ranges::for_each(loop.extents, add_alignment);
  for (const codegen::Access& access : step.ports.accesses) {
    for (const codegen::Start& start : access.starts) add_alignment(start.offset);
    for (const Strides& strides : access.strides) std::ranges::for_each(strides, add_alignment);
  }
  // Formulas leave out the casts that change nothing but the source.
  return fmt::format("{} {} {}", text, step.alone->graph.vertices.size(),
                     step.ports.need_wide_index());
}

class Record {
 public:
  /// Null if the variable is not set. Never destroyed, since a static Array may still compute.
  static Record* instance() {
    static Record* const record = []() -> Record* {
      const std::string path = support::environment("TILEWRIGHT_RECORD");
      if (path.empty()) return nullptr;
      std::atexit([] { instance()->write_all(); });
      return new Record(path);
    }();
    return record;
  }

  /// Counts a call of a step that the caller has no tally of, and returns that.
  Tally* count_first(const kernels::Template& tmpl, const Step& step, const Candidate& candidate,
                     Slots slots) {
    if (!can_record(tmpl, step)) return &unrecorded_;
    const std::string formula =
        fmt::format("{} {}", planner::formula_of(step), name_of(step.problem.precision));
    std::string key = formula + write_step(step.alone->graph, {});

    std::unique_lock lock(mutex_);
    if (!tallies_.contains(key) && exact_steps_[formula]++ >= max_exact_steps)
      key = fmt::format("{} {} {}", formula, class_of(step), to_string(candidate));
    if (const auto known = tallies_.find(key); known != tallies_.end()) {
      lock.unlock();
      count(known->second);
      return &known->second;
    }
    if (tallies_.size() == max_steps) {
      support::warn(fmt::format("{}: only the first {} steps are recorded", path_, max_steps));
      return &unrecorded_;
    }
    Tally& tally = tallies_[key];
    append(first_row(tmpl, step, slots, tally, declared_));
    return &tally;
  }

  void count(Tally& tally) {
    if (!is_power_of_two(tally.calls.fetch_add(1, std::memory_order_relaxed) + 1)) return;
    const std::lock_guard lock(mutex_);
    if (&tally != &unrecorded_) append(take_row(tally));
  }

 private:
  explicit Record(std::string path)
      : path_(std::move(path)),
        file_(std::in_place, support::to_path(path_), support::LockableFile::Mode::create) {
    if (file_->error()) give_up(file_->error().message());
  }

  static std::string take_row(Tally& tally) {
    const int64_t fresh = tally.calls - tally.written;
    tally.written += fresh;
    return fresh == 0 ? "" : row_of(tally, fresh);
  }

  void write_all() {
    if (support::own_process_id() != process_)
      return;  // A forked child has only its parent's counts.
    const std::lock_guard lock(mutex_);
    std::string rows;
    for (auto& [key, tally] : tallies_) rows += take_row(tally);
    append(rows);
  }

  void append(const std::string& rows) {
    if (!file_ || rows.empty()) return;
    file_->lock();  // Other processes may record to the same file.
    const std::string fault = append_locked(rows);
    file_->unlock();
    if (!fault.empty()) give_up(fault);
  }

  /// Returns what went wrong, if anything did.
  std::string append_locked(std::string rows) {
    const int64_t end = file_->size();
    const std::string start = file_->read(0, header().size());
    if (end > 0 && !start.starts_with(shape_headings()))
      return "the file holds something other than a record";
    // A record of shapes alone goes on under a further header.
    if (end == 0 || (start != header() && !has_header_)) rows.insert(0, header());
    has_header_ = true;
    if (end > 0 && file_->read(end - 1, 1) != "\n") rows.insert(rows.begin(), '\n');
    const std::error_code failed = file_->append(rows);
    if (!failed) return "";
    const bool is_cut = file_->size() > end && file_->truncate(end);
    return failed.message() + (is_cut ? "; its last row is cut" : "");
  }

  void give_up(const std::string& cause) {
    support::warn(fmt::format("cannot record to {}: {}", path_, cause));
    file_.reset();
  }

  std::string path_;
  std::optional<support::LockableFile> file_;
  int process_ = support::own_process_id();
  std::mutex mutex_;
  bool has_header_ = false;
  std::map<std::string, Tally> tallies_;
  /// For steps that have no row.
  Tally unrecorded_;
  /// How many different ones each formula has had.
  std::map<std::string, int64_t> exact_steps_;
  std::set<std::string> declared_;
};

}  // namespace

bool is_recording() { return Record::instance() != nullptr; }

void record_call(const kernels::Registry& templates, const Step& step, const Candidate& candidate,
                 Slots slots, Tally*& tally) {
  Record& record = *Record::instance();
  if (tally != nullptr) return record.count(*tally);
  tally = record.count_first(templates.at(step.template_name), step, candidate, slots);
}

std::string recording_of(const kernels::Registry& templates, const planner::Plan& plan,
                         Slots slots) {
  std::string text = header();
  std::set<std::string> declared;
  for (const Step& step : plan) {
    const kernels::Template& tmpl = templates.at(step.template_name);
    Tally tally;
    if (can_record(tmpl, step)) text += first_row(tmpl, step, slots, tally, declared);
  }
  return text;
}

}  // namespace tilewright::runtime
