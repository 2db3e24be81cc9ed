// How elementwise work meets its templates.
#pragma once

#include "planner/family.hpp"

namespace tilewright::kernels {

/// For PlanOptions::elementwise.
const planner::Matcher& elementwise_matcher();

/// The pattern of a matrix step with an operand whose neighbours in memory lie across the target's.
/// Any other is a stream, or narrow.
inline constexpr const char* transposed_pattern = "transposed";
inline constexpr const char* stream_pattern = "stream";

}  // namespace tilewright::kernels
