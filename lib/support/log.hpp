// The only two ways in which the library prints. Both write one line to standard error.
#pragma once

#include <string>

namespace tilewright::support {

/// What `set_logging` last chose; before that, whether `TILEWRIGHT_LOG` was set when first asked.
bool logging();
void log(const std::string& message);

/// Prints each distinct message once in a process.
void warn(const std::string& message);

}  // namespace tilewright::support
