#include "support/host.hpp"

#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

namespace tilewright::support {

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

bool can_load_library(const std::string& name) {
  return dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr;
}

int share_of_cores(int processes) {
  const int share = static_cast<int>(std::thread::hardware_concurrency()) / processes;
  cpu_set_t allowed;
  const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return std::max(is_known ? std::min(share, CPU_COUNT(&allowed)) : share, 1);
}

bool has_all_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return false;
  for (unsigned core = 0; core < std::thread::hardware_concurrency(); ++core) {
    if (!CPU_ISSET(core, &allowed)) return false;
  }
  return true;
}

bool is_held_to_few_cores() {
  const int allowed = share_of_cores(1);
  return allowed <= 2 && allowed < static_cast<int>(std::thread::hardware_concurrency());
}

void use_all_cores() {
  cpu_set_t all;
  CPU_ZERO(&all);
  for (int core = 0; core < CPU_SETSIZE; ++core) CPU_SET(core, &all);
  sched_setaffinity(0, sizeof all, &all);
}

}  // namespace tilewright::support
