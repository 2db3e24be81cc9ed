#include "bench/json_report.hpp"

#include <nlohmann/json.hpp>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

template <class Row>
Json describe(const std::vector<Row>& rows);

Json describe(const tilewright::Candidate& candidate) {
  return {{"variant", candidate.variant}, {"parameters", candidate.parameters}};
}

Json describe(const tilewright::StepInfo& step) {
  return {{"template", step.template_name},
          {"sizes", step.sizes},
          {"candidate", describe(step.candidate)},
          {"origin", step.origin},
          {"launches", step.launches},
          {"workspace_bytes", step.workspace_bytes}};
}

Json describe(const Library& library) {
  return {{"name", library.name}, {"details", library.details}};
}

Json describe(const Comparison& row) {
  Json json{{"problem", to_string(row.problem)}, {"routine", name_of(row.problem.routine)}};
  for (const Timing& timing : row.timings) {
    json["microseconds"][timing.library] = timing.microseconds;
    json["error"][timing.library] = timing.error;
  }
  json["steps"] = describe(row.steps);
  return json;
}

Json describe(const Bandwidth& row) {
  return {{"problem", to_string(row.problem)},
          {"microseconds", row.microseconds},
          {"gigabytes_per_second", row.gigabytes_per_second},
          {"copy_gigabytes_per_second", row.copy_gigabytes_per_second},
          {"share", row.share()}};
}

Json describe(const Latency& row) {
  return {{"call", row.call},
          {"microseconds", row.microseconds},
          {"bare_microseconds", row.bare_microseconds},
          {"overhead", row.overhead}};
}

Json describe(const Choice& row) {
  return {{"chosen", describe(row.chosen)},
          {"best", describe(row.best)},
          {"chosen_microseconds", row.chosen_microseconds},
          {"best_microseconds", row.best_microseconds},
          {"ratio", row.ratio()},
          {"finalists", row.finalists}};
}

Json describe(const Figure& figure) {
  Json json{{"name", figure.name}, {"value", figure.value}};
  if (figure.target) {
    json[figure.lower_is_better ? "at_most" : "at_least"] = *figure.target;
    json["met"] = figure.met();
  }
  return json;
}

template <class Row>
Json describe(const std::vector<Row>& rows) {
  Json json = Json::array();
  for (const Row& row : rows) json.push_back(describe(row));
  return json;
}

}  // namespace

std::string json_report(const Results& results, const std::vector<Figure>& summary) {
  const Json json{{"device", results.device},
                  {"platform", results.platform},
                  {"suite", results.suite},
                  {"dtype", tilewright::name_of(results.dtype)},
                  {"libraries", describe(results.libraries)},
                  {"comparisons", describe(results.comparisons)},
                  {"bandwidth", describe(results.bandwidths)},
                  {"latency", describe(results.latencies)},
                  {"choice", describe(results.choices)},
                  {"summary", describe(summary)},
                  {"failures", results.failures}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace bench
