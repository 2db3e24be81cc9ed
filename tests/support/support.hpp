// What all the tests share.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <tilewright/tilewright.hpp>

#include "support/process.hpp"

#include "core/device_info.hpp"
#include "tests/support/system.hpp"

namespace tilewright {

// GoogleTest finds these by name.
// NOLINTBEGIN(readability-identifier-naming)
inline void PrintTo(const Dims& dims, std::ostream* out) { *out << to_string(dims); }
inline void PrintTo(const Candidate& candidate, std::ostream* out) { *out << to_string(candidate); }
inline void PrintTo(DType dtype, std::ostream* out) { *out << name_of(dtype); }
// NOLINTEND(readability-identifier-naming)

namespace test {

using testing::AssertionResult;
using Values = std::vector<double>;

/// TILEWRIGHT_TEST_ROUNDS, by default 1. More rounds draw more candidates, and larger ones, and
/// turn on the tests that need gigabytes.
int rounds();

/// The default device; without float64 if TILEWRIGHT_TEST_NO_FLOAT64 is set.
const core::DeviceInfo& device_info();
/// Whether that is Oclgrind, which interprets kernels.
bool is_simulated();

/// A new context on the default device, that looks for no profiles and takes `info` for the truth.
Context new_context(const core::DeviceInfo& info = device_info());
/// The same, with the untuned choices of a GPU or of a CPU.
Context context_as(bool is_gpu);
/// One such context for all tests, so that they share its kernels. Leave its settings alone.
const Context& shared_context();

/// Makes an array of `dtype` with no kernel. An empty shape stands for a vector.
Array upload(const Values& values, const Shape& shape = {}, DType dtype = float32,
             const Context& context = shared_context());
inline Values download(const Array& array) { return array.to_vector<double>(); }
/// 0, 1, 2, ... in this shape.
Array counting(const Shape& shape, const Context& context = shared_context());

AssertionResult contains(const std::string& text, const std::vector<std::string>& parts);

/// Whether `call` throws `Expected`, with all the parts in its message.
template <class Expected, class Call>
AssertionResult throws(const Call& call, const std::vector<std::string>& parts) {
  try {
    call();
  } catch (const Expected& error) {
    return contains(error.what(), parts);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}
/// EXPECT_ERROR(ValueError, dot(a, b), "dot", "do not align")
#define EXPECT_ERROR(Expected, statement, ...) \
  EXPECT_TRUE(::tilewright::test::throws<Expected>([&] { (void)(statement); }, {__VA_ARGS__}))

/// A new folder, removed with all in it at the end of its scope.
class Folder {
 public:
  Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder();

  std::string path(const std::string& name = "") const {
    return (root_ / name).make_preferred().string();
  }
  /// Makes missing folders, and returns the file's path.
  std::string write(const std::string& name, const std::string& text) const;
  /// The files in it, at any depth.
  std::vector<std::string> files() const;

 private:
  std::filesystem::path root_;
};

std::string read_text(const std::filesystem::path& path);

/// Sets an environment variable until the end of its scope.
class Variable {
 public:
  Variable(std::string name, const std::string& value);
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable();

 private:
  std::string name_;
  std::optional<std::string> before_;
};

/// Keeps this process and its children from the user's profiles, caches and settings.
void isolate_in(const Folder& home);

/// Waits for `holds`, for a minute at most.
bool eventually(const std::function<bool()>& holds);

/// What `call` writes to standard error.
std::string printed_by(const std::function<void()>& call);

/// The current test, run again in a process of its own, in which `is_child()` holds.
class Child {
 public:
  using Variables = std::map<std::string, std::string>;

  /// `variables` are added to the environment. `launcher` is a command to run it under.
  explicit Child(const Variables& variables, std::vector<std::string> launcher = {});
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Waits. Holds if the test ran and the process exited with 0.
  AssertionResult passes();
  /// Standard output and standard error.
  std::string output() const { return read_text(folder_.path("output")); }

 private:
  Folder folder_;
  std::optional<support::Process> process_;
};
bool is_child();

}  // namespace test
}  // namespace tilewright
