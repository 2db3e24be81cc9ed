// Tries the copy engine, for units/tma.cl. The verdicts' buffer first holds a tensor map, and a
// matrix of two lines of four floats. A larger box is loaded from it, and multiplied by itself.

#include "gemm/units/hopper.cl"
#include "gemm/units/tensor_map.cl"

kernel __attribute__((reqd_work_group_size(128, 1, 1))) void probe(global int* verdicts) {
  local uint memory[4096];
  local uint* const box = memory + -(uint)(size_t)memory % 1024 / 4;
  const uint address = (uint)(size_t)box;
  const uint arrived = address + 8192;
  const int item = get_local_id(0);
  // Lines 16 bytes apart stay within the buffer even if a driver takes the pitch in other units.
  global float* const floats = (global float*)verdicts + MAP_BYTES / 4;
  // As TF32, this is 1 + 2^-10 if it is rounded, and 1 if it is cut.
  if (item < 8) floats[item] = item < 4 ? 0x1.003p0f : 2;
  asm volatile(HOPPER("fence.proxy.async.global;")::: "memory");
  const Matrix matrix = {floats, tf32, 4, 2, 4, 32, 64};
  if (item < 32) write_map(verdicts, box + 2304, matrix);
  if (item == 0) {
    expect_arrivals(arrived, 1);
    PUBLISH_TO_UNITS();
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (item == 0) {
    expect_bytes(arrived, 8192);
    load_box(address, verdicts, (int3)0, arrived);
  }
  // A load that never ends must not hang the device.
  uint has_arrived = 0;
  for (int tries = 0; tries < 1 << 16 && !has_arrived; ++tries) has_arrived = is_over(arrived, 0);

  float sums[16];
#pragma unroll
  for (int at = 0; at < 16; ++at) {
    sums[at] = 0;
    PIN(sums[at]);
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  BEFORE_PRODUCTS();
  WGMMA(32, "k8.f32.tf32.tf32", "", describe(address), describe(address), 1);
  CLOSE_PRODUCTS();
  AWAIT_PRODUCTS(0);
  PIN(sums[1]);
  // The second column: the first line times the second, and the second times itself.
  verdicts[item] = has_arrived && sums[1] == (item == 0 ? 0x1.004p3f : item == 4 ? 16 : 0);
}
