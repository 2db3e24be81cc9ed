// Running the `tune` beside this program, with folders of its own.
#pragma once

#include "profile/json.hpp"
#include "support/text.hpp"
#include "tests/support/support.hpp"

namespace tilewright::tuner {

using test::eventually;

std::string tune_program();

class CapturedProcess {
 public:
  /// The program's path, then its arguments. `variables` are added to the environment.
  explicit CapturedProcess(Texts command, support::Environment variables = {});

  int id() const { return process_.id(); }
  /// Waits. The exit code, or minus the signal.
  int finish();
  std::string output() const { return test::read_text(folder_.path("out")); }
  std::string errors() const { return test::read_text(folder_.path("err")); }

 private:
  test::Folder folder_;
  support::Process process_;
};

class Tune : public testing::Test {
 protected:
  /// `launcher` goes before the program.
  CapturedProcess& start(Texts arguments, const Texts& launcher = {});
  std::string errors() const { return last_->errors(); }
  std::string output_of(const Texts& arguments);
  profile::Json json_of(Texts arguments);
  testing::AssertionResult fails(int code, const Texts& arguments, const Texts& parts);

  /// The live processes that `tune` started, and theirs.
  size_t workers() const;
  /// The text of all the journals.
  std::string journals() const;

  test::Folder folder;
  test::Folder scratch;
  test::Folder cache;

 private:
  test::Variable data_{"XDG_DATA_HOME", folder.path("data")};
  std::unique_ptr<CapturedProcess> last_;
};

}  // namespace tilewright::tuner
