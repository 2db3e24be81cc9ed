#include "support/process.hpp"

#include <array>

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "support/windows/win32.hpp"

namespace tilewright::support {
namespace {

/// Exit codes from here up are those of exceptions that nothing handled.
constexpr DWORD first_exception = 0xc0000000;
constexpr DWORD code_when_killed = 1;
constexpr DWORD max_path_length = 1 << 15;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(last_error());
}

/// Quotes each word so that CommandLineToArgvW gives it back: backslashes count double only before
/// a quote.
std::wstring command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "\"" : " \"";
    size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return widen(line);
}

/// The string's own terminator ends the block.
std::wstring environment_block(const Environment& variables) {
  std::string block;
  for (const auto& [name, value] : variables) block += fmt::format("{}={}", name, value) + '\0';
  return widen(block.empty() ? std::string(1, '\0') : block);
}

/// The handles that a child inherits. It gets no others, or it would hold its siblings' pipes open.
class Inheritance {
 public:
  Inheritance() = default;
  Inheritance(const Inheritance&) = delete;
  Inheritance& operator=(const Inheritance&) = delete;
  ~Inheritance() {
    if (!storage_.empty()) DeleteProcThreadAttributeList(list());
    for (const HANDLE handle : handles_) CloseHandle(handle);
  }

  /// Returns what the child knows it as.
  HANDLE add(HANDLE own) {
    HANDLE copy = nullptr;
    require(DuplicateHandle(GetCurrentProcess(), own, GetCurrentProcess(), &copy, 0, TRUE,
                            DUPLICATE_SAME_ACCESS));
    return handles_.emplace_back(copy);
  }

  /// Call once, after the last `add`.
  LPPROC_THREAD_ATTRIBUTE_LIST attributes() {
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
    storage_.resize(bytes);
    require(InitializeProcThreadAttributeList(list(), 1, 0, &bytes));
    require(UpdateProcThreadAttribute(list(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles_.data(),
                                      handles_.size() * sizeof(HANDLE), nullptr, nullptr));
    return list();
  }

 private:
  LPPROC_THREAD_ATTRIBUTE_LIST list() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data());
  }

  std::vector<HANDLE> handles_;
  std::vector<char> storage_;
};

HANDLE inherit_file(Inheritance& inheritance, int stream, const std::filesystem::path& path) {
  const Handle file(stream == standard_input ? open_shared(path, GENERIC_READ, OPEN_EXISTING)
                                             : open_shared(path, GENERIC_WRITE, OPEN_ALWAYS));
  require(file.get() != INVALID_HANDLE_VALUE);
  return inheritance.add(file.get());
}

std::array<HANDLE, 3> inherit_streams(Inheritance& inheritance,
                                      const std::vector<Redirection>& redirections) {
  std::array streams{GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                     GetStdHandle(STD_ERROR_HANDLE)};
  for (int stream = standard_input; stream <= standard_error; ++stream) {
    // A program with no console has none to pass on.
    streams[stream] = GetFileType(streams[stream]) == FILE_TYPE_UNKNOWN
                          ? inherit_file(inheritance, stream, null_device())
                          : inheritance.add(streams[stream]);
  }
  for (const auto& [stream, to] : redirections) {
    const auto* const file = std::get_if<std::filesystem::path>(&to);
    streams.at(stream) =
        file != nullptr ? inherit_file(inheritance, stream, *file) : streams.at(std::get<int>(to));
  }
  return streams;
}

PROCESS_INFORMATION start_suspended(const std::vector<std::string>& command,
                                    const ProcessOptions& options) {
  Inheritance inheritance;
  Environment variables = options.environment;
  if (options.channel != nullptr) {
    const HANDLE channel = inheritance.add(to_handle(options.channel->native()));
    variables[channel_variable] = std::to_string(to_native(channel));
  }
  const std::array<HANDLE, 3> streams = inherit_streams(inheritance, options.redirections);
  STARTUPINFOEXW startup{};
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[standard_input];
  startup.StartupInfo.hStdOutput = streams[standard_output];
  startup.StartupInfo.hStdError = streams[standard_error];
  startup.lpAttributeList = inheritance.attributes();
  const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
                      (options.has_own_group ? CREATE_NEW_PROCESS_GROUP : 0);
  std::wstring line = command_line(command);
  std::wstring block = environment_block(variables);
  PROCESS_INFORMATION started{};
  require(CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, flags, block.data(), nullptr,
                         &startup.StartupInfo, &started));
  return started;
}

/// Its processes end when its handle closes, and show no dialog when they crash.
Handle make_job() {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  require(job != nullptr);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  require(SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                  sizeof limits));
  return job;
}

}  // namespace

std::filesystem::path own_program() {
  std::wstring path(max_path_length, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), max_path_length));
  return path;
}

int own_process_id() { return static_cast<int>(GetCurrentProcessId()); }

// The parent's job ends this process. A group of its own keeps Ctrl-C from it, but not Ctrl-Break.
void die_with_parent() {
  SetConsoleCtrlHandler([](DWORD event) -> BOOL { return event == CTRL_BREAK_EVENT; }, TRUE);
}

std::filesystem::path null_device() { return "NUL"; }

std::string ExitStatus::signal_name() const {
  const auto exception = static_cast<DWORD>(signal);
  if (exception == EXCEPTION_ACCESS_VIOLATION) return "Access violation";
  if (exception == EXCEPTION_STACK_OVERFLOW) return "Stack overflow";
  return fmt::format("Exception {:#x}", exception);
}

struct Process::Native {
  Handle job;
  Handle process;
};

Process::Process(std::vector<std::string> command, const ProcessOptions& options)
    : native_(std::make_unique<Native>()) {
  try {
    native_->job = make_job();
    const PROCESS_INFORMATION started = start_suspended(command, options);
    const Handle thread(started.hThread);
    native_->process.reset(started.hProcess);
    id_ = static_cast<int>(started.dwProcessId);
    require(AssignProcessToJobObject(native_->job.get(), started.hProcess));
    ResumeThread(thread.get());
  } catch (const std::system_error& error) {
    if (native_->process) TerminateProcess(native_->process.get(), code_when_killed);
    throw Error(fmt::format("{}: cannot run: {}", command.front(), error.code().message()));
  }
}

Process::~Process() { kill(); }

ExitStatus Process::wait() {
  if (status_) return *status_;
  WaitForSingleObject(native_->process.get(), INFINITE);
  DWORD code = 0;
  GetExitCodeProcess(native_->process.get(), &code);
  const int number = static_cast<int>(code);
  status_ = code >= first_exception ? ExitStatus{0, number} : ExitStatus{number};
  return *status_;
}

ExitStatus Process::kill() {
  if (!status_) TerminateJobObject(native_->job.get(), code_when_killed);
  return wait();
}

}  // namespace tilewright::support
