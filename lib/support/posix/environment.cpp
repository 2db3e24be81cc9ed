#include "support/environment.hpp"

#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace tilewright::support {

Environment own_environment() {
  Environment variables;
  for (char** at = environ; *at != nullptr; ++at) {
    if (const char* const equals = std::strchr(*at, '='))
      variables.emplace(std::string(*at, equals - *at), equals + 1);
  }
  return variables;
}

std::optional<std::string> find_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  return value;
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  if (value) {
    setenv(name.c_str(), value->c_str(), 1);
  } else {
    unsetenv(name.c_str());
  }
}

char path_list_separator() { return ':'; }

std::vector<std::string> own_arguments(int argc, char** argv) { return {argv + 1, argv + argc}; }

}  // namespace tilewright::support
