// The autotuning community's format for results: one result for each candidate on each shape.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include "profile/writer.hpp"
#include "tuner/report/report.hpp"
#include "tuner/workers/messages.hpp"

namespace tilewright::tuner {
namespace {

using profile::Json;

Json configuration(const Task& task, const Candidate& candidate, const Sizes& sizes) {
  Json json{{"template", task.tmpl->name},
            {"dtype", name_of(task.dtype)},
            {"precision", name_of(task.precision)}};
  json.update(profile::steps_to_json(task.empty_entry()));
  for (const auto& [name, value] : sizes) json[name] = value;
  json["variant"] = candidate.variant;
  for (const auto& [name, value] : candidate.parameters) json[name] = value;
  return json;
}

/// The `at`th time of a measurement, or its failure.
Json to_result(const Measurement& measurement, size_t at) {
  const Request& request = measurement.request;
  const Reply& reply = measurement.reply;
  const size_t count = request.candidates.size();
  const bool failed = !reply.failure.empty();
  const Json runtimes = failed ? Json::array() : Json::array({reply.microseconds[at] / 1e3});
  return {
      {"timestamp", fmt::format("{:%Y-%m-%d %H:%M:%S}+00:00", fmt::gmtime(measurement.unix_time))},
      {"configuration",
       configuration(request.task(), request.candidates[at % count], request.shapes[at / count])},
      // One build serves all the shapes.
      {"times",
       {{"compilation_time", at == 0 ? 1e3 * measurement.compile_seconds : 0},
        {"runtimes", runtimes}}},
      {"invalidity", failed ? Message(reply.fault).get<std::string>() : "correct"},
      {"correctness", failed ? 0 : 1},
      {"measurements",
       Json::array({failed ? Json{{"name", "failure"}, {"value", reply.failure}, {"unit", ""}}
                           : Json{{"name", "time"}, {"value", runtimes[0]}, {"unit", "ms"}}})},
      {"objectives", Json::array({"time"})}};
}

}  // namespace

std::string t4_results(const DeviceInfo& device, const Journal& journal) {
  const auto dump = [](const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  // As text at once, since a long tuning has millions.
  std::string results;
  for (const auto& [name, history] : journal.histories()) {
    for (const Measurement& each : history.measurements) {
      const bool blames_one = !each.reply.failure.empty() && each.request.candidates.size() == 1;
      for (size_t at = 0; at < (blames_one ? 1 : each.reply.microseconds.size()); ++at)
        results += fmt::format("{}\n{}", results.empty() ? "" : ",", dump(to_result(each, at)));
    }
  }
  const Json metadata{
      {"timeunit", "milliseconds"}, {"device", device.name}, {"driver", device.driver}};
  return fmt::format("{{\"schema_version\": \"1.0.0\",\n\"metadata\": {},\n\"results\": [{}\n]}}\n",
                     dump(metadata), results);
}

}  // namespace tilewright::tuner
