/// Child processes. A driver compiles one program at a time in each process.
#pragma once

#include <string>
#include <vector>

namespace bench {

/// Runs this program `count` times at once, with `--jobs COUNT --worker INDEX` after the arguments.
/// Waits for all, and returns how many failed.
int run_workers(int count, const std::vector<std::string>& arguments);

/// Runs this program once, with its standard output dropped, and waits for it.
void run_silently(const std::vector<std::string>& arguments);

}  // namespace bench
