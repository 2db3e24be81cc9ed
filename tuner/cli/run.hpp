// All of `tune`, as a function.
#pragma once

#include "kernel/registry.hpp"

namespace tilewright::tuner {

/// Does what `main`'s arguments ask for, with these templates, and returns the exit code. Workers
/// are this same program, started with `worker` as the first argument: its `main` must call this
/// function then too.
int run(int argc, char** argv, const kernels::Registry& templates);

}  // namespace tilewright::tuner
