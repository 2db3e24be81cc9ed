// The machine that this process runs on.
#pragma once

#include <string>

namespace tilewright::support {

std::string host_name();

/// Whether the system finds a shared library of this name. It stays loaded.
bool can_load_library(const std::string& name);

/// The cores that fall to this process, when `processes` of them share the host.
int share_of_cores(int processes);

/// Lets this process and its children run on every core that the system allows them.
void use_all_cores();

/// Whether this process may run on every core of the host, numbered from 0 with no gap.
bool has_all_cores();

/// Whether this process may use only one or two of the host's hardware threads, and there are more.
bool is_held_to_few_cores();

}  // namespace tilewright::support
