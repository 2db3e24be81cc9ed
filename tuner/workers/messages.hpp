// Requests and replies as JSON: for workers, other ranks and the journal.
#pragma once

#include <nlohmann/json.hpp>

#include "tuner/measure/request.hpp"

namespace tilewright {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, variant, parameters)

namespace core {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sizes, m, n, k, batch)
}

namespace tuner {

NLOHMANN_JSON_SERIALIZE_ENUM(Action, {{Action::build, "build"},
                                      {Action::screen, "screen"},
                                      {Action::compare, "compare"},
                                      {Action::quick_compare, "quick_compare"},
                                      {Action::verify, "verify"},
                                      {Action::check, "check"}})
NLOHMANN_JSON_SERIALIZE_ENUM(FailureKind, {{FailureKind::runtime, "runtime"},
                                           {FailureKind::compile, "compile"},
                                           {FailureKind::correctness, "correctness"},
                                           {FailureKind::timeout, "timeout"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, action, template_name, dtype, precision, candidates,
                                   shapes, to_beat)

inline void to_json(nlohmann::json& json, const Reply& reply) {
  json = {{"failure", reply.failure}, {"fault", reply.fault}, {"microseconds", reply.microseconds}};
  if (reply.was_disturbed) json["was_disturbed"] = true;
  if (reply.lacks_timer) json["lacks_timer"] = true;
}

inline void from_json(const nlohmann::json& json, Reply& reply) {
  json.at("failure").get_to(reply.failure);
  json.at("fault").get_to(reply.fault);
  json.at("microseconds").get_to(reply.microseconds);
  reply.was_disturbed = json.value("was_disturbed", false);
  reply.lacks_timer = json.value("lacks_timer", false);
}

using Message = nlohmann::json;

/// On one line. A compiler's messages need not be valid UTF-8.
inline std::string to_line(const Message& message) {
  return message.dump(-1, ' ', false, Message::error_handler_t::replace);
}

}  // namespace tuner
}  // namespace tilewright
