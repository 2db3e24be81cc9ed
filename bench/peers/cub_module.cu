// CUB is a header library for nvcc, so its scan and sort are built into a module that the
// benchmarks load.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "cub_module.hpp"

cudaError_t cub_inclusive_sum(void* workspace, std::size_t* workspace_bytes, const void* in,
                              void* out, int count, bool floats) {
  const auto scan = [&](auto zero) {
    using T = decltype(zero);
    return cub::DeviceScan::InclusiveSum(workspace, *workspace_bytes, static_cast<const T*>(in),
                                         static_cast<T*>(out), count);
  };
  return floats ? scan(0.0F) : scan(0);
}

cudaError_t cub_sort(void* workspace, std::size_t* workspace_bytes, const unsigned* keys,
                     unsigned* sorted, const unsigned* values, unsigned* moved, int count) {
  using Sort = cub::DeviceRadixSort;
  if (values == nullptr) return Sort::SortKeys(workspace, *workspace_bytes, keys, sorted, count);
  return Sort::SortPairs(workspace, *workspace_bytes, keys, sorted, values, moved, count);
}
