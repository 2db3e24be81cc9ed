// What `tune` prints: none of it is lost in silence, and no file's text drives the terminal.
#include "support/terminal.hpp"

#include <fmt/core.h>

#include "profile/reader.hpp"
#include "support/log.hpp"
#include "tests/tuner/process.hpp"

namespace tilewright::tuner {
namespace {

using test::contains;

/// As JSON spells them: a colour, the one-character form of the same, and a carriage return.
const std::string escapes = R"(\u001b[31m\u009b0m\u000d)";

std::string profile_with(const std::string& made, const std::string& variant = "strided") {
  return fmt::format(R"({{"format": 1,
    "device": {{"vendor": "v", "architecture": "a", "name": "n"}},
    "entries": [{{"template": "elementwise_1d", "dtype": "float32", "made": "{}",
                  "candidates": [{{"variant": "{}", "parameters": {{}}}}],
                  "shapes": [{{"sizes": {{"N": 64}}, "winner": 0}}]}}]}})",
                     made, variant);
}

testing::AssertionResult spells_out_escapes(const std::string& text) {
  if (text.find_first_of("\x1b\x9b\r") != std::string::npos)
    return testing::AssertionFailure() << "raw in " << support::printable(text);
  return contains(text, {"\\u001b"});
}

TEST(Printable, SpellsOutControlsAndStrayBytesAlone) {
  const std::string plain = "a\tb\nZo\u00eb \u00a0\u20ac\u011b \U0001f600";
  EXPECT_EQ(support::printable(plain), plain);
  EXPECT_EQ(support::printable(std::string("\0\a\r\x1b\x7f\xc2\x9b", 7)),
            R"(\u0000\u0007\u000d\u001b\u007f\u009b)");
  EXPECT_EQ(support::printable("\x9b|\xc0\x9b|\xe2\x1b|\xe2\x82"),
            R"(\x9b|\xc0\x9b|\xe2\u001b|\xe2\x82)");
}

TEST(Printable, AreTheLibrarysWarningsAndErrors) {
  testing::internal::CaptureStderr();
  support::warn("\x1b[2J\xc2\x9b");
  EXPECT_TRUE(spells_out_escapes(testing::internal::GetCapturedStderr()));
  try {
    profile::parse_profile(fmt::format(R"({{"{0}": 1, "{0}": 2}})", escapes), "p.json");
    ADD_FAILURE();
  } catch (const ProfileError& error) {
    EXPECT_TRUE(spells_out_escapes(error.what()));
  }
}

TEST_F(Tune, SpellsOutTheControlCharactersOfFiles) {
  if (test::on_windows) GTEST_SKIP() << "a file's name cannot hold them";
  const std::string odd = folder.write("odd\x1b.json", profile_with(escapes));
  EXPECT_TRUE(spells_out_escapes(output_of({"show", odd})));
  EXPECT_TRUE(spells_out_escapes(output_of({"show", odd, "--format=json"})));
  EXPECT_EQ(json_of({"show", odd}).at("entries").at(0).at("made"), "\x1b[31m\u009b0m\r");

  const std::string workload = folder.write("w.csv", "M,N,K\n8,8,\x1b[31m\x9b\n");
  const std::string variant = folder.write("variant.json", profile_with("", escapes));
  for (const Texts& command :
       {Texts{"--shape=64", "--output", odd}, Texts{"explain", "--workload", workload}}) {
    EXPECT_EQ(start(command).finish(), 1);
    EXPECT_TRUE(spells_out_escapes(errors()));
  }
  CapturedProcess& show = start({"show", variant});
  show.finish();
  EXPECT_TRUE(spells_out_escapes(show.output() + show.errors()));
}

TEST_F(Tune, FailsIfItsOutputIsLost) {
  if (test::on_windows) GTEST_SKIP() << "it needs /dev/full";
  const Texts into_full_disk{"/bin/sh", "-c", "exec \"$@\" > /dev/full", "sh"};
  const std::string file = folder.write("p.json", profile_with(""));
  const std::string tuned = folder.path("tuned.json");
  for (const Texts& command :
       {Texts{"--help"}, Texts{"devices"}, Texts{"show", file},
        Texts{"show", file, "--format=json"}, Texts{"explain", "--shape=64"},
        Texts{"merge", file, "--output", folder.path("merged.json")},
        Texts{"--elementwise_1d", "--shape=64", "--budget=1s", "--jobs=1", "--output", tuned},
        Texts{"check", tuned, "--jobs=1"}}) {
    EXPECT_EQ(start(command, into_full_disk).finish(), 1) << command[0];
    EXPECT_TRUE(contains(errors(), {"standard output", "No space left"})) << command[0];
  }
}

TEST_F(Tune, SaysThatCommasPartShapes) {
  EXPECT_EQ(json_of({"explain", "--reduce_1d", "--shape", "1024,768"}).size(), 2U);
  EXPECT_TRUE(contains(errors(), {"2 vectors", "1024x768"}));
  EXPECT_TRUE(fails(2, {"--gemm_nn", "--shape", "8,9,10"}, {"3 vectors", "8x9x10"}));
  output_of({"explain", "--shape", "8x8,9x9", "--shape", "64"});
  EXPECT_FALSE(contains(errors(), {"vectors"}));
}

}  // namespace
}  // namespace tilewright::tuner
