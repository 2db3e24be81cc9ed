// A plan with its parameters chosen and its kernels compiled: launches, whose arguments are filled
// from slots at each run.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tilewright/execution.hpp>

#include "driver/buffer.hpp"
#include "expression/snapshot.hpp"
#include "kernel/template.hpp"
#include "planner/plan.hpp"
#include "runtime/site.hpp"

namespace tilewright::driver {
class Kernel;
}

namespace tilewright::runtime {

class Tally;

/// The buffer in `slot`, which is made and filled with zeros at first need.
driver::Buffer& zeroed(Site site, driver::OwnedBuffer& slot, int64_t bytes);

class CommandList {
 public:
  using Slots = std::span<const expression::Slot>;

  /// Compiles every step, so that a failure to build leaves nothing half done.
  CommandList(Site site, const expression::Graph& graph);

  /// Launches the steps with the slots of any graph that has the same key, and settles the nodes
  /// that they store. Appends to `events`, unless that is null.
  void run(Site site, Slots slots, std::vector<Event>* events);

  size_t steps() const { return commands_.size(); }

 private:
  struct Command {
    planner::Step step;
    /// Which of the choices is in use, and whether there is another.
    size_t attempt = 0;
    bool has_fallback = false;
    Candidate candidate{};
    std::string origin{};
    kernels::Schedule schedule{};
    size_t index_bytes = 0;
    std::vector<std::shared_ptr<driver::Kernel>> kernels{};
    /// Null unless the program is being recorded.
    Tally* tally = nullptr;
    /// How long it is expected to take.
    double seconds = 0;

    /// Names it in logs and errors.
    std::string label() const;
  };

  static void compile(Site site, Command& command, size_t first_attempt);
  void launch_or_fall_back(Site site, Command& command, Slots slots, std::vector<Event>* events);
  void launch(Site site, const Command& command, Slots slots, std::vector<Event>* events);

  std::vector<Command> commands_;
  /// By vertex, while running: the buffers that the plan has allocated and no node has taken.
  std::vector<driver::OwnedBuffer> temporaries_;
};

}  // namespace tilewright::runtime
