#include "scattered.hpp"

#include <tilewright/elementwise.hpp>
#include <tilewright/manipulation.hpp>

namespace tilewright::blas {
namespace {

using std::int64_t;

Array whole_buffer(const BlasCall& call, Block block) {
  block.form = Form::elements;
  block.offset = 0;
  block.lines = block.capacity;
  block.length = block.step = 1;
  return call.open(block);
}

Array positions(const BlasCall& call, const Block& block, const std::vector<int64_t>& offsets) {
  const auto count_to = [&](int64_t end) {
    return counter(Scalar(0, int64)).array(end, call.context());
  };
  Array all = call.upload(offsets).reshape({-1, 1, 1}) +
              count_to(block.lines).reshape({-1, 1}) * block.step + count_to(block.length);
  return all.reshape({-1});
}

}  // namespace

Scattered::Scattered(const BlasCall& call, const Block& block, const std::vector<int64_t>& offsets)
    : block_(block),
      elements_(permuted(whole_buffer(call, block), positions(call, block, offsets))) {}

Array Scattered::gather() const {
  Shape shape{-1, block_.lines};
  if (block_.form != Form::elements) shape.push_back(block_.length);
  return reordered(elements_.array().reshape(shape));
}

void Scattered::scatter(const Array& stack) const {
  tilewright::copy(reordered(stack).reshape({-1}), elements_);
}

Array Scattered::reordered(const Array& stack) const {
  return block_.form == Form::columns ? transpose(stack, {0, 2, 1}) : stack;
}

}  // namespace tilewright::blas
