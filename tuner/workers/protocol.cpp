#include "tuner/workers/protocol.hpp"

#include "runtime/step_text.hpp"
#include "tuner/workers/messages.hpp"

namespace tilewright::tuner {

std::string encode(const Request& request) { return to_line(request); }

std::string encode_with_declaration(const Request& request) {
  Message message = request;
  message["declaration"] = runtime::write_declaration(request.tmpl->declaration->text);
  return to_line(message);
}

std::optional<kernels::DeclarationText> decode_declaration(const std::string& line) {
  const Message message = Message::parse(line);
  if (!message.contains("declaration")) return std::nullopt;
  return runtime::read_declaration_text(message["declaration"].get<std::string>());
}

std::string encode(const Reply& reply) { return to_line(reply); }

Request decode_request(const std::string& line, const Registry& templates) {
  return read_request(Message::parse(line), templates);
}

Reply decode_reply(const std::string& line) {
  try {
    return Message::parse(line).get<Reply>();
  } catch (const Message::exception&) {
    return {"its worker sent a garbled reply"};
  }
}

}  // namespace tilewright::tuner
