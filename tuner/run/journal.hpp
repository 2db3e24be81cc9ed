// All that a tuning has measured and decided, written down as it happens, so that the same command
// can go on from there. The file has one JSON object a line.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "support/lockable_file.hpp"
#include "tuner/measure/ceilings.hpp"
#include "tuner/measure/request.hpp"

namespace tilewright::tuner {

constexpr size_t max_journal_bytes = size_t{1} << 30;
constexpr size_t max_journal_line_bytes = 4 << 20;

struct Measurement : Finished {
  /// On the journal's clock.
  double at = 0;
  int64_t unix_time = 0;
};

/// What an entry's tuning starts from.
struct EntrySetup {
  std::vector<Sizes> shapes;
  /// As in Task.
  std::vector<int64_t> calls;
  std::vector<double> weights;
  /// What look-up gave for each shape, and the timed shapes of the entry that covered them.
  std::vector<Candidate> incumbents;
  size_t prior_shapes = 0;
  /// On the journal's clock.
  double from = 0;
  double until = 0;
};

/// How far an entry has come.
struct EntryHistory {
  std::vector<Measurement> measurements;
  std::optional<EntrySetup> setup;
  std::optional<std::vector<Candidate>> finalists;
  bool is_saved = false;
};

/// The methods that add to it throw Error if the file cannot take more.
class Journal {
 public:
  /// Opens the journal of `command` in `folder`, and reads it unless it was made on another device,
  /// driver or kernel source. Says so if it goes on, or cannot be used or kept. `started` is when
  /// this process began its work, by `now`.
  Journal(const std::filesystem::path& folder, const std::string& command, DeviceInfo device,
          Registry templates, const std::string& kernel_source, double started);

  /// The time that this command has run for, in all its runs.
  double seconds() const;
  const Registry& templates() const { return templates_; }
  /// Empty if there is no file.
  const std::filesystem::path& path() const { return path_; }
  const EntryHistory& history(const Task& task) { return histories_[task.name()]; }
  const std::map<std::string, EntryHistory>& histories() const { return histories_; }
  const std::optional<Ceilings>& ceilings() const { return ceilings_; }

  const Measurement& add(const Finished& finished);
  void add(const Ceilings& ceilings);
  void begin(const Task& task, const EntrySetup& setup);
  void name_finalists(const Task& task, const std::vector<Candidate>& finalists);
  void mark_saved(const Task& task);
  /// Forgets an entry that has come to nothing, so that it gets a fresh try.
  void abandon(const Task& task);
  /// Removes the file, when the command is done.
  void close();

 private:
  /// A line of the file.
  struct Line;

  void open(const std::filesystem::path& folder, const std::string& command);
  size_t read(const Line& heading);
  void apply(const Line& line);
  void write(const Line& line);
  void note(Line line);

  DeviceInfo device_;
  Registry templates_;
  double started_;
  double seconds_before_ = 0;
  std::filesystem::path path_;
  std::unique_ptr<support::LockableFile> file_;
  std::map<std::string, EntryHistory> histories_;
  std::optional<Ceilings> ceilings_;
};

}  // namespace tilewright::tuner
