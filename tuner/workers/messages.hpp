// Requests and replies as JSON: for workers, other ranks and the journal.
#pragma once

#include <nlohmann/json.hpp>

#include "kernel/declaration.hpp"
#include "tuner/measure/request.hpp"

namespace tilewright {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, variant, parameters)

namespace core {

inline void to_json(nlohmann::json& json, const Sizes& sizes) {
  json = nlohmann::json::object();
  for (const auto& [name, value] : sizes) json[name] = value;
}

}  // namespace core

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

using Message = nlohmann::json;

void to_json(Message& json, const Request& request);
void to_json(Message& json, const Reply& reply);
void from_json(const Message& json, Reply& reply);

/// These throw if a part or a size is missing, or if the template is unknown.
Request read_request(const Message& json, const Registry& templates);
std::vector<Sizes> read_shapes(const Message& json, const Template& tmpl);

/// On one line. A compiler's messages need not be valid UTF-8.
inline std::string to_line(const Message& message) {
  return message.dump(-1, ' ', false, Message::error_handler_t::replace);
}

}  // namespace tuner
}  // namespace tilewright
