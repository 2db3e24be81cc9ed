/// The host data that every library starts from.
#pragma once

#include <map>
#include <vector>

#include "bench/harness/elements.hpp"
#include "bench/harness/problem.hpp"
#include "support/random.hpp"

namespace bench {

struct Operands {
  tw::DType dtype;
  std::vector<Bytes> inputs;
  /// What the output holds before the first call, so that an element left unwritten shows.
  Bytes output;
  /// How many copies of them a library on a device rotates through.
  int copies = 1;
};

/// Numbers uniform in [-1, 1), made once for each dtype. They repeat after four million. Operands
/// are windows into them, each with another start.
class RandomPool {
 public:
  /// Valid until the next call.
  Operands operands(const BlasProblem& problem, tw::DType dtype);

 private:
  struct Stream {
    tw::Random random{1};
    std::vector<std::byte> bytes;
  };

  std::map<tw::DType, Stream> streams_;
};

}  // namespace bench
