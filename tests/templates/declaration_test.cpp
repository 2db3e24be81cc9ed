// What the variants declare, checked with no device.
#include <cmath>

#include "kernel/candidate.hpp"
#include "tests/templates/trial.hpp"

namespace tilewright::test {
namespace {

using core::DeviceInfo;
using kernels::builtin_templates;

std::vector<DeviceInfo> imagined_devices() {
  DeviceInfo large;
  large.compute_units = 132;
  large.max_group_size = 1024;
  large.local_memory = 48 << 10;
  large.identity.architecture = "sm-90";
  large.has_ptx = large.groups_share_results = true;
  DeviceInfo cpu;
  cpu.is_cpu = true;
  cpu.compute_units = 192;
  cpu.max_group_size = 4096;
  cpu.local_memory = 1 << 20;
  cpu.vector_bytes = 64;
  DeviceInfo tiny;
  tiny.compute_units = tiny.max_group_size = 1;
  tiny.local_memory = 1024;
  DeviceInfo tiny_cpu = tiny;
  tiny_cpu.is_cpu = true;
  return {large, cpu, DeviceInfo{}, tiny, tiny_cpu};
}

/// From one element to far more than any memory holds.
Sizes draw_sizes(const Template& tmpl, Random& random) {
  for (;;) {
    Sizes sizes;
    for (const kernels::SizeInfo& size : tmpl.sizes) {
      const int64_t bits = draw(random, 0, size.is_batch ? 12 : 34);
      sizes.set(size.name, std::max<int64_t>((int64_t{1} << bits) + draw(random, -1, 1), 1));
    }
    if (sizes.volume() < 0x1p44) return sizes;
  }
}

void check_schedule(const Template& tmpl, const Candidate& candidate, const DeviceInfo& device,
                    const kernels::Problem& problem) {
  const kernels::Schedule schedule = kernels::schedule(tmpl, candidate, device, problem);
  // A scan keeps a total for each of its tiles.
  const int64_t totals =
      tmpl.name == "scan_1d" ? problem.sizes["N"] * size_of(problem.dtype) / 100 : 0;
  const int64_t limit = std::max<int64_t>(64 << 20, totals);
  bool sound = schedule.workspace_bytes >= 0 && schedule.workspace_bytes <= limit;
  for (const kernels::Launch& launch : schedule.launches)
    sound = sound && launch.groups >= 1 && launch.group_size <= device.max_group_size;
  for (const double amount : schedule.effort) sound = sound && amount >= 0 && std::isfinite(amount);
  ASSERT_TRUE(sound) << tmpl.name << " " << to_string(problem.sizes) << "\n"
                     << to_string(candidate) << "\nworkspace " << schedule.workspace_bytes;
}

TEST(Declarations, DefaultsAndSearchedValuesAreInRange) {
  for (const TemplateInfo& each : templates()) {
    for (const VariantInfo& variant : each.variants) {
      const Candidate defaults = make_candidate(each.name, {variant.name, {}});
      EXPECT_EQ(defaults.parameters.size(), variant.parameters.size());
      EXPECT_TRUE(defaults.parameters.contains("vector_width") || each.name == "sort");
      for (const ParameterInfo& parameter : variant.parameters) {
        EXPECT_FALSE(parameter.meaning.empty() || parameter.searched.empty()) << parameter.name;
        for (const int64_t value : parameter.searched)
          EXPECT_TRUE(parameter.minimum <= value && value <= parameter.maximum) << parameter.name;
      }
    }
  }
}

TEST(Declarations, EveryDeviceHasAnUntunedChoice) {
  Random random(1);
  for (const DeviceInfo& device : imagined_devices()) {
    for (const Template* each : builtin_templates().all()) {
      const Template& tmpl = *each;
      for (int sample = 0; sample < 30; ++sample) {
        const auto dtype = pick<DType>(random, {float32, float64, float16, int8});
        kernels::Problem problem = tmpl.problem(draw_sizes(tmpl, random), dtype);
        if (tmpl.name.starts_with("reduce") && sample % 2 == 0) problem.value_bytes = 16;
        const std::vector<Candidate> choices = kernels::untuned(tmpl, device, problem);
        ASSERT_FALSE(choices.empty()) << describe({tmpl.name, dtype}, problem.sizes);
        if (device.max_group_size > 1) {
          EXPECT_EQ(tmpl.variant(choices[0].variant).for_cpu, device.is_cpu) << tmpl.name;
        }
        ASSERT_NO_FATAL_FAILURE(check_schedule(tmpl, choices[0], device, problem));
      }
    }
  }
}

TEST(Declarations, WorkspaceStaysWithinItsLimitAtAnySize) {
  Random random(2);
  const std::vector<DeviceInfo> devices = imagined_devices();
  for (const Template* each : builtin_templates().all()) {
    const Template& tmpl = *each;
    for (const kernels::Variant& variant : tmpl.variants) {
      for (int valid = 0; valid < 1000;) {
        Candidate candidate{variant.name, {}};
        for (const kernels::Parameter& parameter : variant.parameters) {
          const bool extreme = !parameter.compiled && draw(random, 0, 2) == 0;
          candidate.parameters[parameter.name] =
              extreme ? parameter.maximum : pick(random, parameter.searched);
        }
        const DeviceInfo& device = devices[draw(random, 0, 1)];
        const kernels::Problem problem =
            tmpl.problem(draw_sizes(tmpl, random), pick<DType>(random, {float32, float64, float16}),
                         Precision::tf32);
        if (kernels::find_fault(tmpl, candidate, device, problem)) continue;
        ++valid;
        ASSERT_NO_FATAL_FAILURE(check_schedule(tmpl, candidate, device, problem));
      }
    }
  }
}

TEST(Declarations, SmallOutputsWithLongSumsAreSplit) {
  const std::map<std::string, Sizes> problems{{"gemm_nt", {{"M", 32}, {"N", 32}, {"K", 60000}}},
                                              {"reduce_1d", {{"N", 1 << 24}}},
                                              {"reduce_2d_rows", {{"M", 4}, {"N", 1 << 20}}},
                                              {"reduce_2d_cols", {{"M", 60000}, {"N", 64}}}};
  for (const auto& [name, sizes] : problems) {
    const Template& tmpl = builtin_templates().at(name);
    const kernels::Problem problem = tmpl.problem(sizes, float32);
    for (const size_t which : {0, 1}) {
      const DeviceInfo device = imagined_devices()[which];
      const Candidate choice = kernels::untuned(tmpl, device, problem).at(0);
      EXPECT_GT(kernels::schedule(tmpl, choice, device, problem).launches[0].groups, 16) << name;
    }
  }
}

TEST(Declarations, ACpusUntunedPacksFitItsRows) {
  DeviceInfo cpu;
  cpu.is_cpu = true;
  cpu.vector_bytes = 64;
  for (const char* name : {"elementwise_2d", "reduce_2d_rows", "reduce_2d_cols"}) {
    const Template& tmpl = builtin_templates().at(name);
    const auto width = [&](int64_t n) {
      const kernels::Problem problem = tmpl.problem({{"M", 100000}, {"N", n}}, float32);
      const Candidate choice = kernels::untuned(tmpl, cpu, problem).at(0);
      return choice.parameters.at("vector_width");
    };
    for (int64_t n = 1; n < 40; ++n) EXPECT_LE(width(n), n) << name;
    EXPECT_EQ(width(1000), 16) << name;
  }
}

TEST(Declarations, PositionalParametersAreIsaacs) {
  const Candidate gemm = make_positional_candidate(
      "gemm_nt", {2, 4, 16, 8, 3, 6, 2, 10, fetch_from_local, fetch_from_global_contiguous, 16, 2});
  const Parameters expected{{"vector_width", 2}, {"group_m", 4}, {"slab", 16},   {"group_n", 8},
                            {"split_k", 3},      {"item_m", 6},  {"item_k", 2},  {"item_n", 10},
                            {"fetch_a", 0},      {"fetch_b", 2}, {"load_x", 16}, {"load_y", 2}};
  for (const auto& [name, value] : expected) EXPECT_EQ(gemm.parameters.at(name), value) << name;
  EXPECT_EQ(make_positional_candidate("reduce_1d", {4, 64, 32}),
            make_candidate("reduce_1d",
                           {"strided", {{"vector_width", 4}, {"group_n", 64}, {"groups_n", 32}}}));
  EXPECT_EQ(
      make_positional_candidate("elementwise_2d", {1, 8, 8, 4, 4, fetch_from_global_contiguous})
          .variant,
      "contiguous");
}

TEST(Declarations, AnInvalidSetNamesItsFault) {
  EXPECT_ERROR(ValueError, make_candidate("gemm", {}), "unknown template 'gemm'", "gemm_nn");
  EXPECT_ERROR(ValueError, make_candidate("gemm_nn", {"magic", {}}), "'magic'", "tiled");
  EXPECT_ERROR(ValueError, make_candidate("gemm_nn", {"tiled", {{"MWG", 1}}}), "'MWG'", "item_m");
  EXPECT_ERROR(ValueError, make_candidate("gemm_nn", {"tiled", {{"item_m", 0}}}), "item_m",
               "not 0");
  EXPECT_ERROR(ValueError, make_candidate("reduce_1d", {"", {{"vector_width", 3}}}),
               "vector_width must be 1, 2, 4, 8 or 16");
  EXPECT_ERROR(ValueError, make_positional_candidate("gemm_nn", {1, 8, 16, 8, 1, 4, 1, 4, 8, 4}),
               "load_x * load_y");
  EXPECT_ERROR(ValueError, make_positional_candidate("gemm_nn", {1, 2, 3}), "12", "not 3");
  EXPECT_ERROR(ValueError, make_positional_candidate("reduce_1d", {1, 64, 8, fetch_from_local}),
               "FETCH_FROM_LOCAL");
}

}  // namespace
}  // namespace tilewright::test
