// A group first copies its part of the field, with the border, to local memory. Whatever is fused
// before the kernel is then computed about once for each point.

#define TILE_Y (GROUP_Y * ITEM_Y)
#define TILE_X (GROUP_X * ITEM_X)
#define PITCH (TILE_X + 2 * RADIUS)
#define TILE(y, x) tile[(y)*PITCH + (x)]

kernel void in_local_memory(KERNEL_PARAMETERS) {
  local T tile[(TILE_Y + 2 * RADIUS) * PITCH];
  const int top = get_group_id(1) * TILE_Y;
  const int left = get_group_id(0) * TILE_X;
  const int first = get_local_id(1) * GROUP_X + get_local_id(0);
  for (int at = first; at < (TILE_Y + 2 * RADIUS) * PITCH; at += GROUP_Y * GROUP_X) {
    const int y = top + at / PITCH;
    const int x = left + at % PITCH;
    if (y < H + 2 * RADIUS && x < W + 2 * RADIUS) tile[at] = LOAD_field(y, x);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  UNROLLED for (int j = 0; j < ITEM_X; ++j) {
    UNROLLED for (int i = 0; i < ITEM_Y; ++i) {
      const int y = get_local_id(1) * ITEM_Y + i;
      const int x = get_local_id(0) + j * GROUP_X;
      if (top + y < H && left + x < W)
        STORE_result(top + y, left + x, STAR(TILE, y + RADIUS, x + RADIUS));
    }
  }
}
