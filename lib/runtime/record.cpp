#include "runtime/record.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include <fmt/format.h>

#include "support/lockable_file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "templates/builtin.hpp"

namespace tilewright::runtime {
namespace {

constexpr size_t max_shapes = 1 << 16;

std::string key_of(const kernels::Template& tmpl, const kernels::Problem& problem) {
  std::string key =
      fmt::format("{},{},{}", tmpl.name, name_of(problem.dtype), name_of(problem.precision));
  for (const std::string_view name : kernels::builtin_sizes) {
    const int64_t value = problem.sizes.value_or(name, 0);
    key += value > 0 ? fmt::format(",{}", value) : ",";
  }
  return key;
}

}  // namespace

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

  Tally* find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    if (tallies_.size() == max_shapes && !tallies_.contains(key)) {
      support::warn(fmt::format("{}: only the first {} shapes are recorded", path_, max_shapes));
      return nullptr;
    }
    const auto found = tallies_.try_emplace(key).first;
    found->second.key_ = &found->first;
    return &found->second;
  }

  void write(Tally& tally) {
    const std::lock_guard lock(mutex_);
    append(take_row(tally));
  }

 private:
  explicit Record(std::string path)
      : path_(std::move(path)), file_(std::in_place, path_, support::LockableFile::Mode::create) {
    if (file_->error()) give_up(file_->error().message());
  }

  static std::string take_row(Tally& tally) {
    const int64_t fresh = tally.calls_ - tally.written_;
    tally.written_ += fresh;
    return fresh == 0 ? "" : fmt::format("{},{}\n", *tally.key_, fresh);
  }

  void write_all() {
    if (getpid() != process_) return;  // A forked child has only its parent's counts.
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
  std::string append_locked(std::string rows) const {
    const std::string header =
        fmt::format("template,dtype,precision,{},calls", fmt::join(kernels::builtin_sizes, ","));
    const int64_t end = file_->size();
    if (end == 0) {
      rows = fmt::format("{}\n{}", header, rows);
    } else if (file_->read(0, header.size()) != header) {
      return "the file holds something other than a record";
    } else if (file_->read(end - 1, 1) != "\n") {
      rows.insert(rows.begin(), '\n');
    }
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
  pid_t process_ = getpid();
  std::mutex mutex_;
  std::map<std::string, Tally> tallies_;
};

void Tally::write() { Record::instance()->write(*this); }

Tally* tally_for(const kernels::Template& tmpl, const kernels::Problem& problem) {
  Record* const record = Record::instance();
  if (record == nullptr || !kernels::is_tunable(problem)) return nullptr;
  if (kernels::builtin_templates().find(tmpl.name) != nullptr)
    return record->find(key_of(tmpl, problem));
  support::warn(
      fmt::format("{} is not recorded: a record holds built-in templates alone", tmpl.name));
  return nullptr;
}

}  // namespace tilewright::runtime
