// What compilers spell differently.
#pragma once

#ifdef _MSC_VER
#define TILEWRIGHT_ALWAYS_INLINE [[msvc::forceinline]]
#else
#define TILEWRIGHT_ALWAYS_INLINE [[gnu::always_inline]]
#endif
