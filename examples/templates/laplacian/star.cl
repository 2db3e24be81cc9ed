// The Laplacian to eighth order, as wave simulations use it: a star of 17 points.
//
//           .
//           .
//   . . . . o . . . .     result[y][x] is centred on field[y + RADIUS][x + RADIUS]
//           .
//           .             A work-item computes ITEM_Y x ITEM_X results.
//
// The kernels are fused: they read and write through LOAD_field and STORE_result.

#define RADIUS 4
#define UNROLLED _Pragma("unroll")

#define RING(at, y, x, r) (at(y - r, x) + at(y + r, x) + at(y, x - r) + at(y, x + r))
#define STAR(at, y, x)                                                                     \
  ((T)-205 / 36 * at(y, x) + (T)8 / 5 * RING(at, y, x, 1) - (T)1 / 5 * RING(at, y, x, 2) + \
   (T)8 / 315 * RING(at, y, x, 3) - (T)1 / 560 * RING(at, y, x, 4))
