// Finding the stores that would overwrite what is yet to be read.
#pragma once

#include <map>
#include <vector>

#include "planner/family.hpp"

namespace tilewright::planner {

/// What some steps read of each buffer.
class Reads {
 public:
  /// Adds all that a draft reads.
  void add(const Draft& draft);

  /// Whether storing to one of the draft's targets would change what these steps read, or what the
  /// draft itself does at another time than just before it stores there. See
  /// Matcher::works_in_place.
  bool are_spoiled_by(const Draft& draft, int target, const Matcher& matcher) const;

 private:
  std::map<int, std::vector<core::Reach>> by_buffer_;
};

}  // namespace tilewright::planner
