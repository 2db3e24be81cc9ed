/// Loads a peer at run time.
#pragma once

#include <filesystem>
#include <string>

namespace bench {

/// Never unloaded, since the peers keep threads and exit handlers.
class SharedObject {
 public:
  /// Looks on the system's search path and beside the program, and then in `folder`. Throws if all
  /// fail.
  explicit SharedObject(const std::string& file, const std::filesystem::path& folder = {});

  /// Throws if there is no such symbol.
  void* find(const char* symbol) const;

 private:
  void* handle_;
};

}  // namespace bench

/// The function of that name in a SharedObject, with the type that its header declares. It takes
/// two steps so that a header's own renaming, as of `cublasSgemm` to `cublasSgemm_v2`, comes first.
#define LOAD_FUNCTION(object, name) LOAD_RENAMED_FUNCTION(object, name)
#define LOAD_RENAMED_FUNCTION(object, name) \
  reinterpret_cast<decltype(&(name))>((object).find(#name))
/// The same for an overloaded name. It compiles only if the header declares it with that type.
#define LOAD_OVERLOAD(object, name, Pointer) \
  reinterpret_cast<decltype(static_cast<Pointer>(name))>((object).find(#name))
