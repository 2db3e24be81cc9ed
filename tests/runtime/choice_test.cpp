// Overrides, profiles and fall-backs, as a context applies them.
#include "tests/support/profiles.hpp"
#include "tests/support/quirks.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

StepInfo step_on(const Context& context, const std::optional<Queue>& queue = std::nullopt) {
  return explain(counting({10}, context) + 1, queue).at(0);
}

int64_t fill_on(const Context& context) { return step_on(context).candidate.parameters.at("fill"); }

/// A context that overrates its device, as one does whose fused kernel needs many registers.
Context overrating_context() {
  core::DeviceInfo info = device_info();
  info.max_group_size = 1 << 20;
  return new_context(info);
}

TEST(Choices, AnOverrideHoldsForOneQueueTemplateAndDtype) {
  const Context context = new_context();
  context.load_profile_json(marked_profile(device_info().identity, 5));
  const Queue queue = context.add_queue();
  const Candidate wanted = make_candidate("elementwise_1d", {"contiguous", {{"fill", 7}}});
  queue.set_override("elementwise_1d", float64, wanted);
  queue.set_override("reduce_1d", float32, wanted);
  EXPECT_TRUE(contains(step_on(context, queue).origin, {"profile"}));

  queue.set_override("elementwise_1d", float32, {"contiguous", {{"fill", 7}}});
  EXPECT_EQ(queue.get_override("elementwise_1d", float32), wanted);
  EXPECT_EQ(step_on(context, queue).origin, "override");
  EXPECT_EQ(step_on(context, queue).candidate, wanted);
  EXPECT_EQ(fill_on(context), 5);

  queue.clear_override("elementwise_1d", float32);
  EXPECT_FALSE(queue.get_override("elementwise_1d", float32));
  EXPECT_TRUE(contains(step_on(context, queue).origin, {"profile"}));
}

TEST(Choices, AnInvalidOverrideIsRefused) {
  const Queue queue = new_context().queue();
  EXPECT_ERROR(ValueError,
               queue.set_override("elementwise_2d", float32,
                                  {"strided", {{"group_m", 1024}, {"group_n", 1024}}}),
               "1048576 items", "limit");
  EXPECT_ERROR(ValueError, queue.set_override("gemm_nn", float32, {"tiled", {{"item_n", 7}}}),
               "gemm_nn", "item_n must be a multiple of vector_width");
  EXPECT_ERROR(ValueError, queue.set_override("fft", float32, {}), "unknown template");
  EXPECT_FALSE(queue.get_override("gemm_nn", float32));
}

TEST(Choices, CachedPlansFollowChanges) {
  const Context context = new_context();
  const Array x = counting({10}, context);
  const auto compiles_after_a_run = [&] {
    EXPECT_EQ(download(x + 1).back(), 10);
    return context.statistics().compiles;
  };
  EXPECT_EQ(compiles_after_a_run(), 1);
  context.load_profile_json(profile_text(
      device_info().identity, entry_text("elementwise_1d", "contiguous", R"("vector_width": 2)")));
  EXPECT_EQ(compiles_after_a_run(), 2);
  context.queue().set_override("elementwise_1d", float32, {"contiguous", {{"vector_width", 1}}});
  EXPECT_EQ(compiles_after_a_run(), 3);
}

TEST(Choices, ANewContextFindsTheUsersProfile) {
  const Folder home;
  const Variable data("XDG_DATA_HOME", home.path());
  const std::string path =
      home.write("tilewright/mine.json", marked_profile(device_info().identity, 5));
  const Context context(default_device());
  EXPECT_TRUE(contains(step_on(context).origin, {path}));
  EXPECT_EQ(fill_on(context), 5);
  context.search_profiles(false);
  EXPECT_EQ(step_on(context).origin, "untuned");
}

TEST(Choices, ABrokenProfileChangesNothing) {
  const Folder folder;
  const Context context = new_context();
  context.load_profile(folder.write("good.json", marked_profile(device_info().identity, 5)));
  const std::string broken = marked_profile(device_info().identity, -1);
  EXPECT_ERROR(ProfileError, context.load_profile(folder.write("bad.json", broken)), "bad.json",
               "parameters.fill", "not -1");
  EXPECT_ERROR(ProfileError, context.load_profile_json(broken), "parameters.fill");
  EXPECT_EQ(fill_on(context), 5);
}

TEST(Choices, AWinnerOfOneShapeIsRightAtOthers) {
  const Context context = new_context();
  context.load_profile_json(profile_text(device_info().identity, R"({
    "template": "reduce_1d", "dtype": "float32", "covers": {},
    "candidates": [{"variant": "strided", "parameters": {"group_n": 16, "groups_n": 64}}],
    "shapes": [{"sizes": {"N": 4096}, "winner": 0}]})"));
  for (const int64_t length : {4096, 2, 63, 4097}) {
    const Array total = sum(counting({length}, context));
    EXPECT_TRUE(contains(explain(total).at(0).origin, {"profile"}));
    EXPECT_EQ(total.item<int64_t>(), length * (length - 1) / 2);
  }
}

TEST(Choices, ACandidateThatFailsGivesWayToTheNext) {
  const Context context = overrating_context();
  context.load_profile_json(
      profile_text(device_info().identity,
                   entry_text("elementwise_2d", "strided", R"("group_m": 1024, "group_n": 64)")));
  const Array a = counting({2, 3}, context);
  const Statement statement = assign(a, a + counting({3}, context));
  EXPECT_TRUE(contains(explain(statement).at(0).origin, {"profile"}));
  EXPECT_EQ(enqueue(statement).events.size(), 1);
  EXPECT_EQ(download(a), (Values{0, 2, 4, 3, 5, 7}));
  EXPECT_EQ(explain(statement).at(0).origin, "untuned");

  const int64_t compiles = context.statistics().compiles;
  EXPECT_EQ(download(enqueue(statement).result), (Values{0, 3, 6, 3, 6, 9}));
  EXPECT_EQ(context.statistics().compiles, compiles);
}

TEST(Choices, AnOverrideThatFailsRaises) {
  const Context context = overrating_context();
  context.queue().set_override("elementwise_2d", float32,
                               {"strided", {{"group_m", 1024}, {"group_n", 64}}});
  const Array sums = counting({2, 3}, context) + counting({3}, context);
  const int64_t bytes = context.statistics().bytes_in_use;
  EXPECT_ERROR(DeviceError, evaluate(sums), "elementwise");
  EXPECT_TRUE(sums.is_pending());
  EXPECT_EQ(context.statistics().bytes_in_use, bytes + queue_bytes());
  context.queue().clear_override("elementwise_2d", float32);
  EXPECT_EQ(download(sums), (Values{0, 2, 4, 3, 5, 7}));
}

}  // namespace
}  // namespace tilewright::test
