#include "tests/support/graphs.hpp"

namespace tilewright::test {
namespace {

DType dtype_of_result(Op which, DType a, DType b) {
  return op(which, data({2}, a), data({2}, b)).dtype();
}

TEST(Expressions, Float64AppearsOnlyWhenAskedFor) {
  EXPECT_EQ(dtype_of_result(Op::add, int64, float32), float32);
  EXPECT_EQ(dtype_of_result(Op::divide, int32, int32), float32);
  EXPECT_EQ(dtype_of_result(Op::add, float32, float64), float64);
  EXPECT_EQ(dtype_of_result(Op::add, int8, uint8), int16);
  EXPECT_EQ(dtype_of_result(Op::add, float16, bfloat16), float32);
}

TEST(Expressions, NumbersAreWeakUnlessGivenADtype) {
  EXPECT_EQ(op(Op::multiply, data({2}, float16), Scalar(0.5)).dtype(), float16);
  EXPECT_EQ(op(Op::multiply, data({2}, int8), Scalar(3)).dtype(), int8);
  EXPECT_EQ(op(Op::multiply, data({2}, int8), Scalar(0.5)).dtype(), float32);
  EXPECT_EQ(op(Op::multiply, data({2}), Scalar(0.5, float64)).dtype(), float64);
  EXPECT_ERROR(OverflowError, op(Op::add, data({2}, uint8), Scalar(300)), "300", "uint8");
}

TEST(Expressions, ShapesBroadcast) {
  EXPECT_EQ(op(Op::add, data({5, 1, 3}), data({4, 1})).shape(), (Shape{5, 4, 3}));
  EXPECT_EQ(product(data({7, 1, 2, 3}), data({5, 3, 4})).shape(), (Shape{7, 5, 2, 4}));
  EXPECT_EQ(product(data({3}), data({5, 3, 4})).shape(), (Shape{5, 4}));
  EXPECT_EQ(kernels::dot(data({7, 2, 3}), data({5, 3, 4}), Precision::ieee).shape(),
            (Shape{7, 2, 5, 4}));
  EXPECT_EQ(total(data({2, 3, 4}), {0, -1}).shape(), Shape{3});
}

TEST(Expressions, DeepChainsAreWalkedAndFreedWithoutRecursion) {
  constexpr size_t depth = 100000;
  View x = data({2});
  const std::weak_ptr<expression::Node> leaf = x.node;
  for (size_t step = 0; step < depth; ++step) x = op(Op::negative, std::move(x));
  std::vector<expression::Node*> nodes;
  { const expression::Walk walk(*x.node, nodes); }
  EXPECT_EQ(nodes.size(), depth + 1);
  x = {};
  EXPECT_TRUE(leaf.expired());
}

TEST(Expressions, KeysIgnoreBuffersScalarValuesAndAlignedShiftsAlone) {
  const auto key = [](const View& value) { return statement(data(value.shape()), value).key; };
  const auto scaled = [&](View x, double factor) {
    return key(op(Op::multiply, std::move(x), Scalar(factor)));
  };
  EXPECT_EQ(scaled(data({4, 4}), 2), scaled(data({4, 4}), 3));
  EXPECT_NE(scaled(data({4, 4}), 2), scaled(turned(data({4, 4})), 2));
  EXPECT_NE(scaled(data({4, 4}), 2), scaled(data({4, 4}, float16), 2));
  EXPECT_NE(scaled(data({4}), 2), scaled(part(data({5}), {Slice{1}}), 2));
  EXPECT_EQ(scaled(part(data({99}), {Slice{1, 5}}), 2),
            scaled(part(data({99}), {Slice{33, 37}}), 2));
  EXPECT_NE(key(total(data({4, 4}), 0)),
            key(kernels::ReducedAxes({4, 4}, 0, false, "max").fold(data({4, 4}), {Op::maximum})));

  const View x = data({4});
  EXPECT_NE(key(op(Op::add, x, x)), key(op(Op::add, x, data({4}))));
  EXPECT_NE(key(op(Op::add, x, x)), key(op(Op::subtract, x, x)));
  EXPECT_NE(key(op(Op::negative, x)), statement(x, op(Op::negative, x)).key);
}

}  // namespace
}  // namespace tilewright::test
