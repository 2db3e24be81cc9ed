// An item's results are neighbours, so the points that their stars share are loaded once.
kernel void in_registers(KERNEL_PARAMETERS) {
  const int own_y = get_global_id(1) * ITEM_Y;
  const int own_x = get_global_id(0) * ITEM_X;
  if (own_y >= H || own_x >= W) return;
  // A block that would cross the edge moves back, and stores only the results that are its own.
  const int top = min(own_y, (int)H - ITEM_Y);
  const int left = min(own_x, (int)W - ITEM_X);

  T sums[ITEM_Y][ITEM_X];
  UNROLLED for (int i = 0; i < ITEM_Y; ++i) {
    UNROLLED for (int j = 0; j < ITEM_X; ++j) {
      sums[i][j] = STAR(LOAD_field, top + i + RADIUS, left + j + RADIUS);
    }
  }
  UNROLLED for (int i = 0; i < ITEM_Y; ++i) {
    UNROLLED for (int j = 0; j < ITEM_X; ++j) {
      if (top + i >= own_y && left + j >= own_x) STORE_result(top + i, left + j, sums[i][j]);
    }
  }
}
