// CLBlast itself, where a program has loaded it beside this library.
#pragma once

#include <clblast.h>

namespace tilewright::blas {

/// Succeeds if CLBlast is not loaded.
clblast::StatusCode clear_cache_of_clblast();

}  // namespace tilewright::blas
