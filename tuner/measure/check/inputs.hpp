// Operands that bring out a driver's faults. They are the same in every run.
#pragma once

#include "tuner/measure/check/elements.hpp"

namespace tilewright::tuner::device_check {

/// Zeros, subnormals, infinities, NaN, the ends of the range, and numbers that are hard to round.
Elements edge_values(DType dtype);

struct Inputs {
  Elements a;
  Elements b;
};

/// In this order: ordinary numbers; vectors of them with one edge value in some lane, since a
/// driver may take one path for a whole vector; every pair of edge values; random bits. The length
/// is the same for every dtype, and odd, so the last vector is partial.
Inputs inputs_for(DType dtype);

}  // namespace tilewright::tuner::device_check
