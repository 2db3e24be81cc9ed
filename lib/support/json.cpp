#include "support/json.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "support/terminal.hpp"
#include "support/text.hpp"

namespace tilewright::support {
namespace {

constexpr size_t max_keys = 256;
constexpr size_t max_text_bytes = 1024;

std::string path_to(const std::string& object, const std::string& key) {
  return object.empty() ? key : fmt::format("{}.{}", object, key);
}

std::string path_to(const std::string& list, size_t index) {
  return fmt::format("{}[{}]", list, index);
}

std::string fault_at(const std::string& path, std::string_view cause) {
  return printable(fmt::format("at {}: {}", path.empty() ? "the top" : path, cause));
}

/// A pass that builds nothing, and stops where a file is too deep or too wide to build quickly.
class LimitCheck : public Json::json_sax_t {
 public:
  std::string fault;

  bool null() override { return pass(); }
  bool boolean(bool) override { return pass(); }
  bool number_integer(number_integer_t) override { return pass(); }
  bool number_unsigned(number_unsigned_t) override { return pass(); }
  bool number_float(number_float_t, const string_t&) override { return pass(); }
  bool binary(binary_t&) override { return pass(); }
  bool string(string_t& text) override { return is_short(text, levels_.size()) && pass(); }
  bool start_object(size_t) override { return open(); }
  bool start_array(size_t) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(string_t& name) override {
    const size_t depth = levels_.size() - 1;
    std::vector<std::string>& keys = levels_.back().keys;
    if (std::find(keys.begin(), keys.end(), name) != keys.end())
      return refuse(depth, fmt::format("the key \"{}\" stands twice", name));
    keys.push_back(name);
    return is_short(name, depth) &&
           (keys.size() <= max_keys ||
            refuse(depth, fmt::format("the object has more than {} keys", max_keys)));
  }
  bool parse_error(size_t, const std::string&, const Json::exception& error) override {
    const std::string_view message = error.what();
    fault = printable(message.substr(message.find("] ") + 2, 300));
    return false;
  }

 private:
  /// An open object, with its keys so far, or an open list.
  struct Level {
    std::vector<std::string> keys;
    size_t passed = 0;
  };

  bool pass() {
    if (!levels_.empty()) ++levels_.back().passed;
    return true;
  }
  bool open() {
    levels_.emplace_back();
    return levels_.size() <= max_nesting ||
           refuse(levels_.size() - 1,
                  fmt::format("values are nested more than {} deep", max_nesting));
  }
  bool close() {
    levels_.pop_back();
    return pass();
  }
  bool is_short(const std::string& text, size_t depth) {
    return text.size() <= max_text_bytes ||
           refuse(depth, fmt::format("a string is longer than {} bytes", max_text_bytes));
  }
  /// Blames the value that is being read `depth` levels down.
  bool refuse(size_t depth, std::string_view cause) {
    std::string path;
    for (const Level& level : std::span(levels_).first(depth))
      path = level.keys.empty() ? path_to(path, level.passed) : path_to(path, level.keys.back());
    fault = fault_at(path, cause);
    return false;
  }

  std::vector<Level> levels_;
};

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool holds_objects(const Json& value) {
  return std::any_of(value.begin(), value.end(), [](const Json& each) {
    return each.is_object() || (each.is_array() && holds_objects(each));
  });
}

std::string format_at(const Json& value, int depth, size_t indent) {
  if (!value.is_structured() || value.empty()) return dump(value);
  const bool flat = depth <= 0 || (indent > 0 && !holds_objects(value));
  std::vector<std::string> parts;
  for (const auto& [key, each] : value.items()) {
    parts.push_back((value.is_object() ? dump(key) + ": " : "") +
                    format_at(each, flat ? 0 : depth - 1, indent + 2));
  }
  const std::string inner = flat ? "" : fmt::format("\n{:{}}", "", indent + 2);
  const std::string outer = flat ? "" : fmt::format("\n{:{}}", "", indent);
  const char* const brackets = value.is_object() ? "{}" : "[]";
  return fmt::format("{}{}{}{}{}", brackets[0], inner, fmt::join(parts, flat ? ", " : "," + inner),
                     outer, brackets[1]);
}

}  // namespace

template <class Failure>
Json parse_json(std::string_view text, const std::string& source) {
  if (text.size() > max_json_bytes) {
    throw Failure(fmt::format("{}: larger than the limit of {} MiB", source, max_json_bytes >> 20));
  }
  const std::string utf8 = to_utf8(text);
  LimitCheck check;
  if (!Json::sax_parse(utf8, &check, Json::input_format_t::json, true, true)) {
    throw Failure(fmt::format("{}: {}", source, check.fault));
  }
  return Json::parse(utf8, nullptr, true, true);
}

std::string format_json(const Json& value, int depth) { return format_at(value, depth, 0) + "\n"; }

template <class Failure>
std::string Place<Failure>::where() const {
  return fmt::format("{}: at {}", *source_, path_.empty() ? "the top" : printable(path_));
}

template <class Failure>
void Place<Failure>::allow_only(std::initializer_list<std::string_view> known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) == known.end())
      fail(fmt::format("the key \"{}\" is unknown; there are {}", key, fmt::join(known, ", ")));
  }
}

template <class Failure>
void Place<Failure>::fail(std::string_view cause) const {
  throw Failure(fmt::format("{}: {}", *source_, fault_at(path_, cause)));
}

template <class Failure>
void Place<Failure>::fail_expecting(std::string_view what) const {
  const std::string found =
      value_->is_structured() ? fmt::format("an {}", value_->type_name()) : dump(*value_);
  fail(fmt::format("expected {}, not {}", what, found));
}

template <class Failure>
bool Place<Failure>::has(const std::string& key) const {
  if (!value_->is_object()) fail_expecting("an object");
  return value_->contains(key);
}

template <class Failure>
Place<Failure> Place<Failure>::operator[](const std::string& key) const {
  if (!has(key)) fail(fmt::format("\"{}\" is missing", key));
  return {value_->at(key), *source_, path_to(path_, key)};
}

template <class Failure>
std::vector<std::string> Place<Failure>::keys() const {
  if (!value_->is_object()) fail_expecting("an object");
  std::vector<std::string> names;
  for (const auto& item : value_->items()) names.push_back(item.key());
  return names;
}

template <class Failure>
std::vector<Place<Failure>> Place<Failure>::items(size_t most) const {
  if (!value_->is_array()) fail_expecting("a list");
  if (value_->size() > most)
    fail(fmt::format("the list has {} items; the limit is {}", value_->size(), most));
  std::vector<Place> places;
  for (const Json& item : *value_)
    places.emplace_back(item, *source_, path_to(path_, places.size()));
  return places;
}

template <class Failure>
bool Place<Failure>::boolean() const {
  if (!value_->is_boolean()) fail_expecting("true or false");
  return value_->get<bool>();
}

template <class Failure>
std::string Place<Failure>::text() const {
  if (!value_->is_string()) fail_expecting("a string");
  return value_->get<std::string>();
}

template <class Failure>
double Place<Failure>::number() const {
  if (!value_->is_number()) fail_expecting("a number");
  return value_->get<double>();
}

template <class Failure>
int64_t Place<Failure>::integer(int64_t lowest, int64_t highest) const {
  const double value = value_->is_number() ? value_->get<double>() : NAN;
  if (value == std::floor(value) && value >= static_cast<double>(lowest) &&
      value <= static_cast<double>(highest)) {
    return static_cast<int64_t>(value);
  }
  fail_expecting(fmt::format("a whole number from {} to {}", lowest, highest));
}

template Json parse_json<ValueError>(std::string_view, const std::string&);
template Json parse_json<ProfileError>(std::string_view, const std::string&);
template class Place<ValueError>;
template class Place<ProfileError>;

}  // namespace tilewright::support
