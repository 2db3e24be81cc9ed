#include "tests/support/support.hpp"

#include <fstream>
#include <numeric>
#include <random>
#include <sstream>
#include <thread>

#include "core/element.hpp"
#include "driver/devices.hpp"
#include "runtime/internals.hpp"
#include "runtime/state.hpp"
#include "support/text.hpp"

namespace tilewright::test {

namespace fs = std::filesystem;

int rounds() {
  return std::max<int>(
      support::parse_integer(support::environment("TILEWRIGHT_TEST_ROUNDS")).value_or(1), 1);
}

const core::DeviceInfo& device_info() {
  static const core::DeviceInfo info = [] {
    core::DeviceInfo described = driver::describe(default_device());
    if (!support::environment("TILEWRIGHT_TEST_NO_FLOAT64").empty()) described.has_float64 = false;
    return described;
  }();
  return info;
}

bool is_simulated() { return device_info().name.starts_with("Oclgrind"); }

Context new_context(const core::DeviceInfo& info) {
  // One OpenCL context serves all, since a GPU takes long to make one.
  static const auto& first = *new Context(default_device());
  const cl::Context shared(first.native(), true);
  const auto state = std::make_shared<detail::ContextState>(shared, first.device(), info);
  state->queues.push_back(std::make_unique<detail::QueueState>(
      shared, cl::Device(first.device().native(), true), false));
  Context context = detail::Internals::make<Context>(state);
  context.search_profiles(false);
  return context;
}

Context context_as(bool is_gpu) {
  core::DeviceInfo info = device_info();
  info.is_cpu = !is_gpu;
  return new_context(info);
}

const Context& shared_context() {
  static const auto& context = *new Context(new_context());
  return context;
}

Array upload(const Values& values, const Shape& shape, DType dtype, const Context& context) {
  const size_t bytes = size_of(dtype);
  std::vector<char> stored(values.size() * bytes);
  for (size_t at = 0; at < values.size(); ++at)
    core::store_element(dtype, values[at], &stored[at * bytes]);
  return array(stored.data(), values.size(), shape.empty() ? Shape{std::ssize(values)} : shape,
               dtype, context);
}

Array counting(const Shape& shape, const Context& context) {
  Values values(core::count(shape));
  std::iota(values.begin(), values.end(), 0);
  return upload(values, shape, float32, context);
}

AssertionResult contains(const std::string& text, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
  }
  return testing::AssertionSuccess() << "it is in: " << text;
}

Folder::Folder() {
  do {
    root_ =
        fs::temp_directory_path() / ("tilewright-test-" + std::to_string(std::random_device()()));
  } while (!fs::create_directory(root_));
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Folder::write(const std::string& name, const std::string& text) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << text;
  return path(name);
}

std::vector<std::string> Folder::files() const {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_)) {
    if (entry.path().filename() == ".tilewright.lock") continue;  // A folder's lock, on Windows.
    if (entry.is_regular_file()) paths.push_back(entry.path().string());
  }
  return paths;
}

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Variable::Variable(std::string name, const std::string& value)
    : name_(std::move(name)), before_(support::find_variable(name_)) {
  support::set_variable(name_, value);
}

Variable::~Variable() { support::set_variable(name_, before_); }

void isolate_in(const Folder& home) {
  support::set_variable("XDG_DATA_HOME", home.path("data"));
  support::set_variable("XDG_CACHE_HOME", home.path("cache"));
  // Fetching a binary to store makes PoCL compile twice.
  support::set_variable("TILEWRIGHT_DISK_CACHE", "0");
  for (const char* name : {"TILEWRIGHT_PROFILE", "TILEWRIGHT_LOG", "TILEWRIGHT_RECORD"})
    support::set_variable(name, std::nullopt);
}

bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 3000; ++attempt) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

std::string printed_by(const std::function<void()>& call) {
  testing::internal::CaptureStderr();
  try {
    call();
  } catch (...) {
    testing::internal::GetCapturedStderr();
    throw;
  }
  return testing::internal::GetCapturedStderr();
}

Child::Child(const Variables& variables, std::vector<std::string> launcher) {
  support::Environment environment = support::own_environment();
  // Sharding would pass over the child's one test, and Oclgrind would start its log anew.
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("GTEST_") || variable.first == "OCLGRIND_LOG";
  });
  environment["TILEWRIGHT_TEST_CHILD"] = "1";
  for (const auto& [name, value] : variables) environment[name] = value;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  std::vector<std::string> arguments = std::move(launcher);
  arguments.push_back(support::own_program().string());
  arguments.push_back(std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name());
  process_.emplace(arguments,
                   support::ProcessOptions{environment,
                                           {{support::standard_output, folder_.path("output")},
                                            {support::standard_error, support::standard_output}}});
}

AssertionResult Child::passes() {
  const support::ExitStatus status = process_->wait();
  if (!status.succeeded())
    return testing::AssertionFailure() << status.describe() << ":\n" << output();
  return contains(output(), {"[  PASSED  ] 1 test"});
}

bool is_child() { return !support::environment("TILEWRIGHT_TEST_CHILD").empty(); }

}  // namespace tilewright::test
