/// The public API, but for algorithms.hpp, whose short names a program may not want.
#pragma once

#include <tilewright/array.hpp>
#include <tilewright/context.hpp>
#include <tilewright/creation.hpp>
#include <tilewright/device.hpp>
#include <tilewright/dtype.hpp>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/execution.hpp>
#include <tilewright/indexing.hpp>
#include <tilewright/linalg.hpp>
#include <tilewright/log.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/nn.hpp>
#include <tilewright/random.hpp>
#include <tilewright/recording.hpp>
#include <tilewright/reductions.hpp>
#include <tilewright/routine.hpp>
#include <tilewright/scalar.hpp>
#include <tilewright/shape.hpp>
#include <tilewright/sorting.hpp>
#include <tilewright/templates.hpp>
#include <tilewright/user_template.hpp>
