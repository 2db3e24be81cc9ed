// Hopper's copy engine, TMA, moves boxes of a matrix between global and local memory. It fills what
// lies past an edge with zeros, or leaves it unwritten. It learns of the matrix from a tensor map:
// 128 bytes of global memory, which a kernel can write for itself. Include units/hopper.cl first.

#define MAP_BYTES 128

// A map's third axis moves the whole matrix by 16 bytes a step, so that one map serves batches of
// any strides.
#define SHIFT(from, to) (int)(((ulong)(to) - (ulong)(from)) / 16)

// What elements are. TF32 is float32 that is rounded on its way in.
enum Element { bits16, bits32, tf32 };

typedef struct {
  global const void* start;
  enum Element element;
  // The elements in a line, the lines, and the elements from one line to the next.
  uint length, lines;
  ulong pitch;
  // A box's lines are 64 or 128 bytes long.
  uint box_length, box_lines;
} Matrix;

// Where a byte of a box lies in local memory, if the box starts at a multiple of 1024 bytes.
static inline uint swizzled(uint byte, uint line_bytes) {
  return byte ^ byte / 128 % (line_bytes / 16) * 16;
}

// Makes a batch of this item's stores, and waits until at most `open` have yet to read their boxes.
#define CLOSE_STORES() asm volatile(HOPPER("cp.async.bulk.commit_group;")::: "memory")
#define AWAIT_STORES(open) \
  asm volatile(HOPPER("cp.async.bulk.wait_group.read %0;")::"n"(open) : "memory")

#define REPLACE(field, bits, operands) \
  HOPPER("tensormap.replace.tile." field ".shared::cta.b1024." bits " [%0], " operands ";")
#define SET_CODE(field, code) asm volatile(REPLACE(field, "b32", #code)::"r"(draft) : "memory")
#define SET_AXIS(field, axis, value) \
  asm volatile(REPLACE(field, "b32", #axis ", %1")::"r"(draft), "r"(value) : "memory")
#define SET_STRIDE(axis, bytes) \
  asm volatile(REPLACE("global_stride", "b64", #axis ", %1")::"r"(draft), "l"(bytes) : "memory")

// A whole warp calls this, with 128 aligned bytes of its own in local memory. After a barrier, all
// of the group can use the map.
static inline __attribute__((always_inline)) void write_map(global void* map, local uint* scratch,
                                                            Matrix matrix) {
  const uint draft = (uint)(size_t)scratch;
  const uint element_bytes = matrix.element == bits16 ? 2 : 4;
  scratch[get_local_id(0) % 32] = 0;
  SYNCHRONIZE_WARP();
  if (get_local_id(0) % 32 == 0) {
    asm volatile(REPLACE("global_address", "b64", "%1")::"r"(draft), "l"((ulong)matrix.start)
                 : "memory");
    SET_CODE("rank", 2);
    SET_AXIS("global_dim", 0, matrix.length);
    SET_AXIS("global_dim", 1, matrix.lines);
    SET_AXIS("global_dim", 2, 1 << 30);
    SET_STRIDE(0, matrix.pitch * element_bytes);
    SET_STRIDE(1, 16UL);
    SET_AXIS("box_dim", 0, matrix.box_length);
    SET_AXIS("box_dim", 1, matrix.box_lines);
    SET_AXIS("box_dim", 2, 1);
    SET_AXIS("element_stride", 0, 1);
    SET_AXIS("element_stride", 1, 1);
    SET_AXIS("element_stride", 2, 1);
    if (matrix.element == bits16) SET_CODE("elemtype", 1);
    if (matrix.element == bits32) SET_CODE("elemtype", 2);
    if (matrix.element == tf32) SET_CODE("elemtype", 11);
    if (matrix.box_length * element_bytes == 64) SET_CODE("swizzle_mode", 2);
    if (matrix.box_length * element_bytes == 128) SET_CODE("swizzle_mode", 3);
  }
  SYNCHRONIZE_WARP();
  asm volatile(HOPPER("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu."
                      "sync.aligned [%0], [%1], 128;")::"l"((ulong)map),
               "r"(draft)
               : "memory");
  // The fence drops any older map that the engine has from this address. The assembler is known not
  // to wait for that, so an empty batch of stores does.
  asm volatile(HOPPER("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;")::"l"((ulong)map)
               : "memory");
  CLOSE_STORES();
  AWAIT_STORES(0);
  if (get_local_id(0) % 32 == 0)
    asm volatile(HOPPER("prefetch.tensormap [%0];")::"l"((ulong)map) : "memory");
}

// Arrives, and keeps the lap from ending before so many bytes have been loaded.
static inline void expect_bytes(uint barrier_address, uint bytes) {
  asm volatile(
      HOPPER("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;")::"r"(barrier_address),
      "r"(bytes)
      : "memory");
}

// These start to move the box whose first element is at (place in the line, line, shift).
static inline void load_box(uint to, global const void* map, int3 at, uint barrier_address) {
  asm volatile(HOPPER("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                      "[%0], [%1, {%2, %3, %4}], [%5];")::"r"(to),
               "l"((ulong)map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(barrier_address)
               : "memory");
}

static inline void store_box(uint from, global const void* map, int3 at) {
  asm volatile(
      HOPPER("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];")::
          "r"(from),
      "l"((ulong)map), "r"(at.x), "r"(at.y), "r"(at.z)
      : "memory");
  CLOSE_STORES();
}
