#include <tilewright/elementwise.hpp>
#include <tilewright/linalg.hpp>

#include "runtime/session.hpp"
#include "templates/gemm/product.hpp"

namespace tilewright {

using runtime::Session;
using runtime::View;

Array dot(Array a, Array b, std::optional<Precision> precision) {
  return runtime::transform(a, "dot", [&](Session& session, View left) {
    return kernels::dot(std::move(left), session.take(b), precision);
  });
}

Array matmul(Array a, Array b, std::optional<Precision> precision) {
  return runtime::transform(a, "matmul", [&](Session& session, View left) {
    return kernels::matmul(std::move(left), session.take(b), precision);
  });
}

Array matmul_as(DType dtype, Array a, Array b, std::optional<Precision> precision) {
  return runtime::transform(a, "matmul", [&](Session& session, View left) {
    return kernels::matmul(std::move(left), session.take(b), precision, dtype);
  });
}

Array outer(Array a, Array b) {
  a = a.reshape({a.size(), 1});
  b = b.reshape({1, b.size()});
  return std::move(a) * std::move(b);
}

}  // namespace tilewright
