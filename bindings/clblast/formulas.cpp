#include "formulas.hpp"

#include <tilewright/elementwise.hpp>
#include <tilewright/linalg.hpp>
#include <tilewright/reductions.hpp>

namespace tilewright::blas::formula {
namespace {

DType working_dtype(DType dtype) { return dtype == float16 ? float32 : dtype; }

bool equals(const Coefficient& coefficient, double number) {
  const double* value = std::get_if<double>(&coefficient);
  return value != nullptr && *value == number;
}

Array scaled(const Coefficient& alpha, Array x) {
  if (const DType working = working_dtype(x.dtype()); working != x.dtype())
    x = std::move(x).astype(working);
  if (equals(alpha, 1)) return x;
  return std::visit([&](const auto& factor) { return factor * std::move(x); }, alpha);
}

Array plus_old(const Terms& terms, Array value) {
  if (equals(terms.beta, 0)) return value;
  Array old = scaled(terms.beta, terms.old);
  if (const Array* each = std::get_if<Array>(&terms.beta); each != nullptr && each->ndim() > 0)
    old = where(*each == 0, 0, std::move(old));
  return std::move(old) + std::move(value);
}

}  // namespace

Array copy(const Terms& terms) { return terms.a; }
Array scal(const Terms& terms) { return scaled(terms.alpha, terms.old); }
Array axpby(const Terms& terms) { return plus_old(terms, scaled(terms.alpha, terms.a)); }

Array had(const Terms& terms) {
  Array value = scaled(terms.alpha, terms.a) * terms.b;
  return plus_old(terms, std::move(value));
}

Array product(const Terms& terms) {
  Array value = matmul_as(working_dtype(terms.a.dtype()), terms.a, terms.b);
  return plus_old(terms, scaled(terms.alpha, std::move(value)));
}

Array dot(const Terms& terms) { return tilewright::dot(terms.a, terms.b); }
Array nrm2(const Terms& terms) { return norm(terms.a); }
Array asum(const Terms& terms) { return tilewright::sum(abs(terms.a)); }
Array sum(const Terms& terms) { return tilewright::sum(terms.a); }

Array amax(const Terms& terms) { return argmax(abs(terms.a)); }
Array amin(const Terms& terms) { return argmin(abs(terms.a)); }
Array max(const Terms& terms) { return argmax(terms.a); }
Array min(const Terms& terms) { return argmin(terms.a); }

}  // namespace tilewright::blas::formula
