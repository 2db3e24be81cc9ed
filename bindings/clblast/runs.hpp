// Divides a batch with listed offsets into runs of members that can be computed together.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "block.hpp"

namespace tilewright::blas {

enum BatchSlot { output, left, right };
template <class T>
using PerSlot = std::array<T, 3>;

struct BatchMember {
  PerSlot<std::int64_t> offsets;
  double alpha;
  double beta;
};

/// Members whose outputs share no element.
using BatchRun = std::span<const BatchMember>;

/// Sorts the members by their outputs, which shows even spacing however the caller listed them.
/// Runs are evenly spaced in every slot, unless that would make many small ones.
std::vector<BatchRun> divide_into_runs(std::vector<BatchMember>& members,
                                       const PerSlot<Block>& blocks);

/// From the first member to the second; zero if there is only one.
std::int64_t first_gap(BatchRun run, BatchSlot slot);
bool is_evenly_spaced(BatchRun run, BatchSlot slot);
/// How many members, from the first on, have the same `scalar`.
size_t count_alike(BatchRun run, double BatchMember::*scalar);

}  // namespace tilewright::blas
