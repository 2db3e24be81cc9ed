// One use of a template, before its parameters are chosen.
#pragma once

#include <string>

#include "codegen/fused.hpp"
#include "kernel/problem.hpp"

namespace tilewright::kernels {

/// What a family makes of an operation.
struct Match {
  std::string template_name;
  Problem problem;
  codegen::Holes holes{};
};

struct Invocation : Match {
  codegen::Ports ports;
};

}  // namespace tilewright::kernels
