#include "bench/peers/peers.hpp"

#include <map>
#include <stdexcept>

#include <fmt/core.h>

namespace bench {

void add_peer(std::vector<Contender>& libraries, const std::string& name, const Run& run) {
  std::map<std::string, decltype(&load_cublas)> built_in{{"std", load_standard_scan}};
#ifdef TILEWRIGHT_CUBLAS
  built_in["cublas"] = load_cublas;
  built_in["cub"] = load_cub;
#endif
#ifdef TILEWRIGHT_CLBLAST
  built_in["clblast"] = load_clblast;
  built_in["drop-in"] = load_drop_in;
#endif
#ifdef TILEWRIGHT_OPENBLAS
  built_in["openblas"] = load_openblas;
#endif

  if (name != "drop-in" && !run.options.peers.contains(name)) return;
  try {
    if (!built_in.contains(name)) throw std::runtime_error("the build did not find it");
    libraries.push_back(built_in[name](run.context, run.mode));
  } catch (const std::runtime_error& error) {
    fmt::print("without {}: {}\n", name, error.what());
  }
}

}  // namespace bench
