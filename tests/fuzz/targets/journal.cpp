// Whatever a journal holds after its heading, it opens, takes more, and can be replayed.
#include "tuner/run/journal.hpp"

#include "templates/builtin.hpp"
#include "tests/fuzz/targets/target.hpp"
#include "tuner/measure/clock.hpp"
#include "tuner/run/finals.hpp"

void tilewright::fuzzing::fuzz(std::string_view bytes) {
  static const std::filesystem::path journals = folder();
  const core::DeviceInfo device;
  const kernels::Registry& templates = kernels::builtin_templates();
  const auto open = [&] {
    return tuner::Journal(journals, "tune", device, templates, "", tuner::now());
  };
  const std::filesystem::path file = open().path();
  std::ofstream(file, std::ios::binary | std::ios::app) << bytes;

  tuner::Journal journal = open();
  journal.add(tuner::Ceilings{});
  tuner::WorkerPool pool({}, false);
  for (const kernels::Template* tmpl : templates.all()) {
    const tuner::Task task{tmpl};
    if (!journal.history(task).setup) continue;
    const tuner::EntryTuning tuning(task, {device, pool, journal}, 0);
    tuner::pick_finalists(tuning.search().trials(), 3);
    tuner::fit_entry(tuning.task(), device, tuner::collect_finals(tuning, true));
  }
  journal.close();
}
