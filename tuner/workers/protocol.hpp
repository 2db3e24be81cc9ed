// Requests and replies as lines of JSON, on the channel between the tuner and a worker.
#pragma once

#include <optional>
#include <string>

#include "kernel/declaration.hpp"
#include "tuner/measure/request.hpp"

namespace tilewright::tuner {

std::string encode(const Request& request);
/// The same, with the declaration of its template, for a worker that has not had it.
std::string encode_with_declaration(const Request& request);
std::optional<kernels::DeclarationText> decode_declaration(const std::string& line);
std::string encode(const Reply& reply);
Request decode_request(const std::string& line, const Registry& templates);
Reply decode_reply(const std::string& line);

}  // namespace tilewright::tuner
