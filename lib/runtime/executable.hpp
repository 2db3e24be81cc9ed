// A plan with its parameters chosen and its kernels compiled.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tilewright/execution.hpp>

#include "driver/buffer.hpp"
#include "expression/snapshot.hpp"
#include "kernel/variant.hpp"
#include "planner/plan.hpp"
#include "runtime/site.hpp"

namespace tilewright::driver {
class Kernel;
}

namespace tilewright::runtime {

class Tally;

/// The buffer in `slot`, which is made and filled with zeros at first need.
driver::Buffer& zeroed(Site site, driver::OwnedBuffer& slot, int64_t bytes);

class Executable {
 public:
  /// Compiles every step, so that a failure to build leaves nothing half done.
  Executable(Site site, const expression::Graph& graph);

  /// Launches the steps on a trace with the same key, and settles the nodes that they store.
  /// Appends to `events`, unless that is null.
  void run(Site site, const expression::Trace& trace, std::vector<Event>* events);

 private:
  struct Bound {
    planner::Step step;
    /// Which of the choices is in use, and whether there is another.
    size_t attempt = 0;
    bool has_fallback = false;
    std::string label{};
    Candidate candidate{};
    kernels::Schedule schedule{};
    size_t index_bytes = 0;
    std::vector<std::shared_ptr<driver::Kernel>> kernels{};
    /// Null unless the program is being recorded.
    Tally* tally = nullptr;
    /// How long it is expected to take.
    double seconds = 0;
  };

  static void bind(Site site, Bound& bound, size_t first_attempt);
  void launch_or_fall_back(Site site, Bound& bound, const expression::Trace& trace,
                           std::vector<Event>* events);
  void launch(Site site, const Bound& bound, const expression::Trace& trace,
              std::vector<Event>* events);

  std::vector<Bound> steps_;
  /// By vertex, while running: the buffers that the plan has allocated and no node has taken.
  std::vector<driver::OwnedBuffer> temporaries_;
};

}  // namespace tilewright::runtime
