#include "bench/harness/json_report.hpp"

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

Json describe(const Contender& library) {
  return {{"name", library.name}, {"details", library.details}};
}

Json describe(const Comparison& row) {
  Json json{{"problem", to_string(row.problem)},
            {"routine", name_of(row.problem.routine)},
            {"group", name_of(row.problem.group)},
            {"copies", row.copies}};
  for (const Timing& timing : row.timings) {
    json["microseconds"][timing.library] = timing.microseconds;
    json["host_microseconds"][timing.library] = timing.host;
    json["latency_microseconds"][timing.library] = timing.latency;
    json["includes_host"][timing.library] = timing.includes_host;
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

Json describe(const ChoiceResult& row) {
  return {{"chosen", describe(row.chosen)},
          {"best", describe(row.best)},
          {"chosen_microseconds", row.chosen_microseconds},
          {"best_microseconds", row.best_microseconds},
          {"ratio", row.ratio()},
          {"finalists", row.finalists}};
}

Json describe(const TimedPair& row) {
  return {{"name", row.name},
          {"microseconds", row.microseconds},
          {"baseline_microseconds", row.baseline_microseconds},
          {"ratio", row.ratio()}};
}

Json describe(const Epilogue& row) {
  Json json{{"name", to_string(row.product)},
            {"activation", row.activation == Activation::relu ? "relu" : "gelu"},
            {"microseconds", row.microseconds},
            {"baseline_microseconds", row.bare_microseconds},
            {"ratio", row.ratio()},
            {"launches", row.launches},
            {"baseline_launches", row.bare_launches},
            {"steps", describe(row.steps)}};
  if (row.peer_microseconds) json["cublaslt_microseconds"] = *row.peer_microseconds;
  return json;
}

Json describe(const Accuracy& row) {
  return {{"data", row.data},
          {"library", row.library},
          {"error", row.error},
          {"worst", row.worst},
          {"not_finite", row.not_finite}};
}

Json describe(const NonFinite& row) {
  Json json{{"library", row.library}, {"as_ieee", row.as_ieee}};
  for (const auto& [name, kind] : row.outcomes) json["outcomes"][name] = kind;
  return json;
}

Json describe(const ScanResult& row) {
  Json json{{"dtype", name_of(row.dtype)},
            {"elements", row.elements},
            {"extra_memory", row.extra_memory}};
  json["microseconds"]["tilewright"] = row.microseconds;
  if (row.peer) json["microseconds"][row.peer->library] = row.peer->microseconds;
  return json;
}

Json describe(const Figure& figure) {
  Json json{{"name", figure.name}, {"value", figure.value}};
  if (figure.mode) json["mode"] = to_string(*figure.mode);
  return json;
}

template <class Row>
Json describe(const std::vector<Row>& rows) {
  Json json = Json::array();
  for (const Row& row : rows) json.push_back(describe(row));
  return json;
}

/// One list of every mode's rows, each of which names its mode.
template <class Row>
Json describe(const Results& results, std::vector<Row> ModeResults::*rows) {
  Json json = Json::array();
  for (const ModeResults& each : results.modes) {
    for (const Row& row : each.*rows) {
      json.push_back({{"mode", to_string(each.mode)}});
      json.back().update(describe(row));
    }
  }
  return json;
}

}  // namespace

std::string json_report(const Results& results, const std::vector<Figure>& summary) {
  const Mode first = results.modes.empty() ? Mode{} : results.modes[0].mode;
  const Json json{{"device", results.device},
                  {"platform", results.platform},
                  {"suite", results.suite},
                  {"method", results.method},
                  {"dtype", name_of(first.dtype)},
                  {"libraries", describe(results, &ModeResults::libraries)},
                  {"comparisons", describe(results, &ModeResults::comparisons)},
                  {"clblast", describe(results, &ModeResults::drop_in)},
                  {"epilogue", describe(results, &ModeResults::epilogues)},
                  {"bandwidth", describe(results, &ModeResults::bandwidths)},
                  {"latency", describe(results, &ModeResults::latencies)},
                  {"choice", describe(results, &ModeResults::choices)},
                  {"accuracy", describe(results, &ModeResults::accuracies)},
                  {"non_finite", describe(results, &ModeResults::non_finite)},
                  {"scan", describe(results.scans)},
                  {"functors", describe(results.functors)},
                  {"summary", describe(summary)},
                  {"failures", results.failures}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace bench
