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
    const kernels::Template& tmpl = library.templates().at(entry.template_name);
    const core::Sizes long_last{{tmpl.sizes.back().name, 1000}};
    for (const core::Sizes& sizes :
         {long_last, entry.shapes.empty() ? core::Sizes{} : entry.shapes[0].sizes})
      require(!library.choose(tmpl, tmpl.problem(sizes, entry.dtype, entry.precision)).empty());
    again["entries"].push_back(profile::to_json(entry, tmpl));
  }
  require(profile::parse_profile(again.dump(), "again").entries.size() == read.entries.size());
}
