#include "support/environment.hpp"

#include "support/text.hpp"
#include "support/windows/win32.hpp"

// It needs windows.h before it.
#include <shellapi.h>

namespace tilewright::support {

Environment own_environment() {
  Environment variables;
  wchar_t* const block = GetEnvironmentStringsW();
  for (std::wstring_view entry = block; !entry.empty(); entry = entry.data() + entry.size() + 1) {
    // The name of a drive's current folder starts with '='.
    if (const size_t equals = entry.find(L'=', 1); equals != std::wstring_view::npos)
      variables.emplace(upper_case(narrow(entry.substr(0, equals))),
                        narrow(entry.substr(equals + 1)));
  }
  FreeEnvironmentStringsW(block);
  return variables;
}

std::optional<std::string> find_variable(const std::string& name) {
  const std::wstring wide_name = widen(name);
  const DWORD room = GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0);
  if (room == 0) return std::nullopt;
  std::wstring value(room, L'\0');
  value.resize(GetEnvironmentVariableW(wide_name.c_str(), value.data(), room));
  return narrow(value);
}

void set_variable(const std::string& name, const std::optional<std::string>& value) {
  SetEnvironmentVariableW(widen(name).c_str(), value ? widen(*value).c_str() : nullptr);
}

char path_list_separator() { return ';'; }

// What `main` gets is in a code page that lacks most characters.
std::vector<std::string> own_arguments(int, char**) {
  int count = 0;
  wchar_t** const words = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int at = 1; at < count; ++at) arguments.push_back(narrow(words[at]));
  LocalFree(words);
  return arguments;
}

}  // namespace tilewright::support
