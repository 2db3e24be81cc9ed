// The sizes that a template's parameters are chosen by.
#pragma once

#include <string_view>

#include "support/arithmetic.hpp"

namespace tilewright::core {

/// A template uses some of these; the others stay 1.
struct Sizes {
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  int64_t batch = 1;

  /// By the name that profiles use: "M", "N", "K" or "batch".
  int64_t& operator[](std::string_view name) { return this->*member(name); }
  int64_t operator[](std::string_view name) const { return this->*member(name); }

  friend bool operator==(const Sizes&, const Sizes&) = default;

 private:
  static int64_t Sizes::*member(std::string_view name) {
    return name == "M"   ? &Sizes::m
           : name == "N" ? &Sizes::n
           : name == "K" ? &Sizes::k
                         : &Sizes::batch;
  }
};

}  // namespace tilewright::core
