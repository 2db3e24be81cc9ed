#include "tuner/workers/protocol.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "tuner/workers/messages.hpp"

namespace tilewright::tuner {

std::string encode(const Request& request) { return to_line(request); }

std::string encode_with_declaration(const Request& request) {
  Message message = request;
  message["declaration"] = message_of(request.tmpl->declaration->text);
  return to_line(message);
}

std::optional<kernels::DeclarationText> decode_declaration(const std::string& line) {
  const Message message = Message::parse(line);
  if (!message.contains("declaration")) return std::nullopt;
  return read_declaration_text(message["declaration"]);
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

bool send_line(int socket, const std::string& line) {
  const std::string whole = line + '\n';
  for (size_t sent = 0; sent < whole.size();) {
    const ssize_t count = send(socket, whole.data() + sent, whole.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) sent += count;
  }
  return true;
}

std::optional<std::string> receive_line(int socket) {
  std::string line;
  std::array<char, 1 << 14> block{};
  while (!line.ends_with('\n')) {
    const ssize_t count = recv(socket, block.data(), block.size(), 0);
    if (count == 0 || (count < 0 && errno != EINTR)) return std::nullopt;
    if (count > 0) line.append(block.data(), count);
  }
  return line;
}

}  // namespace tilewright::tuner
