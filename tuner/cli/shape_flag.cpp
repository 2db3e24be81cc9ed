#include "tuner/cli/shape_flag.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "profile/reader.hpp"
#include "support/text.hpp"
#include "tuner/cli/options.hpp"
#include "tuner/run/progress.hpp"

namespace tilewright::tuner {
namespace {

bool names_its_sizes(const std::string& text) { return text.find('=') != std::string::npos; }

int64_t parse_size(const std::string& part, const std::string& text) {
  const auto value = support::parse_integer(part);
  if (value && *value > 0) return *value;
  throw UsageError(fmt::format("--shape takes positive sizes such as 1024x64x512, not '{}'", text));
}

std::optional<Sizes> parse_in_order(const std::string& text, const Template& tmpl) {
  const Texts parts = support::split(support::lower_case(text), 'x');
  const Texts names = positional_sizes(tmpl, parts.size());
  Sizes sizes;
  for (size_t at = 0; at < parts.size(); ++at) {
    const int64_t value = parse_size(parts[at], text);
    if (at < names.size()) sizes.set(names[at], value);
  }
  return parts.size() == names.size() ? std::optional(sizes) : std::nullopt;
}

std::optional<Sizes> parse_by_name(const std::string& text, const Template& tmpl) {
  Sizes sizes;
  for (const std::string& part : support::split(text, ',')) {
    const Texts sides = support::split(part, '=');
    if (sides.size() != 2 || sizes.value_or(sides[0], 0) != 0)
      throw UsageError(
          fmt::format("--shape takes each size once, as in A=64,B=32, not '{}'", text));
    sizes.set(sides[0], parse_size(sides[1], text));
  }
  const auto is_known = [&](const core::Size& size) {
    return contains(tmpl.size_names(), size.name);
  };
  const auto is_given = [&](const std::string& name) { return sizes.value_or(name, 0) != 0; };
  if (std::ranges::all_of(sizes, is_known) && std::ranges::all_of(required_sizes(tmpl), is_given))
    return sizes;
  return std::nullopt;
}

/// NumPy writes one shape with commas, but here they part several.
void say_if_commas_make_vectors(const Texts& parts) {
  const auto is_length = [](const std::string& part) {
    return support::parse_integer(part).has_value();
  };
  if (parts.size() < 2 || parts.size() > 4 || !std::ranges::all_of(parts, is_length)) return;
  say(fmt::format("--shape {} names {} vectors. For one shape of these sizes, write {}.",
                  fmt::join(parts, ","), parts.size(), fmt::join(parts, "x")));
}

}  // namespace

Texts split_shapes(const Texts& values) {
  Texts shapes;
  for (const std::string& value : values) {
    const Texts parts = names_its_sizes(value) ? Texts{value} : support::split(value, ',');
    say_if_commas_make_vectors(parts);
    shapes.insert(shapes.end(), parts.begin(), parts.end());
  }
  return shapes;
}

std::optional<Sizes> parse_shape(const std::string& text, const Template& tmpl) {
  const auto given = names_its_sizes(text) ? parse_by_name(text, tmpl) : parse_in_order(text, tmpl);
  if (!given) return std::nullopt;
  Sizes sizes = tmpl.all_sizes(*given);
  if (sizes.volume() > profile::max_size)
    throw UsageError(fmt::format("shape {} is too large", text));
  if (const kernels::SizeInfo* const size = find_too_small(tmpl, sizes)) {
    throw UsageError(fmt::format("{} does not run shape {}: with {} = {}, another template does",
                                 tmpl.name, text, size->name, sizes[size->name]));
  }
  return sizes;
}

}  // namespace tilewright::tuner
