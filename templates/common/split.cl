// A sum that is split over groups. Each writes its partial result to the workspace, and they are
// added in a fixed order, so that the same input gives the same bits.
//
// The portable way to add them is a second kernel, `combine`. Where the device is known to allow
// it, the first kernel gets `counters`, and whichever group finishes last does the adding. No group
// ever waits for another, and the counters are left at zero.

INLINE void device_fence(void) {
#if PTX_ARCHITECTURE
  asm volatile("membar.gl;" ::: "memory");
#else
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

// Whether this item is the last of `ways` to get here. If so, it sees what the others wrote.
INLINE bool item_is_last(global uint* counter, index_t ways) {
#if PTX_ARCHITECTURE >= 70
  // One trip to the cache in place of four: this count goes back to zero by itself.
  uint before;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"((uint)ways - 1)
               : "memory");
  return before == ways - 1;
#else
  device_fence();
  const bool last = atomic_inc(counter) == ways - 1;
  if (last) {
    atomic_xchg(counter, 0);
    device_fence();
  }
  return last;
#endif
}

// The same for a group, all of whose items must call it.
INLINE bool group_is_last(global uint* counters, index_t part, index_t ways, local int* verdict) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) *verdict = counters && item_is_last(counters + part, ways);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *verdict;
}
