// A user's kernel is run and verified as `tune` does it, so this is built only with the tuner.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include <fmt/core.h>

#include "bench/harness/rotation.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/unseen_shapes.hpp"
#include "driver/devices.hpp"
#include "kernel/candidate.hpp"
#include "profile/reader.hpp"
#include "runtime/templates.hpp"
#include "support/random.hpp"
#include "tuner/measure/verifier.hpp"

namespace bench {
namespace {

namespace tuner = tw::tuner;
using tw::core::Sizes;

constexpr std::size_t shape_count = 20;
/// Constraints may forbid most sizes, so the draws are bounded.
constexpr std::size_t most_draws = 10'000;
/// How far the sizes reach past the tuned ones, as a factor.
constexpr double overreach = 1.5;
constexpr std::int64_t widest_alignment = 128;

/// Each size is drawn evenly in its logarithm, and is as well aligned as in `model`. One that is
/// the same in several tuned shapes, such as a filter's width, stays so.
Sizes draw(tw::Random& random, const std::vector<Sizes>& tuned, const Sizes& model) {
  Sizes sizes = model;
  for (const auto& [name, value] : model) {
    std::vector<double> values;
    values.reserve(tuned.size());
    for (const Sizes& each : tuned) values.push_back(static_cast<double>(each[name]));
    const auto [least, most] = std::ranges::minmax(values);
    if (least == most && tuned.size() > 1) continue;
    const double drawn =
        std::exp(tw::uniform(random, std::log(least / overreach), std::log(most * overreach)));
    const std::int64_t step = std::gcd(value, widest_alignment);
    sizes.set(name, std::max(std::llround(drawn / static_cast<double>(step)), 1LL) * step);
  }
  return sizes;
}

/// Those that can run at these sizes, of which some may make no sense at all.
std::vector<tw::Candidate> finalists_at(const Sizes& sizes, const tw::profile::Entry& entry,
                                        const tuner::Task& task,
                                        const tuner::DeviceInfo& device) try {
  if (!tuner::fits_device(*task.tmpl, task.dtype, sizes, device)) return {};
  std::vector<tw::Candidate> finalists = entry.candidates;
  finalists.insert(finalists.end(), entry.runners_up.begin(), entry.runners_up.end());
  for (tw::Candidate& each : finalists) each = tw::kernels::complete(*task.tmpl, each);
  std::erase_if(finalists, [&](const auto& each) { return !task.fits(each, sizes, device); });
  return finalists;
} catch (const tw::ValueError&) {
  return {};
}

Job job_of(const std::shared_ptr<tuner::Verifier>& operands, const Sizes& sizes) {
  const tw::Statement statement = operands->statement(sizes);
  Job job = launching_job("the library's choice", statement.target(),
                          [operands, statement] { tw::enqueue(statement); });
  job.explain = [statement] { return tw::explain(statement); };
  return job;
}

CheckedCall prepare(const Run& run, const tuner::Task& task, const Sizes& sizes) {
  const auto bytes = static_cast<std::int64_t>(tuner::bytes_moved(task, sizes));
  std::vector<std::shared_ptr<tuner::Verifier>> copies(run.gpu_suite() ? copies_to_rotate(bytes)
                                                                       : 1);
  for (auto& copy : copies) copy = std::make_shared<tuner::Verifier>(run.context, task);
  const auto check = [verifier = copies[0], sizes](const Job& job) {
    job.take_turn();
    const std::string fault = verifier->check(sizes, [](const auto& call) { tw::enqueue(call); });
    if (!fault.empty()) throw std::runtime_error(fmt::format("{}: {}", job.name, fault));
  };
  return {rotating(copies, [&](const auto& copy) { return job_of(copy, sizes); }), check};
}

}  // namespace

std::vector<UnseenShape> unseen_sizes_of_template(Run& run) {
  const tw::UserTemplate declared = tw::load_template(run.options.template_file);
  declared.add_to(run.context);
  const tw::kernels::Registry templates = tw::runtime::templates_of(run.context);
  const tuner::Task task{&templates.at(declared.name()), run.mode.dtype};
  const tw::profile::Profile profile =
      tw::profile::read_profile(run.options.profile_file, templates);
  const tw::profile::Entry* const entry =
      profile.find_entry(declared.name(), task.dtype, task.precision);
  if (entry == nullptr || !entry->covers || entry->shapes.empty()) {
    throw std::runtime_error(fmt::format("{} has no entry of {} that was tuned for all sizes",
                                         run.options.profile_file, task.name()));
  }
  std::vector<Sizes> tuned;
  for (const tw::profile::TunedShape& shape : entry->shapes) tuned.push_back(shape.sizes);

  const tuner::DeviceInfo device = tw::driver::describe(run.context.device());
  tw::Random random(3);
  std::vector<Sizes> taken = tuned;
  std::vector<UnseenShape> shapes;
  for (std::size_t draws = 0; shapes.size() < shape_count && draws < most_draws; ++draws) {
    const Sizes sizes = draw(random, tuned, tuned[draws % tuned.size()]);
    std::vector<tw::Candidate> finalists = finalists_at(sizes, *entry, task, device);
    if (finalists.empty() || tuner::contains(taken, sizes)) continue;
    taken.push_back(sizes);
    const bool is_ragged =
        std::ranges::any_of(sizes, [](const tw::core::Size& size) { return size.value % 4 != 0; });
    shapes.push_back({is_ragged ? "ragged" : "aligned", declared.name(),
                      tuner::format_sizes(*task.tmpl, sizes), sizes.volume(), std::move(finalists),
                      [&run, task, sizes] {
                        return job_of(std::make_shared<tuner::Verifier>(run.context, task), sizes);
                      },
                      [&run, task, sizes] { return prepare(run, task, sizes); }});
  }
  if (shapes.empty()) throw std::runtime_error("no finalist can run at any other size");
  return shapes;
}

}  // namespace bench
