#include "planner/hazards.hpp"

#include <algorithm>
#include <limits>

namespace tilewright::planner {
namespace {

using codegen::Start;

core::Reach reach_of(const Draft& draft, int access, const Start& start) {
  if (draft.accesses[access].is_indirect)
    return {std::numeric_limits<int64_t>::min(), std::numeric_limits<int64_t>::max()};
  core::Layout layout = draft.layouts[access];
  layout.offset = start.offset;
  return core::reach(layout);
}

/// Calls `visit(port, access, start)` for each start that the draft reads from.
template <class Visit>
void for_each_read(const Draft& draft, const Visit& visit) {
  for (const std::vector<DraftPort>* ports : {&draft.inputs, &draft.outputs}) {
    for (const DraftPort& port : *ports) {
      for (const int access : port.accesses) {
        if (draft.stores_to(access)) continue;
        for (const Start& start : draft.accesses[access].starts) visit(port, access, start);
      }
    }
  }
}

/// Whether two accesses of one shape visit the same elements in the same order, and each once.
bool coincide(const Draft& draft, int a, int b) {
  const core::Layout& first = draft.layouts[a];
  const core::Layout& second = draft.layouts[b];
  if (!draft.accesses[a].is_direct() || !draft.accesses[b].is_direct() ||
      first.offset != second.offset || first.shape != second.shape || core::is_broadcast(first))
    return false;
  for (size_t axis = 0; axis < first.shape.size(); ++axis) {
    if (first.shape[axis] > 1 && first.strides[axis] != second.strides[axis]) return false;
  }
  return true;
}

}  // namespace

void Reads::add(const Draft& draft) {
  for_each_read(draft, [&](const DraftPort&, int access, const Start& start) {
    by_buffer_[start.buffer].push_back(reach_of(draft, access, start));
  });
}

bool Reads::are_spoiled_by(const Draft& draft, int target, const Matcher& matcher) const {
  const int buffer = draft.accesses[target].buffer();
  const core::Reach written = reach_of(draft, target, draft.accesses[target].starts.front());
  const auto found = by_buffer_.find(buffer);
  bool spoils = found != by_buffer_.end() && std::ranges::any_of(found->second, [&](auto read) {
                  return read.overlaps(written);
                });
  for_each_read(draft, [&](const DraftPort& port, int access, const Start& start) {
    if (start.buffer != buffer) return;
    const auto input = std::ranges::find(draft.inputs, port.name, &DraftPort::name);
    const bool is_in_step = input == draft.inputs.end()
                                ? std::ranges::count(port.accesses, target) > 0
                                : matcher.works_in_place(input - draft.inputs.begin());
    if (is_in_step && coincide(draft, access, target)) return;
    spoils = spoils || reach_of(draft, access, start).overlaps(written);
  });
  return spoils;
}

}  // namespace tilewright::planner
