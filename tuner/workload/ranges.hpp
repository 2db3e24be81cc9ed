// Finding the sizes that keep changing, as a cache's length does.
#pragma once

#include "tuner/search/task.hpp"

namespace tilewright::tuner {

/// Where many of a task's shapes lie close together, makes a range of them, and keeps only a few as
/// samples, which take the calls of those near them. The task must have calls, and no weights yet.
void gather_ranges(Task& task);

}  // namespace tilewright::tuner
