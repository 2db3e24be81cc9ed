#include "tuner/cli/run.hpp"

#include <fmt/core.h>

#include "support/terminal.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/measure/runner.hpp"
#include "tuner/run/progress.hpp"

namespace tilewright::tuner {
namespace {

int run_command(const Options& options) {
  const WorkerCommand worker{{support::own_program().string(), "worker"}};
  switch (options.command) {
    case Command::help:
      support::print(help_text(options.templates));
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
  return serve([&] { return std::make_unique<Runner>(options.find_device(), options.templates); });
}

}  // namespace

int run(int argc, char** argv, const Registry& templates) {
  try {
    const int code = run_command(parse_options({argv + 1, argv + argc}, templates));
    support::flush_output();
    return code;
  } catch (const UsageError& error) {
    say(fmt::format("tune: {}\nSee 'tune --help'.", error.what()));
    return 2;
  } catch (const std::exception& error) {
    say(fmt::format("tune: {}", error.what()));
    return 1;
  }
}

}  // namespace tilewright::tuner
