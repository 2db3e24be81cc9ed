// Several modes need hundreds of programs, which one process takes minutes to compile.
#include <set>

#include <fmt/format.h>

#include "bench/harness/workers.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/sections.hpp"

namespace bench {
namespace {

/// Rotation needs these.
void add_copies_of_operands(std::vector<BlasProblem>& problems) {
  std::set<std::int64_t> sizes;
  for (const BlasProblem& problem : problems) {
    for (std::int64_t size : problem.input_sizes()) sizes.insert(size);
    sizes.insert(problem.output_size());
  }
  for (std::int64_t size : sizes) problems.push_back({BlasRoutine::copy, size});
}

}  // namespace

void compile_products_ahead(Run& run) {
  const Options& options = run.options;
  std::vector<std::string> sections{"gemm", "gemv", "vector", "layers", "attention", "epilogue"};
  std::erase_if(sections, [&](const std::string& name) {
    return !run.wants(name) || (!options.has_blas_mode() && (name == "gemv" || name == "vector"));
  });
  if (sections.empty() || options.jobs == 1) return;
  if (options.modes.size() == 1 && !run.context.device().is_gpu()) return;
  fmt::print("compiling the products in {} processes\n", options.jobs);
  run_workers(options.jobs,
              run.arguments_for(fmt::to_string(fmt::join(sections, ",")), options.modes));
}

void compile_share_of_products(Run& run) {
  std::set<std::string> programs;
  const auto compile = [&](const Job& job) {
    std::string sources;
    for (const tw::StepInfo& step : job.explain()) sources += step.source;
    if (!programs.insert(sources).second || !run.options.is_share_of_worker(programs.size()))
      return;
    job.call();
    job.wait();
  };
  for (const Mode& mode : run.options.modes) {
    if (mode.dtype == tw::float64 && !run.context.device().has_float64()) continue;
    run.enter(mode);
    std::vector<BlasProblem> problems = run.problems_for_peers();
    for (const BlasProblem& product : run.problems_for_epilogues()) {
      for (Activation activation : {Activation::none, Activation::relu, Activation::gelu}) {
        problems.push_back(with_epilogue(product, activation));
      }
    }
    if (run.gpu_suite()) add_copies_of_operands(problems);
    for (const BlasProblem& problem : problems) {
      try {
        compile(tilewright_job("", problem, allocate(run.context, problem, mode.dtype)));
      } catch (const std::runtime_error&) {
        // The parent meets the same error, and reports it.
      }
      run.context.release_memory();
    }
  }
}

}  // namespace bench
