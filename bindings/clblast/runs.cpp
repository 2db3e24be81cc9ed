#include "runs.hpp"

#include <algorithm>

namespace tilewright::blas {
namespace {

using std::int64_t;

// Fewer members than this are launched one by one sooner than their scalars are uploaded.
constexpr size_t min_upload = 8;
// Gathering takes about ten launches and copies the operands. So it pays only in place of many
// runs, each of which takes little longer than its launch.
constexpr size_t min_runs_to_gather = 32;
constexpr int64_t max_elements_to_gather = 1 << 15;
// Bounds the memory for the copies and their positions.
constexpr int64_t max_gathered_elements = 1 << 22;

/// The members from the first on, for as long as each and the next satisfy `continues`.
template <class Predicate>
size_t count_while(BatchRun run, const Predicate& continues) {
  size_t count = 1;
  while (count < run.size() && continues(run[count - 1], run[count])) ++count;
  return count;
}

bool keeps_pace(BatchRun run, const BatchMember& one, const BatchMember& next, BatchSlot slot) {
  return next.offsets[slot] - one.offsets[slot] == first_gap(run, slot);
}

size_t count_evenly_spaced(BatchRun rest, const Block& written) {
  const size_t most = disjoint_copies(written, first_gap(rest, output));
  const BatchRun run = rest.first(std::min(most, rest.size()));
  const size_t count = count_while(run, [&](const BatchMember& one, const BatchMember& next) {
    return keeps_pace(run, one, next, output) && keeps_pace(run, one, next, left) &&
           keeps_pace(run, one, next, right);
  });
  if (count >= min_upload) return count;
  return std::min(count_alike(run.first(count), &BatchMember::alpha),
                  count_alike(run.first(count), &BatchMember::beta));
}

size_t count_apart(BatchRun rest, const Block& written, size_t most) {
  return count_while(rest.first(std::min(most, rest.size())),
                     [&](const BatchMember& one, const BatchMember& next) {
                       return next.offsets[output] - one.offsets[output] >= written.span();
                     });
}

template <class Count>
std::vector<BatchRun> divide(BatchRun members, const Count& count_first_run) {
  std::vector<BatchRun> runs;
  while (!members.empty()) {
    runs.push_back(members.first(count_first_run(members)));
    members = members.subspan(runs.back().size());
  }
  return runs;
}

}  // namespace

std::vector<BatchRun> divide_into_runs(std::vector<BatchMember>& members,
                                       const PerSlot<Block>& blocks) {
  const auto is_before = [](const BatchMember& a, const BatchMember& b) {
    return a.offsets[output] < b.offsets[output];
  };
  if (!std::is_sorted(members.begin(), members.end(), is_before))
    std::stable_sort(members.begin(), members.end(), is_before);

  const Block& written = blocks[output];
  std::vector<BatchRun> even =
      divide(members, [&](BatchRun rest) { return count_evenly_spaced(rest, written); });
  int64_t elements = 0;
  for (const Block& block : blocks) elements += block.lines * block.length;
  if (even.size() < min_runs_to_gather ||
      elements > max_elements_to_gather * std::ssize(even) / std::ssize(members))
    return even;
  std::vector<BatchRun> gathered = divide(members, [&](BatchRun rest) {
    return count_apart(rest, written, max_gathered_elements / elements);
  });
  return gathered.size() * min_runs_to_gather <= even.size() ? gathered : even;
}

int64_t first_gap(BatchRun run, BatchSlot slot) {
  return run.size() > 1 ? run[1].offsets[slot] - run[0].offsets[slot] : 0;
}

bool is_evenly_spaced(BatchRun run, BatchSlot slot) {
  return run.size() == count_while(run, [&](const BatchMember& one, const BatchMember& next) {
           return keeps_pace(run, one, next, slot);
         });
}

size_t count_alike(BatchRun run, double BatchMember::*scalar) {
  return count_while(run, [&](const BatchMember& one, const BatchMember& next) {
    return one.*scalar == next.*scalar;
  });
}

}  // namespace tilewright::blas
