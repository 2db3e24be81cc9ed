#include "support/channel.hpp"

#include <random>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/environment.hpp"
#include "support/text.hpp"
#include "support/windows/win32.hpp"

namespace tilewright::support {
namespace {

constexpr DWORD pipe_buffer_bytes = 1 << 18;

/// Waits for a read or a write that has just been asked for.
std::optional<size_t> await_transfer(HANDLE pipe, OVERLAPPED& transfer, BOOL is_done) {
  DWORD count = 0;
  if (!is_done && GetLastError() != ERROR_IO_PENDING) return std::nullopt;
  if (!GetOverlappedResult(pipe, &transfer, &count, TRUE)) return std::nullopt;
  return count;
}

bool is_readable(HANDLE pipe) {
  DWORD waiting = 0;
  return !PeekNamedPipe(pipe, nullptr, 0, nullptr, &waiting, nullptr) || waiting > 0;
}

/// A read of no bytes ends when there are some, and takes none. Its callback wakes the thread, so
/// there may be more pipes than the 64 that WaitForMultipleObjects takes.
void sleep_until_readable(const std::vector<HANDLE>& pipes, int milliseconds) {
  std::vector<OVERLAPPED> reads(pipes.size());
  size_t pending = 0;
  const auto count_down = [](DWORD, DWORD, OVERLAPPED* read) {
    --*static_cast<size_t*>(read->hEvent);
  };
  char unused = 0;
  for (size_t at = 0; at < pipes.size(); ++at) {
    reads[at].hEvent = &pending;  // ReadFileEx leaves this field to its caller.
    if (ReadFileEx(pipes[at], &unused, 0, &reads[at], count_down)) ++pending;
  }
  if (pending == pipes.size()) SleepEx(milliseconds, TRUE);
  for (const HANDLE pipe : pipes) CancelIo(pipe);
  while (pending > 0) SleepEx(INFINITE, TRUE);
}

}  // namespace

// Only a named pipe goes both ways and can be waited for. It admits one client, which is made here.
std::pair<Channel, Channel> Channel::make_pair() {
  const auto checked = [](HANDLE end) {
    if (end == INVALID_HANDLE_VALUE) throw Error("cannot make a pipe: " + last_error().message());
    return Channel(to_native(end));
  };
  const std::wstring name = widen(fmt::format(R"(\\.\pipe\tilewright-{}-{:08x})",
                                              GetCurrentProcessId(), std::random_device()()));
  Channel own = checked(CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_buffer_bytes, pipe_buffer_bytes, 0,
      nullptr));
  return {std::move(own), checked(open_shared(name, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING,
                                              FILE_FLAG_OVERLAPPED))};
}

std::optional<Channel> Channel::to_parent() {
  const std::optional<int64_t> native = parse_integer(environment(channel_variable));
  set_variable(channel_variable, std::nullopt);
  if (!native || !SetHandleInformation(to_handle(*native), HANDLE_FLAG_INHERIT, 0))
    return std::nullopt;
  return Channel(*native);
}

std::vector<bool> Channel::wait_for_any(std::span<const Channel* const> channels,
                                        int milliseconds) {
  std::vector<HANDLE> pipes;
  for (const Channel* channel : channels) {
    if (channel != nullptr) pipes.push_back(to_handle(channel->native_));
  }
  sleep_until_readable(pipes, milliseconds);
  std::vector<bool> readable;
  for (const Channel* channel : channels)
    readable.push_back(channel != nullptr && is_readable(to_handle(channel->native_)));
  return readable;
}

Channel::~Channel() {
  if (native_ != none) CloseHandle(to_handle(native_));
}

std::optional<size_t> Channel::send_some(std::string_view bytes) const {
  const HANDLE pipe = to_handle(native_);
  OVERLAPPED transfer{};
  return await_transfer(
      pipe, transfer,
      WriteFile(pipe, bytes.data(), static_cast<DWORD>(bytes.size()), nullptr, &transfer));
}

std::optional<size_t> Channel::receive_some(std::span<char> room) const {
  const HANDLE pipe = to_handle(native_);
  OVERLAPPED transfer{};
  return await_transfer(
      pipe, transfer,
      ReadFile(pipe, room.data(), static_cast<DWORD>(room.size()), nullptr, &transfer));
}

}  // namespace tilewright::support
