// CLBlast's C functions call its C++ ones, which the drop-in also exports. So the real library is
// timed by a child process that never loads the drop-in.
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "bench/harness/comparison.hpp"
#include "bench/harness/rotation.hpp"
#include "bench/harness/workers.hpp"
#include "bench/peers/peers.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/sections.hpp"

namespace bench {
namespace {

constexpr const char* real_name = "CLBlast";

nlohmann::json report_of_child(const Run& run) {
  std::string file = std::filesystem::temp_directory_path() / "tilewright-bench-XXXXXX";
  const int descriptor = mkstemp(file.data());
  if (descriptor < 0) throw std::runtime_error("cannot make " + file);
  close(descriptor);
  const std::shared_ptr<void> remover(nullptr, [&](void*) { unlink(file.c_str()); });

  std::vector<std::string> arguments = run.arguments_for("gemm", {run.mode});
  arguments.insert(arguments.end(), {"--peers", "clblast", "--json", file});
  run_silently(arguments);
  if (std::filesystem::is_empty(file)) throw std::runtime_error("its process died");
  return nlohmann::json::parse(std::ifstream(file));
}

/// By the name of the problem.
std::map<std::string, Timing> time_real_library(Run& run) {
  const nlohmann::json report = report_of_child(run);
  for (const nlohmann::json& failure : report.at("failures")) {
    run.attempt("beside CLBlast", [&] { throw std::runtime_error(failure.get<std::string>()); });
  }
  std::map<std::string, Timing> timings;
  for (const nlohmann::json& row : report.at("comparisons")) {
    if (!row.at("microseconds").contains(real_name)) continue;
    const auto figure = [&](const char* key) { return row.at(key).at(real_name); };
    timings[row.at("problem").get<std::string>()] = {
        {figure("microseconds"), figure("host_microseconds"), figure("latency_microseconds"),
         figure("includes_host")},
        real_name,
        figure("error")};
  }
  if (timings.empty()) fmt::print("without clblast: the gemm section says why\n");
  return timings;
}

/// Where buffers lie in memory can move a call's time by more than the two interfaces differ. So
/// `second` takes over the arrays of `first`, which must be prepared and checked before it.
void share_arrays(const tw::Context& context, Contender& first, Contender& second) {
  const auto arrays = std::make_shared<std::vector<DeviceOperands>>();
  first.prepare = [=, prepare = first.prepare_on](const BlasProblem& problem,
                                                  const Operands& operands) {
    *arrays = upload_copies(context, operands);
    return rotating(*arrays, std::bind_front(prepare, problem));
  };
  second.prepare = [=, prepare = second.prepare_on](const BlasProblem& problem,
                                                    const Operands& operands) {
    arrays->front().output.write(operands.output.data());
    return rotating(std::exchange(*arrays, {}), std::bind_front(prepare, problem));
  };
}

void tabulate(Run& run, const std::vector<Contender>& libraries,
              const std::vector<BlasProblem>& problems, const std::map<std::string, Timing>& real) {
  std::vector<Contender> columns = libraries;
  if (!real.empty()) columns.push_back({real_name, "untuned, in a process of its own", {}});
  print_heading(run, columns);
  for (const BlasProblem& problem : problems) {
    const std::string name = to_string(problem);
    run.attempt(name, [&] {
      Comparison row = compare(run, libraries, problem);
      if (real.contains(name)) row.timings.push_back(real.at(name));
      run.rows().drop_in.push_back(row);
      print_row(run, columns, row);
    });
  }
}

}  // namespace

void measure_drop_in(Run& run) {
  std::vector<Contender> libraries;
  add_peer(libraries, "drop-in", run);
  if (libraries.empty()) return;
  libraries.push_back(tilewright_library(run.context));
  share_arrays(run.context, libraries[0], libraries[1]);

  std::map<std::string, Timing> real;
  if (run.options.peers.contains("clblast")) {
    run.attempt(real_name, [&] { real = time_real_library(run); });
  }
  tabulate(run, libraries,
           run.problems([](const BlasProblem& p) { return p.group == Group::suite; }), real);

  if (run.gpu_suite()) add_peer(libraries, "cublas", run);
  const BlasProblem batched{.m = 64, .n = 64, .k = 64, .batch = run.gpu_suite() ? 1000 : 10};
  tabulate(run, libraries, {batched}, {});
}

}  // namespace bench
