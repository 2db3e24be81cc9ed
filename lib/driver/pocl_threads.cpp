#include "driver/pocl_threads.hpp"

#include "support/environment.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace tilewright::driver {

// PoCL puts its nth thread on the nth core, and aborts if it may not: in a container or a batch job
// that has only some cores, or if it is asked for more threads than there are cores.
void pin_pocl_threads() {
  if (support::find_variable("POCL_AFFINITY") || !support::has_all_cores()) return;
  for (const char* count : {"POCL_MAX_PTHREAD_COUNT", "POCL_PTHREAD_MIN_THREADS",
                            "POCL_CPU_MAX_CU_COUNT", "POCL_CPU_MIN_CU_COUNT"}) {
    if (support::parse_integer(support::environment(count)) > support::share_of_cores(1)) return;
  }
  support::set_variable("POCL_AFFINITY", "1");
}

}  // namespace tilewright::driver
