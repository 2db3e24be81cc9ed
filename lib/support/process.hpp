// Child processes. OpenCL does not survive a plain fork, so each starts a program afresh.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "support/channel.hpp"
#include "support/environment.hpp"

namespace tilewright::support {

/// The file of the program that this process runs.
std::filesystem::path own_program();
int own_process_id();

/// Leaves it to the parent to end this process, which it started with `has_own_group`. It ends when
/// the parent does, however that ends, and not at a key that the user presses.
void die_with_parent();

constexpr int standard_input = 0;
constexpr int standard_output = 1;
constexpr int standard_error = 2;
/// The file that is empty, and that drops what is written to it.
std::filesystem::path null_device();

/// One of a child's three standard streams.
struct Redirection {
  int stream;
  /// Another of them, or a file, which is made if it is missing.
  std::variant<int, std::filesystem::path> to;
};

struct ProcessOptions {
  Environment environment = own_environment();
  /// They apply in this order.
  std::vector<Redirection> redirections{};
  /// Ctrl-C does not reach a process group of its own, and `kill` ends all that are in it.
  bool has_own_group = false;
  /// What the child gets from `Channel::to_parent`.
  const Channel* channel = nullptr;
};

struct ExitStatus {
  int code = 0;
  /// The signal that ended the process, or on Windows the exception; 0 if it exited.
  int signal = 0;

  bool succeeded() const { return code == 0 && signal == 0; }
  /// Such as "Segmentation fault".
  std::string signal_name() const;
  /// "exited with code 1", or "crashed (Segmentation fault)".
  std::string describe() const {
    return signal != 0 ? "crashed (" + signal_name() + ")"
                       : "exited with code " + std::to_string(code);
  }
};

class Process {
 public:
  /// `command` is a program's path, or its name on PATH, and then its arguments. Throws Error.
  explicit Process(std::vector<std::string> command, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  int id() const { return id_; }
  ExitStatus wait();
  /// Ends the process if it still runs, and waits.
  ExitStatus kill();

 private:
  /// What the system needs to wait for it and to end it.
  struct Native;

  int id_ = 0;
  std::unique_ptr<Native> native_;
  std::optional<ExitStatus> status_;
};

}  // namespace tilewright::support
