// The definitions of the user's functions in one program.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <tilewright/dtype.hpp>

#include "expression/user_function.hpp"

namespace tilewright::codegen {

class Functors {
 public:
  /// Returns the name of the function for these dtypes of its parameters and captures.
  std::string define(const expression::UserFunction& function, std::span<const DType> dtypes,
                     DType result);

  /// Empty if nothing is defined. A compiler counts each body's lines from 1, in a file "functor".
  std::string source() const;

 private:
  struct Definition {
    std::string result_type;
    /// All that follows the name.
    std::string rest;

    friend bool operator==(const Definition&, const Definition&) = default;
  };

  std::vector<Definition> definitions_;
};

/// A compiler's messages about `source`, with each place in a body, or in a user's file, given as a
/// line of that, even if the compiler pays no heed to #line.
std::string in_users_lines(std::string_view messages, std::string_view source);

}  // namespace tilewright::codegen
