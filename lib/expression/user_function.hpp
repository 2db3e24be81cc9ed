// A function that the user wrote in C.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace tilewright::expression {

struct UserFunction {
  struct Capture {
    std::string name;
    /// If so, the body gets a pointer to the operand's elements, rather than one value.
    bool is_vector = false;

    friend bool operator==(const Capture&, const Capture&) = default;
  };

  std::vector<std::string> parameters;
  std::vector<Capture> captures;
  std::string body;

  friend bool operator==(const UserFunction&, const UserFunction&) = default;
};

/// Equal to another if the functions are, or if both are null.
struct SharedFunction {
  std::shared_ptr<const UserFunction> pointer;

  friend bool operator==(const SharedFunction& a, const SharedFunction& b) {
    return a.pointer == b.pointer || (a.pointer && b.pointer && *a.pointer == *b.pointer);
  }
};

}  // namespace tilewright::expression
