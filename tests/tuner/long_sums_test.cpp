// The verifier rejects a candidate that adds a long sum one term after another.
#include "tuner/measure/long_sums.hpp"

#include <array>
#include <numeric>

#include "tests/support/support.hpp"
#include "tests/tuner/templates.hpp"
#include "tuner/measure/runner.hpp"

namespace tilewright::tuner {
namespace {

using test::contains;

/// Gives long sums the results of a kernel with 16 lanes, each of which adds serially.
class SerialRunner : public Runner {
 public:
  using Runner::Runner;

 protected:
  std::vector<Event> launch(const Candidate& candidate, const Statement& statement) override {
    const StepInfo step = explain(statement).at(0);
    std::vector<Event> events = Runner::launch(candidate, statement);
    const int64_t length = step.sizes.at(step.template_name == "reduce_2d_cols" ? "M" : "N");
    if (length < 100'000) return events;

    const bool scans = step.template_name == "scan_1d";
    const auto element = static_cast<float>(LongSums::element);
    std::vector<float> results(statement.target().size());
    std::array<float, 16> lanes{};
    const auto total = [&] { return std::accumulate(lanes.begin(), lanes.end(), 0.0F); };
    for (int64_t at = 0; at < length; ++at) {
      lanes[at % lanes.size()] += scans ? element : element * element;
      if (scans) results[at] = total();
    }
    if (!scans) results.assign(results.size(), total());
    statement.target().write(results.data());
    return events;
  }
};

TEST(LongSums, ASerialCandidateIsRejectedThoughItsShapesAreShort) {
  Runner healthy(default_device());
  SerialRunner serial(default_device());
  for (const std::string name : {"reduce_1d", "reduce_2d_rows", "reduce_2d_cols", "scan_1d"}) {
    const Request request{.action = Action::verify,
                          .tmpl = &builtin(name),
                          .candidates = {make_candidate(name, {"strided", {}})},
                          .shapes = {name.ends_with("1d") ? vector_of(100) : matrix_of(50, 100)}};
    EXPECT_EQ(healthy.handle(request).failure, "") << name;
    const Reply reply = serial.handle(request);
    EXPECT_TRUE(contains(reply.failure, {"equal terms is off by"})) << name;
    EXPECT_EQ(reply.fault, FailureKind::correctness) << name;
  }
}

TEST(LongSums, RightCandidatesPassInEveryFloat) {
  Runner runner(default_device());
  for (const DType dtype : {float16, bfloat16, float64}) {
    if (dtype == float64 && !test::device_info().has_float64) continue;
    for (const std::string name : {"reduce_1d", "scan_1d"}) {
      const Request request{.action = Action::verify,
                            .tmpl = &builtin(name),
                            .dtype = dtype,
                            .candidates = {make_candidate(name, {"contiguous", {}})},
                            .shapes = {vector_of(1001)}};
      EXPECT_EQ(runner.handle(request).failure, "") << name << " " << name_of(dtype);
    }
  }
}

}  // namespace
}  // namespace tilewright::tuner
