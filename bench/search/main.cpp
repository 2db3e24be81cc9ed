#include <algorithm>
#include <cstdio>
#include <filesystem>

#include <fmt/format.h>

#include "bench/search/record.hpp"
#include "bench/search/replay.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "tuner/measure/runner.hpp"

namespace bench {
namespace {

namespace tuner = tw::tuner;
using tw::Texts;

constexpr const char* usage = R"(Measures how quickly tune's search finds fast candidates.

  tilewright-search-bench replay FILE [SEEDS]
      runs searches on a recording, or on a cache file of Kernel Tuner's; 20 seeds by default
  tilewright-search-bench record VARIANT NAME=VALUE,VALUE... FLAGS
      times every combination of these values. The flags are tune's: one --template, --dtype,
      --shape, --budget, --device, --jobs, and --output for the recording
)";

Axis parse_axis(const std::string& text) {
  const Texts sides = tw::support::split(text, '=');
  Axis axis{sides.front(), {}};
  for (const std::string& part : tw::support::split(sides.back(), ',')) {
    const auto value = tw::support::parse_integer(part);
    if (sides.size() != 2 || !value || (!axis.values.empty() && *value <= axis.values.back()))
      throw tuner::UsageError(fmt::format("expected NAME=1,2,4 in rising order, not '{}'", text));
    axis.values.push_back(*value);
  }
  return axis;
}

void run_record(const Texts& words) {
  const auto flags = std::find_if(words.begin() + 2, words.end(),
                                  [](const std::string& word) { return word.starts_with('-'); });
  std::vector<Axis> axes;
  std::transform(words.begin() + 2, flags, std::back_inserter(axes), parse_axis);
  const tuner::Options options = tuner::parse_options({flags, words.end()});
  const tuner::WorkerCommand worker{{tw::support::own_program(), "worker"}};
  write_recording(record(words[1], axes, options, worker), options.file);
}

using Outcomes = std::map<Strategy, Outcome>;

void print_outcomes(const std::string& label, const Outcomes& outcomes) {
  const std::map<Strategy, const char*> names{{Strategy::random, "random search"},
                                              {Strategy::cold, "tune, knowing nothing"},
                                              {Strategy::warm, "tune, from untuned choices"}};
  for (const auto& [strategy, outcome] : outcomes) {
    fmt::print("{:<18}{:<28}{:>12.0f}{:>10.0f}{:>8.3f}\n",
               strategy == Strategy::random ? label : "", names.at(strategy), outcome.evaluations,
               outcome.programs, fmt::join(outcome.shares, ""));
  }
}

void run_replay(const Texts& words) {
  constexpr double goal = 0.95;
  const auto seeds = words.size() == 2 ? 20 : tw::support::parse_integer(words[2]).value_or(0);
  if (words.size() > 3 || seeds < 1 || seeds > 10'000)
    throw tuner::UsageError("replay takes a file, and from 1 to 10000 seeds");
  const Recording recording = read_recording(words[1]);
  fmt::print("{}: {} programs on {}; means over {} seeds\n\n",
             tw::support::printable(recording.subject), recording.programs.size(),
             tw::support::printable(recording.device), seeds);
  fmt::print("{:>68}{:>24}\n", fmt::format("to {:.0f}% of the optimum", 100 * goal),
             "share of it after");
  fmt::print("{:<18}{:<28}{:>12}{:>10}{:>8}\n", "shape", "strategy", "evaluations", "programs",
             fmt::join(milestones, ""));
  Outcomes means;
  for (size_t shape = 0; shape < recording.shapes.size(); ++shape) {
    Outcomes outcomes;
    for (const Strategy strategy : {Strategy::random, Strategy::cold, Strategy::warm}) {
      outcomes[strategy] = replay(recording, shape, strategy, goal, static_cast<int>(seeds));
      means[strategy].add(outcomes[strategy], 1 / static_cast<double>(recording.shapes.size()));
    }
    Values extents;
    for (const tw::core::Size& size : recording.shapes[shape]) extents.push_back(size.value);
    print_outcomes(fmt::to_string(fmt::join(extents, "x")), outcomes);
  }
  if (recording.shapes.size() > 1) print_outcomes("mean", means);
}

int run(const Texts& words) {
  if (words.size() < 2) throw tuner::UsageError("too few arguments");
  if (words[0] == "worker") {
    return tuner::serve(
        [&] { return std::make_unique<tuner::Runner>(tuner::parse_options(words).find_device()); });
  }
  if (words[0] == "record") {
    run_record(words);
  } else if (words[0] == "replay") {
    run_replay(words);
  } else {
    throw tuner::UsageError(fmt::format("unknown command '{}'", words[0]));
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    const int code = bench::run({argv + 1, argv + argc});
    tilewright::support::flush_output();
    return code;
  } catch (const tilewright::tuner::UsageError& error) {
    std::fprintf(stderr, "%s\n\n%s", error.what(), bench::usage);
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", tilewright::support::printable(error.what()).c_str());
    return 1;
  }
}
