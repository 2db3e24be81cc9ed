#include "bench/peers/peers.hpp"

#include "bench/harness/comparison.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/sections.hpp"

namespace bench {
namespace {

std::vector<Contender> load_libraries(const Run& run) {
  std::vector<Contender> libraries{tilewright_library(run.context)};
  if (!run.gpu_suite()) {
    const tw::Context untuned(run.context.device());
    untuned.search_profiles(false);
    untuned.queue().set_precision(run.mode.precision);
    libraries.push_back(tilewright_library(untuned, "untuned", "tilewright with no profile"));
  }
  for (const char* name : {vendor_blas(run), "clblast"}) add_peer(libraries, name, run);
  return libraries;
}

}  // namespace

void compare_with_peers(Run& run) {
  const std::vector<BlasProblem> suite = run.problems_for_peers();
  if (suite.empty()) return;

  const std::vector<Contender> libraries = load_libraries(run);
  run.rows().libraries = libraries;
  print_heading(run, libraries);
  for (const BlasProblem& problem : suite) {
    run.attempt(to_string(problem), [&] {
      const Comparison row = compare(run, libraries, problem);
      run.rows().comparisons.push_back(row);
      print_row(run, libraries, row);
    });
  }
}

}  // namespace bench
