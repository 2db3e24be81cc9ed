// What this process was started with: its variables and its arguments. All of it is UTF-8.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tilewright::support {

/// Environment variables, by name. Windows ignores the case of names, and gives them in capitals.
using Environment = std::map<std::string, std::string>;

Environment own_environment();
std::optional<std::string> find_variable(const std::string& name);
/// With no value, removes it.
void set_variable(const std::string& name, const std::optional<std::string>& value);

/// What stands between the paths of a list, as in PATH.
char path_list_separator();

/// Those after the program's name, given what `main` was.
std::vector<std::string> own_arguments(int argc, char** argv);

}  // namespace tilewright::support
