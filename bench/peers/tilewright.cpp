#include "bench/peers/tilewright.hpp"

#include <stdexcept>

#include "bench/harness/rotation.hpp"
#include "bench/peers/raw_kernel.hpp"

namespace bench {
namespace {

/// A BLAS operand op(x) of rows x columns, as the row-major array that is its transpose.
tw::Array as_row_major(const BlasProblem& p, const tw::Array& x, bool trans, std::int64_t rows,
                       std::int64_t columns) {
  if (p.batch == 1) return trans ? x.reshape({rows, columns}).T() : x.reshape({columns, rows});
  return trans ? tw::transpose(x.reshape({p.batch, rows, columns}), {0, 2, 1})
               : x.reshape({p.batch, columns, rows});
}

tw::Array gelu(const tw::Array& x) {
  return 0.5 * x * (1 + tw::tanh(gelu_scale * (x + gelu_cubic * x * x * x)));
}

/// A column-major product is the row-major one with its operands swapped.
Job product_job(std::string name, const BlasProblem& p, const DeviceOperands& operands) {
  const tw::Array a = as_row_major(p, operands.inputs[0], p.trans_a, p.m, p.k);
  const tw::Array b = as_row_major(p, operands.inputs[1], p.trans_b, p.k, p.n);
  const tw::Array out = as_row_major(p, operands.output, false, p.m, p.n);
  if (p.batch > 1) return assignment(std::move(name), out, [=] { return tw::matmul(b, a); });
  if (p.activation == Activation::none) {
    return assignment(std::move(name), out, [=] { return tw::dot(b, a); });
  }
  return assignment(std::move(name), out, [=, bias = operands.inputs[2]] {
    return p.activation == Activation::relu ? tw::maximum(tw::dot(b, a) + bias, 0)
                                            : gelu(tw::dot(b, a) + bias);
  });
}

}  // namespace

DeviceOperands upload(const tw::Context& context, const Operands& operands) {
  const auto to_device = [&](Bytes bytes) {
    const std::size_t count = bytes.size() / tw::size_of(operands.dtype);
    return tw::array(bytes.data(), count, {std::int64_t(count)}, operands.dtype, context);
  };
  DeviceOperands arrays{{}, to_device(operands.output)};
  for (Bytes input : operands.inputs) arrays.inputs.push_back(to_device(input));
  return arrays;
}

std::vector<DeviceOperands> upload_copies(const tw::Context& context, const Operands& operands) {
  std::vector<DeviceOperands> copies{upload(context, operands)};
  while (std::ssize(copies) < operands.copies) {
    DeviceOperands copy{{}, copies[0].output.copy()};
    for (const tw::Array& input : copies[0].inputs) copy.inputs.push_back(input.copy());
    copies.push_back(std::move(copy));
  }
  return copies;
}

DeviceOperands allocate(const tw::Context& context, const BlasProblem& problem, tw::DType dtype) {
  DeviceOperands arrays{{}, tw::empty({problem.output_size()}, dtype, context)};
  for (std::int64_t size : problem.input_sizes()) {
    arrays.inputs.push_back(tw::empty({size}, dtype, context));
  }
  return arrays;
}

Job job_with_output(std::string name, const tw::Array& output) {
  return {.name = std::move(name),
          .wait = [queue = output.context().queue()] { queue.synchronize(); },
          .read =
              [output](void* host) {
                output.context().synchronize();
                output.read(host);
              },
          .block = std::bind_front(enqueue_blocker, output.context())};
}

Job launching_job(std::string name, const tw::Array& output, std::function<void()> call) {
  Job job = job_with_output(std::move(name), output);
  job.call = std::move(call);
  job.launches = [context = output.context()] { return context.statistics().launches; };
  return job;
}

Job tilewright_job(std::string name, const BlasProblem& p, const DeviceOperands& operands) {
  const std::vector<tw::Array>& in = operands.inputs;
  const tw::Array& out = operands.output;
  switch (p.routine) {
    case BlasRoutine::gemm:
      return product_job(std::move(name), p, operands);
    case BlasRoutine::gemv: {
      const tw::Array stored = in[0].reshape({p.n, p.m});
      const tw::Array a = p.trans_a ? stored : stored.T();
      return assignment(std::move(name), out, [a, x = in[1]] { return tw::dot(a, x); });
    }
    case BlasRoutine::axpy: {
      Job job = assignment(std::move(name), out, [x = in[0], y = out] { return y + alpha * x; });
      job.call = [x = in[0], y = out]() mutable { y += alpha * x; };
      return job;
    }
    case BlasRoutine::dot:
      return assignment(std::move(name), out.reshape({}),
                        [x = in[0], y = in[1]] { return tw::dot(x, y); });
    case BlasRoutine::fused:
      return assignment(std::move(name), out,
                        [a = in[0], b = in[1], c = in[2]] { return a * b + b * c - a * c; });
    case BlasRoutine::transpose:
      return assignment(std::move(name), out.reshape({p.m, p.n}),
                        [a = in[0].reshape({p.n, p.m})] { return a.T(); });
    case BlasRoutine::copy:
      return assignment(std::move(name), out, [a = in[0]] { return a; });
  }
  throw std::logic_error("unknown routine");
}

Job cumsum_job(const DeviceOperands& arrays) {
  return assignment("cumsum", arrays.output,
                    [x = arrays.inputs[0]] { return tw::cumsum(x, 0, x.dtype()); });
}

Contender library_on(const tw::Context& context, std::string name, std::string details,
                     const decltype(Contender::prepare_on)& prepare_on) {
  const auto prepare = [=](const BlasProblem& problem, const Operands& operands) {
    return rotating(upload_copies(context, operands), std::bind_front(prepare_on, problem));
  };
  return {std::move(name), std::move(details), prepare, prepare_on};
}

Contender tilewright_library(const tw::Context& context, const std::string& name,
                             std::string details) {
  return library_on(context, name, std::move(details),
                    [=](const BlasProblem& problem, const DeviceOperands& arrays) {
                      return tilewright_job(name, problem, arrays);
                    });
}

}  // namespace bench
