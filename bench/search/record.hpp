// Making a recording on a device.
#pragma once

#include "bench/search/recording.hpp"
#include "tuner/cli/options.hpp"
#include "tuner/workers/worker.hpp"

namespace bench {

/// Times every valid combination of the axes, with the variant's other parameters at their
/// defaults, on the one task of `options`. Programs come in random order, so a budget that ends
/// first leaves a fair sample.
Recording record(const std::string& variant, const std::vector<Axis>& axes,
                 const tw::tuner::Options& options, const tw::tuner::WorkerCommand& worker);

}  // namespace bench
