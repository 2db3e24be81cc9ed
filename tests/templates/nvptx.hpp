// Stands in for the built-in functions of NVIDIA's OpenCL, so that clang can compile kernels to
// PTX.
#pragma once

#include <string_view>

namespace tilewright::test {

constexpr std::string_view builtins = R"cl(
#define asm __asm__
#define get_local_id(axis) ((size_t)(uint)__nvvm_read_ptx_sreg_tid_x())
#define get_group_id(axis) ((size_t)(uint)__nvvm_read_ptx_sreg_ctaid_x())
#define get_num_groups(axis) ((size_t)(uint)__nvvm_read_ptx_sreg_nctaid_x())
#define fabs(x) __builtin_fabsf(x)
#define fmax(a, b) __builtin_fmaxf(a, b)
#define barrier(flags) __syncthreads()
#define fma(a, b, c) _Generic((a), float : __builtin_fmaf, default : __builtin_fma)(a, b, c)
#define atomic_inc(p) __sync_fetch_and_add(p, 1)
#define atomic_xchg(p, value) __sync_lock_test_and_set(p, value)

#define LANES_OF(n, x) __typeof__((void)0, x) __attribute__((ext_vector_type(n)))
#define LOAD_LANES(n, type, p)                                             \
  ({                                                                       \
    typedef LANES_OF(n, type) loaded_t;                                    \
    loaded_t loaded_;                                                      \
    _Pragma("unroll") for (int i_ = 0; i_ < n; ++i_) loaded_[i_] = (p)[i_]; \
    loaded_;                                                               \
  })
#define STORE_LANES(n, value, p)                                            \
  ({                                                                        \
    const __auto_type stored_ = value;                                      \
    _Pragma("unroll") for (int i_ = 0; i_ < n; ++i_) (p)[i_] = stored_[i_]; \
  })

#define vload2(offset, p) LOAD_LANES(2, *(p), p)
#define vload4(offset, p) LOAD_LANES(4, *(p), p)
#define vload8(offset, p) LOAD_LANES(8, *(p), p)
#define vload16(offset, p) LOAD_LANES(16, *(p), p)
#define vstore2(value, offset, p) STORE_LANES(2, value, p)
#define vstore4(value, offset, p) STORE_LANES(4, value, p)
#define vstore8(value, offset, p) STORE_LANES(8, value, p)
#define vstore16(value, offset, p) STORE_LANES(16, value, p)

#define LOAD_HALVES(n, p)                                                          \
  ({                                                                               \
    float##n floats_;                                                              \
    _Pragma("unroll") for (int i_ = 0; i_ < n; ++i_) {                             \
      float one_;                                                                  \
      asm("cvt.f32.f16 %0, %1;" : "=f"(one_) : "h"(((const ushort*)(p))[i_]));     \
      floats_[i_] = one_;                                                          \
    }                                                                              \
    floats_;                                                                       \
  })
#define STORE_HALVES(n, value, p)                                                  \
  ({                                                                               \
    const float##n floats_ = value;                                                \
    _Pragma("unroll") for (int i_ = 0; i_ < n; ++i_)                               \
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(((ushort*)(p))[i_]) : "f"(floats_[i_])); \
  })

#define vload_half(offset, p) LOAD_HALVES(2, p).x
#define vload_half4(offset, p) LOAD_HALVES(4, p)
#define vload_half8(offset, p) LOAD_HALVES(8, p)
#define vload_half16(offset, p) LOAD_HALVES(16, p)
#define vstore_half4(value, offset, p) STORE_HALVES(4, value, p)
#define vstore_half8(value, offset, p) STORE_HALVES(8, value, p)
#define vstore_half16(value, offset, p) STORE_HALVES(16, value, p)
)cl";

}  // namespace tilewright::test
