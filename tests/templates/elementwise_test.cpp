// The sweep's cases for elementwise work: products of two operands, computed on the host too.
#include "core/layout.hpp"
#include "tests/templates/grid_cases.hpp"

namespace tilewright::test {
namespace {

class ElementwiseCases : public GridCases {
 public:
  using GridCases::GridCases;

  std::vector<std::string> uses() const override { return {"multiply"}; }

  Case pose(const Ingredients& given) const override {
    const auto [m, n, batch] = GridSizes(given.sizes);
    // With a bias, which no axes merge across, the operands may lie the same way.
    const bool across = has_rows() && given.form.epilogue != Epilogue::bias;
    const Shape shape = batched(batch, has_rows() ? Shape{m, n} : Shape{n});
    const Guarded a = given.input(0, shape);
    const Guarded b = given.input(1, across ? batched(batch, {n, m}) : shape);
    Values expected(core::count(shape));
    for (int64_t at = 0; at < std::ssize(expected); ++at) {
      const int64_t within = at % (m * n);
      expected[at] = a[at] * b[across ? at - within + within % n * m + within / n : at];
    }
    return {{a.array() * (across ? swap_last_axes(b.array()) : b.array())}, {expected}};
  }
};

const bool has_elementwise_cases = register_cases<ElementwiseCases>("elementwise");

}  // namespace
}  // namespace tilewright::test
