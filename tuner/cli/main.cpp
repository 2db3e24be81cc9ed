#include <filesystem>

#include <fmt/core.h>

#include "support/terminal.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/measure/runner.hpp"
#include "tuner/run/progress.hpp"

namespace {

using namespace tilewright::tuner;

int run(const Options& options) {
  const WorkerCommand worker{{tilewright::support::own_program().string(), "worker"}};
  switch (options.command) {
    case Command::help:
      tilewright::support::print(help_text());
      return 0;
    case Command::devices:
      return list_devices(options);
    case Command::show:
      return show_profile(options);
    case Command::explain:
      return explain_choice(options);
    case Command::merge:
      return merge_profiles(options);
    case Command::check:
      return options.file.empty() ? check_device(options, worker) : check_profile(options, worker);
    case Command::tune:
      return tune(options, worker);
    case Command::worker:
      break;
  }
  return serve([&] { return std::make_unique<Runner>(options.find_device()); });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const int code = run(parse_options({argv + 1, argv + argc}));
    tilewright::support::flush_output();
    return code;
  } catch (const UsageError& error) {
    say(fmt::format("tune: {}\nSee 'tune --help'.", error.what()));
    return 2;
  } catch (const std::exception& error) {
    say(fmt::format("tune: {}", error.what()));
    return 1;
  }
}
