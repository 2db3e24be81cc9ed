// Runs the tests apart from the user's profiles and caches.
//
//   TILEWRIGHT_DEVICE        picks the device, as it does for any program
//   TILEWRIGHT_TEST_ROUNDS   above 1, makes a long run; GTEST_TOTAL_SHARDS spreads it over cores
#include <cstdio>
#include <cstdlib>

#include "support/text.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

/// Oclgrind reports races and bad accesses only in its log. This fails the test that caused them.
class OclgrindWatch : public testing::EmptyTestEventListener {
 public:
  explicit OclgrindWatch(std::string log) : log_(std::move(log)) { std::remove(log_.c_str()); }

  void OnTestEnd(const testing::TestInfo&) override {
    const std::string text = read_text(log_);
    if (text.size() > seen_) ADD_FAILURE() << "Oclgrind reports:\n" << text.substr(seen_, 3000);
    seen_ = text.size();
  }

 private:
  std::string log_;
  size_t seen_ = 0;
};

int run_isolated() {
  const Folder home;
  isolate_in(home);
  // Mesa would follow XDG_CACHE_HOME into the folders that tests inspect.
  support::set_variable("MESA_SHADER_CACHE_DIR", home.path("mesa"));
  if (const std::string log = support::environment("OCLGRIND_LOG"); !log.empty())
    testing::UnitTest::GetInstance()->listeners().Append(new OclgrindWatch(log));
  if (!testing::GTEST_FLAG(list_tests) && !devices().empty())
    std::printf("Device: %s\n", default_device().name().c_str());
  return RUN_ALL_TESTS();
}

}  // namespace
}  // namespace tilewright::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (!tilewright::test::is_child()) return tilewright::test::run_isolated();
  tilewright::test::end_after(600);  // A child that hangs fails its test.
  return RUN_ALL_TESTS();
}
