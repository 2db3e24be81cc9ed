#include "bench/libraries/peers.hpp"

#include <map>
#include <stdexcept>

#include <fmt/core.h>

namespace bench {

std::vector<Library> load_peers(const std::set<std::string>& wanted, bool gpu_suite,
                                const tilewright::Context& context, tilewright::DType dtype) {
  std::map<std::string, decltype(&load_cublas)> built_in;
#ifdef TILEWRIGHT_CUBLAS
  built_in["cublas"] = load_cublas;
#endif
#ifdef TILEWRIGHT_CLBLAST
  built_in["clblast"] = load_clblast;
#endif
#ifdef TILEWRIGHT_OPENBLAS
  built_in["openblas"] = load_openblas;
#endif

  std::vector<Library> peers;
  for (const char* name : {gpu_suite ? "cublas" : "openblas", "clblast"}) {
    if (!wanted.contains(name)) continue;
    try {
      if (!built_in.contains(name)) throw std::runtime_error("the build did not find it");
      peers.push_back(built_in[name](context, dtype));
    } catch (const std::runtime_error& error) {
      fmt::print("without {}: {}\n", name, error.what());
    }
  }
  return peers;
}

}  // namespace bench
