// Child processes. OpenCL does not survive a plain fork, so each starts a program afresh.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tilewright::support {

/// Environment variables, by name.
using Environment = std::map<std::string, std::string>;

Environment own_environment();
/// The file of the program that this process runs.
std::filesystem::path own_program();

/// One of a child's file descriptors.
struct Redirection {
  int descriptor;
  /// Another descriptor, or a file, which is made if it is missing.
  std::variant<int, std::filesystem::path> to;
};

struct ProcessOptions {
  Environment environment = own_environment();
  /// They apply in this order.
  std::vector<Redirection> redirections{};
  /// Ctrl-C does not reach a process group of its own, and `kill` ends all that are in it.
  bool has_own_group = false;
};

struct ExitStatus {
  int code = 0;
  /// The signal that ended the process; 0 if it exited.
  int signal = 0;

  bool succeeded() const { return code == 0 && signal == 0; }
  /// "exited with code 1", or "crashed (Segmentation fault)".
  std::string describe() const;
};

class Process {
 public:
  /// `command` is a program's path, or its name on PATH, and then its arguments. Throws Error.
  explicit Process(std::vector<std::string> command, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { kill(); }

  int id() const { return id_; }
  ExitStatus wait();
  /// Ends the process if it still runs, and waits.
  ExitStatus kill();

 private:
  int id_ = 0;
  bool has_own_group_;
  std::optional<ExitStatus> status_;
};

}  // namespace tilewright::support
