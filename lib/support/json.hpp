// JSON as people save it, with errors that say where.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "support/arithmetic.hpp"

namespace tilewright::support {

using Json = nlohmann::ordered_json;

constexpr size_t max_json_bytes = 16 << 20;
constexpr int max_nesting = 32;

/// Accepts UTF-8 and UTF-16, with or without a byte order mark, and comments.
/// Throws a `Failure`, which is ValueError or ProfileError, that starts with `source`.
template <class Failure>
Json parse_json(std::string_view text, const std::string& source);

/// Indents down to `depth` levels, and keeps each value below on one line, which diffs well.
std::string format_json(const Json& value, int depth);

/// A value, and the way to it. Whatever is not as asked throws a `Failure` that gives the place.
template <class Failure>
class Place {
 public:
  Place(const Json& value, const std::string& source, std::string path = "")
      : value_(&value), source_(&source), path_(std::move(path)) {}

  bool has(const std::string& key) const;
  Place operator[](const std::string& key) const;
  std::vector<std::string> keys() const;
  std::vector<Place> items(size_t most) const;

  bool is_null() const { return value_->is_null(); }
  bool is_text() const { return value_->is_string(); }
  bool is_object() const { return value_->is_object(); }
  bool boolean() const;
  std::string text() const;
  double number() const;
  /// `16.0` counts as 16.
  int64_t integer(int64_t lowest, int64_t highest) const;

  /// Refuses an object that has any other key.
  void allow_only(std::initializer_list<std::string_view> known) const;

  /// The source and the way, as errors start with them.
  std::string where() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[noreturn]] void fail_expecting(std::string_view what) const;

  const Json* value_;
  const std::string* source_;
  std::string path_;
};

}  // namespace tilewright::support
