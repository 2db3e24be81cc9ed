#include "support/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include <tilewright/error.hpp>

#include "support/posix/descriptors.hpp"
#include "support/posix/errors.hpp"

namespace tilewright::support {
namespace {

std::optional<size_t> bytes_moved(ssize_t result) {
  if (result > 0) return result;
  if (result < 0 && errno == EINTR) return 0;
  return std::nullopt;
}

}  // namespace

std::pair<Channel, Channel> Channel::make_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw Error("cannot make a socket: " + last_error().message());
  return {Channel(ends[0]), Channel(ends[1])};
}

std::optional<Channel> Channel::to_parent() {
  if (fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC) != 0) return std::nullopt;
  return Channel(channel_descriptor);
}

std::vector<bool> Channel::wait_for_any(std::span<const Channel* const> channels,
                                        int milliseconds) {
  std::vector<pollfd> sockets;
  sockets.reserve(channels.size());
  for (const Channel* channel : channels)
    sockets.push_back({static_cast<int>(channel != nullptr ? channel->native_ : none), POLLIN, 0});
  // After a signal, it looks once more and does not wait.
  if (poll(sockets.data(), sockets.size(), milliseconds) < 0)
    poll(sockets.data(), sockets.size(), 0);
  std::vector<bool> readable(sockets.size());
  for (size_t at = 0; at < sockets.size(); ++at) readable[at] = sockets[at].revents != 0;
  return readable;
}

Channel::~Channel() {
  if (native_ != none) close(native_);
}

std::optional<size_t> Channel::send_some(std::string_view bytes) const {
  return bytes_moved(send(native_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

std::optional<size_t> Channel::receive_some(std::span<char> room) const {
  return bytes_moved(recv(native_, room.data(), room.size(), 0));
}

}  // namespace tilewright::support
