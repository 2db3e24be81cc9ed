// Requests and replies as lines of JSON, on a socket between the tuner and a worker.
#pragma once

#include <optional>
#include <string>

#include "kernel/declaration.hpp"
#include "tuner/measure/request.hpp"

namespace tilewright::tuner {

/// The worker's end. Not standard output, which drivers print to.
constexpr int worker_socket = 3;

std::string encode(const Request& request);
/// The same, with the declaration of its template, for a worker that has not had it.
std::string encode_with_declaration(const Request& request);
std::optional<kernels::DeclarationText> decode_declaration(const std::string& line);
std::string encode(const Reply& reply);
Request decode_request(const std::string& line, const Registry& templates);
Reply decode_reply(const std::string& line);

/// False if the other end is gone.
bool send_line(int socket, const std::string& line);
/// Waits for the only line that is on its way. Nothing if the other end is gone.
std::optional<std::string> receive_line(int socket);

}  // namespace tilewright::tuner
