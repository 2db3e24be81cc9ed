#include "bench/search/kernel_tuner_cache.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <tilewright/error.hpp>

namespace bench {
namespace {

/// The profiles' reader is for small objects, and a cache has a key for each configuration.
using Json = nlohmann::json;

/// Earlier versions mark a failure with a time of 1e20, and later ones with a word.
constexpr double max_milliseconds = 1e19;

/// A parameter's values, which may be of any type.
struct Choices {
  std::string name;
  std::vector<Json> values;

  /// Unless all are integers, each stands for its place in the list.
  int64_t number_of(const Json& value) const {
    const size_t place = tw::tuner::position_in(values, value);
    if (place == values.size())
      throw tw::Error(fmt::format("{} is not among the values of {}", value.dump(), name));
    return std::ranges::all_of(values, &Json::is_number_integer) ? value.get<int64_t>()
                                                                 : static_cast<int64_t>(place);
  }

  Axis axis() const {
    Axis made{name, {}};
    for (const Json& value : values) made.values.push_back(number_of(value));
    std::ranges::sort(made.values);
    return made;
  }
};

/// No timings if it failed.
std::vector<Timings> timings_of(const Json& result) {
  const Json time = result.value("time", Json());
  if (!time.is_number() || time <= 0 || time >= max_milliseconds) return {};
  return {{{0}, {1000 * time.get<double>()}}};
}

Recording recording_of(const Json& json) {
  Recording recording;
  recording.device = json.at("device_name");
  recording.subject = json.at("kernel_name");
  std::vector<Choices> parameters;
  for (const std::string name : json.at("tune_params_keys")) {
    parameters.push_back({name, json.at("tune_params").at(name)});
    recording.compiled.push_back(parameters.back().axis());
  }
  for (const Json& result : json.at("cache")) {
    Values values;
    for (const Choices& each : parameters) values.push_back(each.number_of(result.at(each.name)));
    recording.programs[values] = timings_of(result);
  }
  const auto works = [](const auto& program) { return !program.second.empty(); };
  const auto first = std::ranges::find_if(recording.programs, works);
  if (first == recording.programs.end()) throw tw::Error("no configuration has a time");
  recording.shapes.emplace_back();
  recording.untuned = {{named(recording.compiled, first->first)}};
  return recording;
}

}  // namespace

bool is_kernel_tuner_cache(std::string_view text) {
  return text.find("\"tune_params_keys\"") != std::string_view::npos;
}

Recording parse_kernel_tuner_cache(std::string text, const std::string& file) try {
  // A tuning that was stopped leaves the file open after its last configuration.
  text.resize(text.find_last_not_of(" \r\n") + 1);
  if (text.ends_with(',')) text.replace(text.size() - 1, 1, "}}");
  return recording_of(Json::parse(text));
} catch (const std::exception& error) {
  throw tw::Error(fmt::format("{}: {}", file, error.what()));
}

}  // namespace bench
