// The standard library's scan, on one thread. This file is compiled with -O3 in every build type.
#include <numeric>

#include "bench/peers/host_memory.hpp"
#include "bench/peers/peers.hpp"

namespace bench {
namespace {

constexpr const char* name = "std::inclusive_scan";

template <class T>
Job scan_job(const Operands& operands) {
  const auto in = aligned_copy<T>(operands.inputs[0]);
  const auto out = aligned_copy<T>(operands.output);
  const std::size_t bytes = operands.output.size();
  return host_job(name, out, bytes,
                  [=] { std::inclusive_scan(in.get(), in.get() + bytes / sizeof(T), out.get()); });
}

}  // namespace

Contender load_standard_scan(const tw::Context&, const Mode&) {
  return {name, "one thread", [](const BlasProblem&, const Operands& operands) {
            return operands.dtype == tw::int32 ? scan_job<std::int32_t>(operands)
                                               : scan_job<float>(operands);
          }};
}

}  // namespace bench
