// A profile in format 2, whose candidates are told apart by their `fill`, and what expressions get
// from it. Never change the file beside this one: its formulas must go on meaning the same steps.
#include "format1/frozen.h"

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

core::DeviceInfo frozen_device(const char* text) {
  core::DeviceInfo device = device_info();
  device.identity = profile::parse_profile(text, "frozen").device;
  return device;
}

TEST(Format2, GivesEachStepItsOwnEntrysChoice) {
  const Context context = new_context(frozen_device(frozen_format2));
  EXPECT_EQ(printed_by([&] { context.load_profile_json(frozen_format2); }), "");
  const auto a = [&](int64_t m, int64_t n) { return empty({m, n}, float32, context); };
  const auto fill = [](const Array& value) {
    return explain(value).at(0).candidate.parameters.at("fill");
  };
  EXPECT_EQ(fill(a(40, 3) * a(1, 3)), 1);
  EXPECT_EQ(fill(a(8, 40) * a(40, 8).T()), 1);
  EXPECT_EQ(fill(a(40, 40) * a(40, 40).T()), 2);
  EXPECT_EQ(fill(a(12, 100) * a(1, 100)), 3);
  EXPECT_EQ(fill(a(900, 900) + a(1, 900)), 4);
  EXPECT_EQ(fill(a(12, 100) + a(1, 100)), 5);
  EXPECT_EQ(fill(a(12, 127) + a(1, 127)), 6);
  EXPECT_EQ(fill(a(12, 128) + a(1, 128)), 3);
  EXPECT_EQ(fill(sum(a(40, 16), {1})), 7);
  EXPECT_EQ(fill(sum(a(40, 15), {1})), 8);
  EXPECT_EQ(fill(cumsum(a(40, 100), 1)), 9);
}

TEST(Format2, IsWrittenAsItWasRead) {
  const Folder folder;
  const profile::Profile frozen = profile::parse_profile(frozen_format2, "frozen");
  profile::update_entries(folder.path("p.json"), frozen_device(frozen_format2),
                          [&](const profile::Profile&) { return frozen.entries; });
  const profile::Profile again = profile::read_profile(folder.path("p.json"));
  ASSERT_EQ(again.entries.size(), 7U);
  EXPECT_EQ(again.entries[2].pattern, "stream");
  EXPECT_EQ(again.entries[3].formula, frozen.entries[3].formula);
  EXPECT_EQ(again.entries[3].winner_at({{"M", 12}, {"N", 64}}), 1U);
}

TEST(Format2, TakesInFormat1WithNothingLost) {
  const Folder folder;
  // Format 1 ignores such a key.
  const std::string file =
      folder.write("p.json", replaced(frozen_cpu, R"("dtype")", R"("pattern": "mine", "dtype")"));
  const profile::Profile before = profile::read_profile(file);
  profile::update_entries(file, frozen_device(frozen_cpu), [](const profile::Profile&) {
    return std::vector{profile::parse_profile(frozen_format2, "frozen").entries[2]};
  });
  const profile::Profile after = profile::read_profile(file);
  EXPECT_EQ(after.format, 2);
  ASSERT_EQ(after.entries.size(), before.entries.size() + 1);
  for (const profile::Entry& entry : before.entries) {
    const kernels::Template& tmpl = kernels::builtin_templates().at(entry.template_name);
    ASSERT_NE(after.find_entry(entry), nullptr);
    EXPECT_EQ(profile::to_json(*after.find_entry(entry), tmpl), profile::to_json(entry, tmpl));
  }
}

}  // namespace
}  // namespace tilewright::test
