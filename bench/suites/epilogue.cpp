#include <fmt/core.h>

#include "bench/harness/check.hpp"
#include "bench/harness/rotation.hpp"
#include "bench/peers/peers.hpp"
#include "bench/peers/tilewright.hpp"
#include "bench/suites/sections.hpp"

namespace bench {
namespace {

std::int64_t launches_in_a_call(const Job& job) {
  const std::int64_t before = job.launches();
  job.call();
  return job.launches() - before;
}

void print_row(const Epilogue& relu, const Epilogue& gelu) {
  fmt::print("{:<30}{:>11.1f}{:>11.1f}{:>8.3f}{:>11.1f}{:>8.3f}{:>6}{:>2}{:>2}",
             to_string(relu.product), relu.bare_microseconds, relu.microseconds, relu.ratio(),
             gelu.microseconds, gelu.ratio(), relu.bare_launches, relu.launches, gelu.launches);
  if (const auto peer = relu.peer_microseconds) {
    fmt::print("{:>11.1f} ({:.2f})", *peer, *peer / relu.microseconds);
  }
  fmt::print("\n");
}

void measure(Run& run, const std::vector<Contender>& peers, const BlasProblem& product) {
  const BlasProblem with_relu = with_epilogue(product, Activation::relu);
  const Operands operands = run.operands(with_relu);
  // Our jobs share their buffers, so that only the kernels differ.
  const std::vector<DeviceOperands> copies = upload_copies(run.context, operands);
  const auto ours = [&](const char* name, Activation activation) {
    return rotating(copies,
                    std::bind_front(tilewright_job, name, with_epilogue(product, activation)));
  };
  std::vector<Job> jobs{ours("the bare product", Activation::none),
                        ours("the product with ReLU", Activation::relu),
                        ours("the product with GELU", Activation::gelu)};
  const EpilogueCheck check(with_relu, operands, run.mode.precision, jobs[0]);
  check(jobs[1], Activation::relu);
  check(jobs[2], Activation::gelu);
  for (const Contender& peer : peers) {
    run.attempt("cuBLASLt on " + to_string(product), [&] {
      const Job job = peer.prepare(with_relu, operands);
      check(job, Activation::relu);
      jobs.push_back(job);
    });
  }

  const std::vector<double> times = time_interleaved(jobs, run.schedule);
  const std::int64_t bare_launches = launches_in_a_call(jobs[0]);
  const auto row_of = [&](std::size_t i, Activation activation) {
    return Epilogue{
        product,       activation,       times[i], times[0], launches_in_a_call(jobs[i]),
        bare_launches, jobs[i].explain()};
  };
  Epilogue relu = row_of(1, Activation::relu);
  const Epilogue gelu = row_of(2, Activation::gelu);
  jobs[0].wait();
  if (times.size() > 3) relu.peer_microseconds = times[3];
  print_row(relu, gelu);
  for (const Epilogue& row : {relu, gelu}) run.rows().epilogues.push_back(row);
  for (const tw::StepInfo& step : gelu.steps) run.show(step);
}

}  // namespace

void measure_epilogue(Run& run) {
  std::vector<Contender> peers;
  if (run.gpu_suite()) add_peer(peers, "cublas", run);
  fmt::print("\n{:<30}{:>11}{:>11}{:>8}{:>11}{:>8}{:>10}{}\n", "dot(A, B) + bias, activated",
             "bare, us", "ReLU, us", "ratio", "GELU, us", "ratio", "launches",
             peers.empty() ? "" : "  cuBLASLt's ReLU, us (our speed over its)");
  for (const BlasProblem& product : run.problems_for_epilogues()) {
    run.attempt("epilogue of " + to_string(product), [&] { measure(run, peers, product); });
  }
}

}  // namespace bench
