// For kernels whose arrays, once their loops are unrolled, are hundreds of variables that live
// across barriers. Where that is slow to compile, EACH leaves unrolling to the compiler.
#if SLOW_TO_COMPILE_BARRIERS
#undef EACH
#define EACH(i, n) for (int i = 0; i < (n); ++i)
#endif
