// The grid of the memory-bound templates. A vector is a matrix of one row.
//
//   GROUP_M x GROUP_N   items in a work-group; neighbouring items lie along N
//   ITEM_M x ITEM_N     rows, and packs of WIDTH columns, that an item has in flight

#ifndef GROUP_M
#define GROUP_M 1
#define ITEM_M 1
#endif

#define GROUP_SIZE (GROUP_M * GROUP_N)
#define TILE_M (GROUP_M * ITEM_M)
#define TILE_N (GROUP_N * ITEM_N * WIDTH)
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

// The fields of a struct that is passed by value: `value`, and an integer.
#if MISCOPIES_STRUCTS && VALUE_BYTES < 8
#define VALUE_AND(type, name) \
  long name;                  \
  value_t value, filler[8 / VALUE_BYTES - 1]
#elif MISCOPIES_STRUCTS && VALUE_BYTES == 16
#define VALUE_AND(type, name) \
  long name, filler;          \
  value_t value
#elif MISCOPIES_STRUCTS
#define VALUE_AND(type, name) \
  long name;                  \
  value_t value
#else
#define VALUE_AND(type, name) \
  value_t value;              \
  type name
#endif

INLINE int item_row(void) { return GROUP_M == 1 ? 0 : (uint)get_local_id(0) / GROUP_N; }
INLINE int item_column(void) { return (uint)get_local_id(0) % GROUP_N; }

// The lanes of the pack at `column` that lie before `end`.
INLINE int lanes_before(index_t end, index_t column) { return MIN(end - column, WIDTH); }

// In the contiguous variants: the block of rows and columns that belongs to one item.
typedef struct {
  index_t index_m, index_n;  // Its place among the blocks.
  index_t row, row_end;
  index_t column, column_end;
} Chunk;

INLINE Chunk own_chunk(index_t m, index_t n, index_t groups_n, index_t chunk_m, index_t chunk_n) {
  Chunk chunk;
  chunk.index_m = get_group_id(0) / groups_n * GROUP_M + item_row();
  chunk.index_n = get_group_id(0) % groups_n * GROUP_N + item_column();
  chunk.row = chunk.index_m * chunk_m;
  chunk.row_end = MIN(chunk.row + chunk_m, m);
  chunk.column = chunk.index_n * chunk_n;
  chunk.column_end = MIN(chunk.column + chunk_n, n);
  return chunk;
}

INLINE bool is_empty(Chunk chunk) {
  return chunk.row >= chunk.row_end || chunk.column >= chunk.column_end;
}
