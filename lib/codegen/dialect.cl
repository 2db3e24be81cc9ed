// What the bodies of the user's functions call, once dialect.cpp has respelled them. OpenCL's own
// functions refuse the mixed and integer arguments that C converts.

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define TW_FLOAT_1(f, a) f((float)(a))
#define TW_FLOAT_2(f, a, b) f((float)(a), (float)(b))
#define TW_FLOAT_3(f, a, b, c) f((float)(a), (float)(b), (float)(c))

// Mixed arguments need overloading and __auto_type, which not every compiler has, nor every Clang.
#if defined(__has_attribute) && defined(__is_identifier)
#if __has_attribute(overloadable) && !__is_identifier(__auto_type)
#define TW_CAN_OVERLOAD
#endif
#endif

#ifdef TW_CAN_OVERLOAD

#define TW_OVERLOAD static inline __attribute__((overloadable))
#define TW_FOR_FLOAT(T)                            \
  TW_OVERLOAD T tw_divisor(T a, T b) { return b; } \
  TW_OVERLOAD T tw_abs(T x) { return fabs(x); }    \
  TW_OVERLOAD T tw_real(T x) { return x; }
// Dividing the lowest integer by -1 is as fatal as dividing by 0.
#define TW_FOR_INTEGER(T, lowest)                                  \
  TW_OVERLOAD T tw_divisor(T a, T b) {                             \
    return b == 0 || (a == lowest && b == (T)-1 && a < 0) ? 1 : b; \
  }                                                                \
  TW_OVERLOAD T tw_abs(T x) { return abs(x); }                     \
  TW_OVERLOAD tw_widest tw_real(T x) { return x; }

// clang-format off
TW_FOR_FLOAT(float)
#ifdef cl_khr_fp64
TW_FOR_FLOAT(double)
typedef double tw_widest;
#else
typedef float tw_widest;
#endif
TW_FOR_INTEGER(int, INT_MIN)
TW_FOR_INTEGER(uint, 0)
TW_FOR_INTEGER(long, LONG_MIN)
TW_FOR_INTEGER(ulong, 0)
// clang-format on

#define TW_BOTH(a, b, use)                   \
  ({                                         \
    __auto_type tw_a = (a);                  \
    __auto_type tw_b = (b);                  \
    typedef __typeof__(tw_a + tw_b) tw_both; \
    use;                                     \
  })
#define TW_DIVIDE(a, sign, b) TW_BOTH(a, b, tw_a sign tw_divisor((tw_both)tw_a, (tw_both)tw_b))
#define TW_DIVISOR_OF(a, b) \
  TW_BOTH((__typeof__((a) + 0))0, b, tw_divisor((tw_both)tw_a, (tw_both)tw_b))
#define TW_MIXED(f, a, b) TW_BOTH(a, b, f((tw_both)tw_a, (tw_both)tw_b))
#define TW_REAL_1(f, a) f(tw_real(a))
#define TW_REAL_2(f, a, b) TW_BOTH(a, b, f(tw_real((tw_both)tw_a), tw_real((tw_both)tw_b)))

#else  // Other compilers keep OpenCL's rules.

#define TW_DIVIDE(a, sign, b) ((a)sign(b))
#define TW_DIVISOR_OF(a, b) (b)
#define tw_abs(x) ((x) < 0 ? -(x) : (x))
#define TW_MIXED(f, a, b) f(a, b)
#define TW_REAL_1(f, a) f(a)
#define TW_REAL_2(f, a, b) f(a, b)

#endif
