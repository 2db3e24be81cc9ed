// The parameters that a kernel is expected to have.
#pragma once

#include <string>
#include <vector>

namespace tilewright::core {

struct KernelForm {
  struct Parameter {
    enum Space { value, global, local };

    std::string name;
    Space space = value;
    /// The OpenCL C type of the value, or of an element.
    std::string type;
  };

  std::string kernel;
  /// How errors start.
  std::string where;
  std::vector<Parameter> parameters;
  /// If not 0, it has this many instead, which the macro KERNEL_PARAMETERS declares.
  std::size_t generated = 0;
};

}  // namespace tilewright::core
