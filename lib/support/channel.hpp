// Lines of text, both ways between a process and its child. Standard output would not do, since
// drivers print to it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tilewright::support {

/// One end of a connection.
class Channel {
 public:
  /// A file descriptor, or a HANDLE.
  using Native = std::intptr_t;

  /// This process's end, and one for `ProcessOptions::channel`. Throws Error.
  static std::pair<Channel, Channel> make_pair();
  /// The end that the parent gave this process, if it gave one. No further child inherits it:
  /// one that held it open would hide this process's crash.
  static std::optional<Channel> to_parent();
  /// Waits until some of them have a line or have lost their other end, and says which. After
  /// `milliseconds` or an interrupt there may be none. Null pointers are passed over.
  static std::vector<bool> wait_for_any(std::span<const Channel* const> channels, int milliseconds);

  Channel(Channel&& other) noexcept : native_(std::exchange(other.native_, none)) {}
  ~Channel();

  Native native() const { return native_; }
  /// False if the other end is gone.
  bool send_line(const std::string& line) const;
  /// Waits for the only line that is on its way. Nothing if the other end is gone.
  std::optional<std::string> receive_line() const;

 private:
  static constexpr Native none = -1;

  explicit Channel(Native native) : native_(native) {}

  // Each returns how many bytes it has moved, and nothing if the other end is gone.
  std::optional<size_t> send_some(std::string_view bytes) const;
  std::optional<size_t> receive_some(std::span<char> room) const;

  Native native_;
};

}  // namespace tilewright::support
