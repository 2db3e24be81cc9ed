#include "tuner/workers/messages.hpp"

namespace tilewright::tuner {

void to_json(Message& json, const Request& request) {
  json = {{"action", request.action},         {"template", request.tmpl->name},
          {"dtype", request.dtype},           {"precision", request.precision},
          {"candidates", request.candidates}, {"shapes", request.shapes},
          {"to_beat", request.to_beat}};
  if (!request.pattern.empty()) json["pattern"] = request.pattern;
  if (!request.formula.empty()) json["formula"] = request.formula;
  for (const auto& step : request.steps)
    json["steps"].push_back({{"graph", step->graph}, {"bytes", step->bytes}});
  if (request.action != Action::check) return;
  json["operations"] = request.operations;
  json["reduced_shape"] =
      std::vector<int64_t>(request.reduced_shape.begin(), request.reduced_shape.end());
  json["reduced_axis"] = request.reduced_axis;
}

Request read_request(const Message& json, const Registry& templates) {
  Request request{json.at("action").get<Action>(),
                  &templates.at(json.at("template").get<std::string>())};
  json.at("dtype").get_to(request.dtype);
  json.at("precision").get_to(request.precision);
  json.at("candidates").get_to(request.candidates);
  request.shapes = read_shapes(json.at("shapes"), *request.tmpl);
  json.at("to_beat").get_to(request.to_beat);
  request.pattern = json.value("pattern", "");
  request.formula = json.value("formula", "");
  for (const Message& step : json.value("steps", Message::array())) {
    const Sizes& sizes = request.shapes.at(request.steps.size());
    request.steps.push_back(std::make_shared<const RecordedStep>(RecordedStep{
        step.at("graph"), request.tmpl->problem(sizes, request.dtype, request.precision),
        step.at("bytes")}));
  }
  if (request.action != Action::check) return request;
  json.at("operations").get_to(request.operations);
  for (const Message& extent : json.at("reduced_shape"))
    request.reduced_shape.push_back(extent.get<int64_t>());
  json.at("reduced_axis").get_to(request.reduced_axis);
  return request;
}

std::vector<Sizes> read_shapes(const Message& json, const Template& tmpl) {
  std::vector<Sizes> shapes;
  for (const Message& shape : json) {
    Sizes& sizes = shapes.emplace_back();
    for (const kernels::SizeInfo& size : tmpl.sizes)
      sizes.set(size.name, shape.at(size.name).get<int64_t>());
  }
  return shapes;
}

void to_json(Message& json, const Reply& reply) {
  json = {{"failure", reply.failure}, {"fault", reply.fault}, {"microseconds", reply.microseconds}};
  if (reply.was_disturbed) json["was_disturbed"] = true;
  if (reply.lacks_timer) json["lacks_timer"] = true;
}

void from_json(const Message& json, Reply& reply) {
  json.at("failure").get_to(reply.failure);
  json.at("fault").get_to(reply.fault);
  json.at("microseconds").get_to(reply.microseconds);
  reply.was_disturbed = json.value("was_disturbed", false);
  reply.lacks_timer = json.value("lacks_timer", false);
}

}  // namespace tilewright::tuner
