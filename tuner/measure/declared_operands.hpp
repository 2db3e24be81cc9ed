// The arrays that a user's template is tuned on. Each lies between guard zones.
#pragma once

#include <functional>
#include <map>

#include <tilewright/execution.hpp>

#include "kernel/declaration.hpp"
#include "tuner/measure/guarded_buffer.hpp"
#include "tuner/search/task.hpp"

namespace tilewright::tuner {

/// What the memory holds that a kernel has no right to read: outputs, workspaces and guard zones.
enum class Background { poison, zeros };

/// Every shape is a view of the same buffers, which grow as needed.
class DeclaredOperands {
 public:
  /// The bytes of each output and inout.
  using Results = std::vector<std::string>;

  DeclaredOperands(Context context, const Template& tmpl, DType dtype);

  /// An inout is read from one array and written to another, so that every run has the same start.
  Statement statement(const Sizes& sizes);

  /// Launches the statement, and reads its results. Returns what it did to memory that it must not
  /// write, such as "wrote to its input x"; empty if nothing.
  std::string run(const Sizes& sizes, const std::function<void(const Statement&)>& launch,
                  Background background, Results& results);

 private:
  struct Operand {
    const kernels::DeclaredArgument* argument;
    DType dtype;
    bool is_result;
    std::optional<GuardedBuffer> buffer{};
    /// All of the buffer, as the library sees it.
    Array all{};
    /// How many of its bytes the latest statement uses.
    int64_t length = 0;
    /// For an input: the bytes that it repeats, and the range that those were drawn from.
    std::string cycle{};
    kernels::Bounds range{};
  };

  Array view_for(Operand& operand, const Sizes& sizes);
  /// Also puts an input's elements back.
  static std::string find_damage(const Operand& operand, Filler filler);

  Context context_;
  const Template* tmpl_;
  DType dtype_;
  cl::CommandQueue queue_;
  std::vector<Operand> operands_;
};

}  // namespace tilewright::tuner
