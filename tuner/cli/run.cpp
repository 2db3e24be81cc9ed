#include "tuner/cli/run.hpp"

#include <fmt/core.h>

#include "driver/pocl_threads.hpp"
#include "support/environment.hpp"
#include "support/terminal.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/measure/runner.hpp"
#include "tuner/run/progress.hpp"
#include "tuner/workers/ranks.hpp"

namespace tilewright::tuner {
namespace {

int run_command(const Options& options, Cluster* cluster) {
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
      driver::pin_pocl_threads();
      return tune(options, worker, cluster);
    case Command::compile:
      return compile_workload(options);
    case Command::create:
      return create_template(options);
    case Command::worker:
      break;
  }
  return serve([&] { return std::make_unique<Runner>(options.find_device(), options.templates); });
}

}  // namespace

int run(int argc, char** argv, const Registry& templates) {
  support::use_line_feeds();
  try {
    const std::vector<std::string> arguments = support::own_arguments(argc, argv);
    const Preamble preamble = parse_preamble(arguments, templates);
    const std::unique_ptr<Cluster> cluster = preamble.uses_mpi ? join_cluster() : nullptr;
    const std::optional<Declarations> declarations = share_declarations(preamble, cluster.get());
    if (!declarations) return 0;  // Rank 0 has failed, and says why.
    const int code = run_command(parse_options(arguments, templates, *declarations), cluster.get());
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
