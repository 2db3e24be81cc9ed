/// What cub_module.cu exports.
#pragma once

#include <cstddef>

#include <cuda_runtime_api.h>

/// `cub::DeviceScan::InclusiveSum` over floats or ints, on the default stream. With no workspace,
/// it only sets `workspace_bytes`.
extern "C" cudaError_t cub_inclusive_sum(void* workspace, std::size_t* workspace_bytes,
                                         const void* in, void* out, int count, bool floats);

/// The same for `cub::DeviceRadixSort`. `values` may be null.
extern "C" cudaError_t cub_sort(void* workspace, std::size_t* workspace_bytes, const unsigned* keys,
                                unsigned* sorted, const unsigned* values, unsigned* moved,
                                int count);
