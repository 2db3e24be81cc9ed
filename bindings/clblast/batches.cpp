#include "batches.hpp"

#include <algorithm>
#include <vector>

#include "runs.hpp"
#include "scattered.hpp"

namespace tilewright::blas {
namespace {

using std::int64_t;

BufferArgument first_of(const Listed& operand) {
  require(operand.offsets != nullptr, StatusCode::kInvalidValue);
  return {operand.buffer, operand.offsets[0], operand.step};
}

/// The member that reaches furthest, by which the operands of products are checked.
BufferArgument furthest(const Listed& operand, size_t count) {
  BufferArgument argument = first_of(operand);
  argument.offset = *std::max_element(operand.offsets, operand.offsets + count);
  return argument;
}

BufferArgument furthest(const Strided& operand, size_t count) {
  BufferArgument argument = operand.first;
  argument.offset = advanced(argument.offset, count - 1, operand.stride);
  return argument;
}

void require_fit(const Block& block, size_t offset) {
  require(offset <= static_cast<size_t>(block.capacity - block.span()), block.role.small_buffer);
}

std::vector<BatchMember> members_of(const PerSlot<const size_t*>& offsets, const Numbers& alphas,
                                    const Numbers& betas, size_t count) {
  require(alphas && betas, StatusCode::kInvalidValue);
  std::vector<BatchMember> members(count);
  for (size_t at = 0; at < count; ++at) {
    for (const BatchSlot slot : {output, left, right})
      members[at].offsets[slot] = static_cast<int64_t>(offsets[slot][at]);
    members[at].alpha = alphas(at);
    members[at].beta = betas(at);
  }
  return members;
}

Block stacked(Block block, int64_t offset, const Stack& stack) {
  block.offset = offset;
  block.stack = stack;
  return block;
}

Scattered scattered(const BlasCall& call, const Block& block, BatchRun run, BatchSlot slot) {
  std::vector<int64_t> offsets;
  offsets.reserve(run.size());
  for (const BatchMember& member : run) offsets.push_back(member.offsets[slot]);
  return {call, block, offsets};
}

/// The run's operands in one slot: in place if they are evenly spaced, else a copy.
Array open_run(const BlasCall& call, const Block& block, BatchRun run, BatchSlot slot) {
  if (!is_evenly_spaced(run, slot)) return scattered(call, block, run, slot).gather();
  return call.open(
      stacked(block, run.front().offsets[slot], {std::ssize(run), first_gap(run, slot)}));
}

/// Calls `compute(run, target)`, which must write the target, for each run.
template <class Compute>
void compute_runs(BlasCall& call, std::vector<BatchMember> members, const PerSlot<Block>& blocks,
                  const Compute& compute) {
  for (const BatchRun run : divide_into_runs(members, blocks)) {
    if (is_evenly_spaced(run, output)) {
      compute(run, open_run(call, blocks[output], run, output));
      continue;
    }
    const Scattered outputs = scattered(call, blocks[output], run, output);
    const Array target = outputs.gather();
    compute(run, target);
    outputs.scatter(target);
    call.outdate_event();
  }
}

template <class Value>
Array upload_scalars(const BlasCall& call, BatchRun run, double BatchMember::*scalar) {
  std::vector<Value> values;
  values.reserve(run.size());
  for (const BatchMember& member : run) values.push_back(static_cast<Value>(member.*scalar));
  return call.upload(values);
}

/// The run's `scalar`, in a shape that broadcasts over its `target`.
Coefficient coefficient(const BlasCall& call, BatchRun run, double BatchMember::*scalar,
                        const Array& target) {
  if (count_alike(run, scalar) == run.size()) return run.front().*scalar;
  const Array each = call.dtype() == float64 ? upload_scalars<double>(call, run, scalar)
                                             : upload_scalars<float>(call, run, scalar);
  Shape shape = Shape::filled(target.ndim(), 1);
  shape[0] = std::ssize(run);
  return each.reshape(shape);
}

}  // namespace

void axpy_batched(BlasCall& call, size_t n, const Numbers& alphas, const Listed& x, const Listed& y,
                  size_t count) {
  require(count > 0, StatusCode::kInvalidBatchCount);
  const Block read = vector_block(role::x, call.dtype(), first_of(x), n);
  const Block written = vector_block(role::y, call.dtype(), first_of(y), n);
  for (size_t member = 1; member < count; ++member) {
    require_fit(read, x.offsets[member]);
    require_fit(written, y.offsets[member]);
  }
  const auto compute = [&](BatchRun run, const Array& target) {
    call.store(target, formula::axpby({.old = target,
                                       .a = open_run(call, read, run, left),
                                       .alpha = coefficient(call, run, &BatchMember::alpha, target),
                                       .beta = 1.0}));
  };
  const Numbers ones = [](size_t) { return 1.0; };
  // With only one input, x fills both slots.
  compute_runs(call, members_of({y.offsets, x.offsets, x.offsets}, alphas, ones, count),
               {written, read, read}, compute);
}

void gemm_batched(BlasCall& call, const GemmShape& shape, const Numbers& alphas, const Listed& a,
                  const Listed& b, const Numbers& betas, const Listed& c, size_t count) {
  require(count > 0, StatusCode::kInvalidBatchCount);
  const GemmBlocks blocks = gemm_blocks(call.dtype(), shape, furthest(a, count), furthest(b, count),
                                        furthest(c, count), role::batched_a, role::batched_b);
  const auto compute = [&](BatchRun run, const Array& target) {
    call.store(target, formula::product({target, open_run(call, blocks.a, run, left),
                                         open_run(call, blocks.b, run, right),
                                         coefficient(call, run, &BatchMember::alpha, target),
                                         coefficient(call, run, &BatchMember::beta, target)}));
  };
  compute_runs(call, members_of({c.offsets, a.offsets, b.offsets}, alphas, betas, count),
               {blocks.c, blocks.a, blocks.b}, compute);
}

void gemm_strided_batched(BlasCall& call, const GemmShape& shape, double alpha, const Strided& a,
                          const Strided& b, double beta, const Strided& c, size_t count) {
  require(count > 0, StatusCode::kInvalidBatchCount);
  require(c.stride > 0, StatusCode::kInvalidDimension);
  const GemmBlocks blocks =
      gemm_blocks(call.dtype(), shape, furthest(a, count), furthest(b, count), furthest(c, count));
  const size_t most = disjoint_copies(blocks.c, static_cast<int64_t>(c.stride));
  for (size_t done = 0; done < count; done += most) {
    const auto part = [&](const Block& block, const Strided& operand) {
      return stacked(block, operand.first.offset + done * operand.stride,
                     {static_cast<int64_t>(std::min(most, count - done)),
                      static_cast<int64_t>(operand.stride)});
    };
    const Block lefts = part(blocks.a, a);
    const Block rights = part(blocks.b, b);
    call.store({formula::product, part(blocks.c, c), &lefts, &rights, alpha, beta});
  }
}

}  // namespace tilewright::blas
