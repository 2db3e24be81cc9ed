// The JSON reader, as profiles use it: its errors are ProfileError.
#pragma once

#include <tilewright/error.hpp>

#include "support/json.hpp"

namespace tilewright::profile {

using support::format_json;
using support::Json;
using Place = support::Place<ProfileError>;

constexpr size_t max_file_bytes = support::max_json_bytes;

inline Json parse_json(std::string_view text, const std::string& source) {
  return support::parse_json<ProfileError>(text, source);
}

}  // namespace tilewright::profile
