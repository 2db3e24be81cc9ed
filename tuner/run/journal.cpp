#include "tuner/run/journal.hpp"

#include <algorithm>
#include <ctime>
#include <fstream>

#include <fmt/core.h>

#include "kernel/candidate.hpp"
#include "profile/json.hpp"
#include "profile/reader.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/workers/messages.hpp"

namespace tilewright::tuner {

void to_json(Message& json, const Measurement& measurement) {
  json = {{"request", measurement.request},
          {"reply", measurement.reply},
          {"compile_seconds", measurement.compile_seconds},
          {"unix_time", measurement.unix_time}};
}

void to_json(Message& json, const EntrySetup& setup) {
  json = {{"shapes", setup.shapes},
          {"calls", setup.calls},
          {"weights", setup.weights},
          {"incumbents", setup.incumbents},
          {"prior_shapes", setup.prior_shapes},
          {"from", setup.from},
          {"until", setup.until}};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ceilings, launch_microseconds, gigabytes_per_second,
                                   float32_gigaflops, float64_gigaflops)

struct Journal::Line {
  Message json;
};

namespace {

namespace fs = std::filesystem;
using support::LockableFile;

constexpr auto shelf_life = std::chrono::hours(30 * 24);
constexpr size_t max_failure_bytes = 4000;

void remove_old_journals(const fs::path& folder) {
  std::error_code failed;
  for (fs::directory_iterator at(folder, failed), end; !failed && at != end; at.increment(failed)) {
    std::error_code unknown;
    const auto written = at->last_write_time(unknown);
    if (!unknown && at->path().extension() == ".jsonl" &&
        written < fs::file_time_type::clock::now() - shelf_life)
      fs::remove(at->path(), unknown);
  }
}

void require(bool holds) {
  if (!holds) throw Error("a value is out of range");
}

void check(const Task& task, const std::vector<Candidate>& candidates, const DeviceInfo& device) {
  for (const Candidate& candidate : candidates) {
    require(kernels::complete(*task.tmpl, candidate) == candidate &&
            !kernels::find_fault(*task.tmpl, candidate, device, task.problem()));
  }
}

void check(const std::vector<Sizes>& shapes) {
  require(!shapes.empty() && shapes.size() <= profile::max_shapes);
  for (const Sizes& sizes : shapes) {
    require(std::ranges::all_of(sizes, [](const core::Size& size) { return size.value > 0; }) &&
            sizes.volume() <= profile::max_size);
  }
}

Measurement read_measurement(const Message& json, const Task& task, const DeviceInfo& device,
                             const Registry& templates) {
  Measurement measurement{
      {read_request(json.at("request"), templates), json.at("reply").get<Reply>()}};
  json.at("compile_seconds").get_to(measurement.compile_seconds);
  json.at("unix_time").get_to(measurement.unix_time);
  const Request& request = measurement.request;
  require(request.task().name() == task.name() && !request.candidates.empty());
  require(!measurement.reply.failure.empty() || is_plausible(request, measurement.reply));
  require(measurement.unix_time >= 0 && measurement.unix_time < int64_t{1} << 36);
  check(task, request.candidates, device);
  check(request.shapes);
  return measurement;
}

EntrySetup read_setup(const Message& json, const Task& task, const DeviceInfo& device) {
  EntrySetup setup;
  setup.shapes = read_shapes(json.at("shapes"), *task.tmpl);
  json.at("calls").get_to(setup.calls);
  json.at("weights").get_to(setup.weights);
  json.at("incumbents").get_to(setup.incumbents);
  json.at("prior_shapes").get_to(setup.prior_shapes);
  json.at("from").get_to(setup.from);
  json.at("until").get_to(setup.until);

  const size_t count = setup.shapes.size();
  require(setup.incumbents.size() == count && setup.from <= setup.until);
  require(setup.calls.empty() || setup.calls.size() == count);
  require(setup.weights.empty() || setup.weights.size() == count);
  for (const double weight : setup.weights) require(weight > 0);
  check(task, setup.incumbents, device);
  check(setup.shapes);
  return setup;
}

Message parse_line(std::string_view text) {
  return Message::parse(text, [](int depth, Message::parse_event_t, const Message& value) {
    require(depth <= support::max_nesting);
    // Where an integer is wanted, a float is cast to one.
    require(!value.is_number_float() || (value >= 0.0 && value < 0x1p62));
    return true;
  });
}

/// The first key of `wanted` that has another value in `found`; empty if there is none.
std::string first_difference(const Message& wanted, const Message& found) {
  for (const auto& [key, value] : wanted.items()) {
    if (to_line(found.at(key)) != to_line(value)) return key;
  }
  return "";
}

}  // namespace

Journal::Journal(const fs::path& folder, const std::string& command, DeviceInfo device,
                 Registry templates, const std::string& kernel_source, double started)
    : device_(std::move(device)), templates_(std::move(templates)), started_(started) {
  open(folder, command);
  if (!file_) return;
  const Line heading{
      {{"format", 3},
       {"device", fmt::format("{}, {} compute units", device_.name, device_.compute_units)},
       {"driver", device_.driver},
       {"kernel source", kernel_source}}};
  const size_t good = read(heading);
  if (const std::error_code failed = file_->truncate(static_cast<int64_t>(good)))
    throw Error(fmt::format("cannot write the journal {}: {}", path_.string(), failed.message()));
  if (good == 0) write(heading);

  size_t count = 0;
  for (const auto& [name, history] : histories_) count += history.measurements.size();
  if (count == 0) return;
  say(fmt::format(
      "Going on where this command stopped, after {:.0f} s and {} measurements. To start "
      "afresh, remove {}",
      seconds_before_, count, path_.string()));
}

/// The same command may be running twice, and each has a file of its own.
void Journal::open(const fs::path& folder, const std::string& command) {
  if (folder.empty())
    return say(fmt::format("This tuning keeps no journal: {}.", support::why_no_cache_folder()));
  std::error_code ignored;  // Opening the file reports what matters.
  fs::create_directories(folder, ignored);
  remove_old_journals(folder);
  for (int copy = 1; !file_ || file_->lock_if_free() == LockableFile::LockResult::held_by_another;
       ++copy) {
    path_ = folder / fmt::format("{}-{}.jsonl", support::fingerprint(command), copy);
    file_ = std::make_unique<LockableFile>(path_, LockableFile::Mode::create);
  }
  if (!file_->error()) return;
  say(fmt::format("This tuning keeps no journal: {}: {}", path_.string(),
                  file_->error().message()));
  file_.reset();
  path_.clear();
}

/// Returns the length of the part that is good. A last line with no end was cut by a kill or a full
/// disk.
size_t Journal::read(const Line& heading) {
  const auto refuse = [&](const std::string& cause) {
    say(fmt::format("Starting afresh: the journal {} {}.", path_.string(), cause));
    return 0;
  };
  const size_t bytes = fs::file_size(path_);
  if (bytes > max_journal_bytes)
    return refuse(fmt::format("is larger than {} MiB", max_journal_bytes >> 20));
  std::ifstream file(path_, std::ios::binary);
  std::string text(std::min(bytes + 2, max_journal_line_bytes), '\0');
  size_t good = 0;
  for (size_t number = 1; !file.getline(text.data(), std::ssize(text)).eof(); ++number) {
    try {
      require(file.good());
      const Line line{parse_line(std::string_view(text).substr(0, file.gcount() - 1))};
      if (number > 1) {
        apply(line);
        seconds_before_ = line.json.at("at").get<double>();
      } else if (const std::string other = first_difference(heading.json, line.json);
                 !other.empty()) {
        return refuse(fmt::format("was made with another {}", other));
      }
    } catch (const std::exception&) {
      say(fmt::format("The journal {} is damaged at line {}; the rest of it is dropped.",
                      path_.string(), number));
      break;
    }
    good += file.gcount();
  }
  return good;
}

/// Throws, and changes nothing, if the line is not one that this class could have written.
void Journal::apply(const Line& line) {
  const Message& json = line.json;
  const auto at = json.at("at").get<double>();
  require(at >= 0 && at < 1e10);
  if (json.contains("ceilings")) {
    ceilings_ = json.at("ceilings").get<Ceilings>();
    return;
  }
  const Task task = task_named(json.at("entry").get<std::string>(), templates_);
  EntryHistory& history = histories_[task.name()];
  if (json.contains("measured")) {
    history.measurements.push_back(
        read_measurement(json.at("measured"), task, device_, templates_));
    history.measurements.back().at = at;
  } else if (json.contains("setup")) {
    history.setup = read_setup(json.at("setup"), task, device_);
  } else if (json.contains("finalists")) {
    auto finalists = json.at("finalists").get<std::vector<Candidate>>();
    check(task, finalists, device_);
    require(history.setup && finalists.size() <= profile::max_candidates);
    history.finalists = std::move(finalists);
  } else if (json.at("saved").get<bool>()) {
    require(history.finalists.has_value());
    history.is_saved = true;
  } else {
    history = {};
  }
}

void Journal::write(const Line& line) {
  if (!file_) return;
  if (const std::error_code failed = file_->append(to_line(line.json) + '\n')) {
    file_.reset();  // Nothing may follow a line that was cut.
    throw Error(fmt::format("cannot write the journal {}: {}", path_.string(), failed.message()));
  }
}

void Journal::note(Line line) {
  line.json["at"] = seconds();
  apply(line);
  write(line);
}

double Journal::seconds() const { return seconds_before_ + now() - started_; }

const Measurement& Journal::add(const Finished& finished) {
  Measurement measurement{finished, 0, std::time(nullptr)};
  measurement.reply.failure = finished.reply.failure.substr(0, max_failure_bytes);
  measurement.request.steps.clear();  // The workload has them.
  const Task task = finished.request.task();
  note({{{"entry", task.name()}, {"measured", measurement}}});
  return history(task).measurements.back();
}

void Journal::add(const Ceilings& ceilings) { note({{{"ceilings", ceilings}}}); }

void Journal::begin(const Task& task, const EntrySetup& setup) {
  note({{{"entry", task.name()}, {"setup", setup}}});
}

void Journal::name_finalists(const Task& task, const std::vector<Candidate>& finalists) {
  note({{{"entry", task.name()}, {"finalists", finalists}}});
}

void Journal::mark_saved(const Task& task) { note({{{"entry", task.name()}, {"saved", true}}}); }

void Journal::abandon(const Task& task) { note({{{"entry", task.name()}, {"saved", false}}}); }

void Journal::close() {
  std::error_code ignored;
  if (file_) fs::remove(path_, ignored);
  file_.reset();
  path_.clear();
}

}  // namespace tilewright::tuner
