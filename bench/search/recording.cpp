#include "bench/search/recording.hpp"

#include <cmath>

#include <fmt/format.h>

#include "bench/search/kernel_tuner_cache.hpp"
#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "support/files.hpp"

namespace bench {
namespace {

using tw::profile::Json;
using tw::profile::max_size;
using tw::profile::Place;

constexpr size_t max_recording_bytes = 1 << 30;

Json to_json(const std::vector<Axis>& axes) {
  Json json = Json::object();
  for (const Axis& axis : axes) json[axis.name] = axis.values;
  return json;
}

/// A size of 1 is left out.
Json to_json(const tw::core::Sizes& sizes) {
  Json json = Json::object();
  for (const auto& [name, value] : sizes) {
    if (value > 1) json[name] = value;
  }
  return json;
}

/// A letter for each launch, then the times of a, b, c, ... in whole tens of nanoseconds.
Json to_json(const Timings& timings) {
  std::string letters;
  for (const size_t launch : timings.launches) letters += static_cast<char>('a' + launch);
  Json json = Json::array({letters});
  for (const double time : timings.microseconds) json.push_back(std::llround(100 * time));
  return json;
}

Values read_values(const Place& place) {
  Values values;
  for (const Place& value : place.items(max_launches)) values.push_back(value.integer(0, max_size));
  if (values.empty()) place.fail("the list is empty");
  return values;
}

std::vector<Axis> read_axes(const Place& place) {
  std::vector<Axis> axes;
  for (const std::string& name : place.keys()) axes.push_back({name, read_values(place[name])});
  return axes;
}

Timings read_timings(const Place& place, size_t launches) {
  const std::vector<Place> items = place.items(max_launches + 1);
  if (items.empty() || items[0].text().size() != launches)
    place.fail(fmt::format("expected {} letters, then times", launches));
  Timings timings;
  for (const Place& time : std::span(items).subspan(1))
    timings.microseconds.push_back(static_cast<double>(time.integer(1, max_size)) / 100);
  for (const char letter : items[0].text()) {
    timings.launches.push_back(letter - 'a');
    if (timings.launches.back() >= timings.microseconds.size()) place.fail("a letter has no time");
  }
  return timings;
}

void read_shape(const Place& place, Recording& recording) {
  tw::core::Sizes& sizes = recording.shapes.emplace_back();
  for (const std::string& name : place["sizes"].keys())
    sizes.set(name, place["sizes"][name].integer(1, max_size));
  recording.untuned.emplace_back();
  for (const Place& choice : place["untuned"].items(tw::profile::max_candidates)) {
    tw::Parameters& parameters = recording.untuned.back().emplace_back();
    for (const auto* axes : {&recording.compiled, &recording.launched}) {
      for (const Axis& axis : *axes) parameters[axis.name] = choice[axis.name].integer(0, max_size);
    }
  }
}

}  // namespace

std::vector<Values> combinations(const std::vector<Axis>& axes) {
  std::vector<Values> all(1);
  for (const Axis& axis : axes) {
    std::vector<Values> longer;
    for (const Values& start : all) {
      for (const int64_t value : axis.values) longer.emplace_back(start).push_back(value);
    }
    all = std::move(longer);
  }
  return all;
}

tw::Parameters named(const std::vector<Axis>& axes, const Values& values) {
  tw::Parameters parameters;
  for (size_t at = 0; at < axes.size(); ++at) parameters[axes[at].name] = values[at];
  return parameters;
}

Values values_in(const std::vector<Axis>& axes, const tw::Parameters& parameters) {
  Values values;
  for (const Axis& axis : axes) values.push_back(parameters.at(axis.name));
  return values;
}

void write_recording(const Recording& recording, const std::string& file) {
  Json head{{"device", recording.device},
            {"subject", recording.subject},
            {"compiled", to_json(recording.compiled)},
            {"launched", to_json(recording.launched)}};
  for (size_t shape = 0; shape < recording.shapes.size(); ++shape) {
    head["shapes"].push_back(
        {{"sizes", to_json(recording.shapes[shape])}, {"untuned", recording.untuned[shape]}});
  }
  std::vector<std::string> rows;
  for (const auto& [values, shapes] : recording.programs) {
    Json row = Json::array({values});
    for (const Timings& timings : shapes) row.push_back(to_json(timings));
    rows.push_back(row.dump());
  }
  tw::support::replace_file(file,
                            fmt::format("{{\"space\": {},\n\"programs\": [\n{}\n]}}\n", head.dump(),
                                        fmt::join(rows, ",\n")),
                            true);
}

Recording read_recording(const std::string& file) {
  std::string text = tw::support::read_file(file, max_recording_bytes);
  if (text.starts_with("\x1f\x8b")) throw tw::Error(file + " is compressed; gunzip it first");
  if (is_kernel_tuner_cache(text)) return parse_kernel_tuner_cache(std::move(text), file);
  const Json json = tw::profile::parse_json(text, file);
  const Place top(json, file);
  const Place space = top["space"];
  Recording recording;
  recording.device = space["device"].text();
  recording.subject = space["subject"].text();
  recording.compiled = read_axes(space["compiled"]);
  recording.launched = read_axes(space["launched"]);
  size_t launches = 1;
  for (const Axis& axis : recording.launched) {
    if ((launches *= axis.values.size()) > max_launches) space["launched"].fail("too many values");
  }
  for (const Place& shape : space["shapes"].items(64)) read_shape(shape, recording);
  for (const Place& program : top["programs"].items(1 << 16)) {
    const std::vector<Place> row = program.items(recording.shapes.size() + 1);
    if ((row.size() != 1 && row.size() != recording.shapes.size() + 1) ||
        read_values(row[0]).size() != recording.compiled.size())
      program.fail("expected the compiled values, then each shape's timings");
    std::vector<Timings>& shapes = recording.programs[read_values(row[0])];
    for (const Place& timings : std::span(row).subspan(1))
      shapes.push_back(read_timings(timings, launches));
  }
  return recording;
}

}  // namespace bench
