// One use of a template, before its parameters are chosen.
#pragma once

#include <map>
#include <string>

#include "codegen/fused.hpp"
#include "kernel/problem.hpp"

namespace tilewright::kernels {

/// An operation's attributes as plain data, which is how a recording holds them.
struct CoreDescription {
  std::map<std::string, std::string> words{};
  std::shared_ptr<const expression::UserFunction> function{};
  /// Those that its operands do not tell.
  Sizes sizes{};
};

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
