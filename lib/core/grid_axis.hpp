// One dimension of a launch.
#pragma once

#include "support/arithmetic.hpp"

namespace tilewright::core {

struct GridAxis {
  int64_t groups = 1;
  int64_t group_size = 1;

  friend bool operator==(const GridAxis&, const GridAxis&) = default;
};

}  // namespace tilewright::core
