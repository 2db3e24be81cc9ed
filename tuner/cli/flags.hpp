// The flags that `tune` has, and which of them a command line gives.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"
#include "tuner/cli/options.hpp"

namespace tilewright::tuner {

/// The templates that are flags too: all whose names no other flag has.
std::vector<const Template*> flag_templates(const Registry& templates);

/// A line or two for each flag.
std::string describe_flags();

/// Flags go by their long names, without dashes. The arguments that are no flags go by "words".
/// Every function throws UsageError for what the user has got wrong.
class Flags {
 public:
  Flags(const Texts& arguments, const Registry& templates);

  bool has(std::string_view name) const { return given_.contains(name); }
  std::string text(const char* name) const { return has(name) ? given_.at(name).front() : ""; }
  Texts repeated(const char* name) const { return has(name) ? given_.at(name) : Texts{}; }
  /// All the values of a flag that may be repeated, and may hold commas.
  Texts list(const char* name) const;
  std::optional<int64_t> integer(const char* name, int64_t lowest, int64_t highest) const;
  /// Whether the flag is `other` rather than `usual`.
  bool chooses(const char* name, std::string_view usual, std::string_view other) const;

 private:
  std::map<std::string, Texts, std::less<>> given_;
};

}  // namespace tilewright::tuner
