#include "runtime/record.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>
#include <system_error>

#include <fmt/format.h>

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
      : path_(std::move(path)),
        file_(open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666)) {
    if (file_ < 0) give_up(std::generic_category().message(errno));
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

  /// Empty past the end, and for a pipe.
  std::string read_at(off_t offset, size_t length) const {
    std::string text(length, '\0');
    text.resize(std::max<ssize_t>(pread(file_, text.data(), length, offset), 0));
    return text;
  }

  void append(const std::string& rows) {
    if (file_ < 0 || rows.empty()) return;
    flock(file_, LOCK_EX);  // Other processes may record to the same file.
    const std::string fault = append_locked(rows);
    flock(file_, LOCK_UN);
    if (!fault.empty()) give_up(fault);
  }

  /// Returns what went wrong, if anything did.
  std::string append_locked(std::string rows) const {
    const std::string header =
        fmt::format("template,dtype,precision,{},calls", fmt::join(kernels::builtin_sizes, ","));
    const off_t end = lseek(file_, 0, SEEK_END);
    if (end <= 0) {
      rows = fmt::format("{}\n{}", header, rows);
    } else if (read_at(0, header.size()) != header) {
      return "the file holds something other than a record";
    } else if (read_at(end - 1, 1) != "\n") {
      rows.insert(rows.begin(), '\n');
    }
    for (size_t done = 0; done < rows.size();) {
      const ssize_t count = ::write(file_, rows.data() + done, rows.size() - done);
      if (count < 0 && errno != EINTR) {
        std::string cause = std::generic_category().message(errno);
        return done == 0 || ftruncate(file_, end) == 0 ? cause : cause + "; its last row is cut";
      }
      done += std::max<ssize_t>(count, 0);
    }
    return "";
  }

  void give_up(const std::string& cause) {
    support::warn(fmt::format("cannot record to {}: {}", path_, cause));
    if (file_ >= 0) close(file_);
    file_ = -1;
  }

  std::string path_;
  int file_;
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
