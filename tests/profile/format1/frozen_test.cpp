// Profiles that release 0.1.0 shipped, cut to a few entries, and what that release chose from
// them: for shapes that were tuned, and for others. Never change the files beside this one.
#include "format1/frozen.h"

#include "kernel/candidate.hpp"
#include "profile/library.hpp"
#include "profile/reader.hpp"
#include "support/text.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

profile::Library library_for(bool is_cpu) {
  profile::Profile frozen = profile::parse_profile(is_cpu ? frozen_cpu : frozen_gpu, "frozen");
  core::DeviceInfo device;
  device.identity = frozen.device;
  device.is_cpu = is_cpu;
  device.compute_units = is_cpu ? 2 : 132;
  device.max_group_size = is_cpu ? 4096 : 1024;
  device.local_memory = is_cpu ? 1 << 20 : 48 << 10;
  device.vector_bytes = is_cpu ? 32 : 16;
  device.has_ptx = !is_cpu;
  device.groups_share_results = true;
  profile::Library library(device);
  library.search(false);
  library.load(std::move(frozen));
  return library;
}

TEST(Format1, OpensWholeAndGivesTheSameChoices) {
  std::map<std::string, profile::Library> libraries;
  size_t checked = 0;
  const std::string warnings = printed_by([&] {
    for (const std::string& line : support::split(frozen_choices, '\n')) {
      // device,template,M,N,K,choice
      const std::vector<std::string> cells = support::split(line, ',');
      if (cells.size() != 6 || cells[0] == "device") continue;
      if (!libraries.contains(cells[0]))
        libraries.emplace(cells[0], library_for(cells[0] == "cpu"));
      const kernels::Template& tmpl = kernels::builtin_templates().at(cells[1]);
      const core::Sizes columns{
          {"M", std::stoll(cells[2])}, {"N", std::stoll(cells[3])}, {"K", std::stoll(cells[4])}};
      core::Sizes sizes;
      for (const std::string& name : tmpl.size_names()) sizes.set(name, columns.value_or(name, 1));
      const profile::Choice choice =
          libraries.at(cells[0]).choose(tmpl, tmpl.problem(sizes, float32)).at(0);
      // A later release may have more parameters.
      const std::vector<std::string> words = support::split(to_string(choice.candidate), ' ');
      for (const std::string& word : support::split(cells[5], ' '))
        EXPECT_NE(std::find(words.begin(), words.end(), word), words.end())
            << word << " in " << line;
      EXPECT_TRUE(contains(choice.origin, {"profile frozen"})) << line;
      ++checked;
    }
  });
  EXPECT_EQ(warnings, "");
  EXPECT_GT(checked, 150U);
}

}  // namespace
}  // namespace tilewright::test
