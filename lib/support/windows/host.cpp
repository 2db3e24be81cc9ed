#include "support/host.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "support/windows/win32.hpp"

namespace tilewright::support {
namespace {

/// Masks of cores.
struct Affinity {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
};

Affinity own_affinity() {
  Affinity masks;
  GetProcessAffinityMask(GetCurrentProcess(), &masks.allowed, &masks.present);
  return masks;
}

int all_cores() { return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)); }

}  // namespace

std::string host_name() {
  std::array<wchar_t, 256> name{};
  DWORD length = name.size();
  return GetComputerNameExW(ComputerNameDnsHostname, name.data(), &length) ? narrow(name.data())
                                                                           : "localhost";
}

bool can_load_library(const std::string& name) {
  return LoadLibraryExW(widen(name).c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) != nullptr;
}

// A mask covers one group of at most 64 cores, so it counts only if it leaves some of them out.
int share_of_cores(int processes) {
  const int share = all_cores() / processes;
  const auto [allowed, present] = own_affinity();
  return std::max(allowed != present ? std::min(share, std::popcount(allowed)) : share, 1);
}

bool has_all_cores() { return share_of_cores(1) == all_cores(); }

bool is_held_to_few_cores() {
  const int allowed = share_of_cores(1);
  return allowed <= 2 && allowed < all_cores();
}

void use_all_cores() { SetProcessAffinityMask(GetCurrentProcess(), own_affinity().present); }

}  // namespace tilewright::support
