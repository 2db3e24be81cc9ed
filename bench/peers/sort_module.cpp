// std::sort, as a module that array_bench.py loads.
#include <algorithm>
#include <cstdint>

/// Sorts a copy, as Tilewright does.
extern "C" void standard_sort(const std::uint32_t* keys, std::uint32_t* sorted,
                              std::int64_t count) {
  std::sort(sorted, std::copy_n(keys, count, sorted));
}
