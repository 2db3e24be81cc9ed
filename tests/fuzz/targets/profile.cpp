// A profile is refused, or can be chosen from, written and read again.
#include <tilewright/error.hpp>

#include "kernel/candidate.hpp"
#include "profile/library.hpp"
#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "tests/fuzz/targets/target.hpp"

void tilewright::fuzzing::fuzz(std::string_view bytes) {
  profile::Profile read;
  try {
    read = profile::parse_profile(bytes, "fuzzed");
  } catch (const ProfileError&) {
    return;
  }
  core::DeviceInfo device;
  device.identity = read.device;
  profile::Library library(device);
  library.search(false);
  library.load(read);
  profile::Json again = profile::parse_json(bytes, "fuzzed");
  again["entries"].clear();
  for (const profile::Entry& entry : read.entries) {
    const kernels::Template& tmpl = kernels::find_template(entry.template_name);
    for (const core::Sizes& sizes :
         {core::Sizes{.n = 1000}, entry.shapes.empty() ? core::Sizes{} : entry.shapes[0].sizes})
      require(!library.choose(tmpl, kernels::plain_problem(sizes, entry.dtype, entry.precision))
                   .empty());
    again["entries"].push_back(profile::to_json(entry));
  }
  require(profile::parse_profile(again.dump(), "again").entries.size() == read.entries.size());
}
