#include "tests/clblast/operands.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "core/element.hpp"

namespace tilewright::test {

// These three are never destroyed, since the driver may be gone by then.
const cl::Device& blas_device() {
  static const auto& device = *new cl::Device(default_device().native(), true);
  return device;
}

const cl::Context& blas_context() {
  static const auto& context = *new cl::Context(blas_device());
  return context;
}

cl_command_queue* blas_queue() {
  static auto& queue = *new cl::CommandQueue(blas_context(), blas_device());
  return &queue();
}

int64_t launches_of(const std::function<void()>& call) {
  const Context context = Context::adopt(*blas_queue());
  const int64_t before = context.statistics().launches;
  call();
  return context.statistics().launches - before;
}

Offsets spaced(size_t count, size_t stride, size_t first) {
  Offsets offsets(count);
  for (size_t at = 0; at < count; ++at) offsets[at] = first + at * stride;
  return offsets;
}

Matrices::Matrices(DType dtype, size_t rows, size_t columns, bool by_rows, size_t step,
                   Offsets offsets)
    : dtype_(dtype),
      rows_(rows),
      columns_(columns),
      by_rows_(by_rows),
      step_(step),
      offsets_(std::move(offsets)) {
  static std::mt19937 random(5);
  const size_t span = by_rows ? (rows - 1) * step + columns : (columns - 1) * step + rows;
  expected_.resize(*std::max_element(offsets_.begin(), offsets_.end()) + span);
  for (double& value : expected_) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  upload();
}

double& Matrices::operator()(size_t row, size_t column, size_t member) {
  return expected_.at(offsets_[member] + (by_rows_ ? row * step_ + column : column * step_ + row));
}

void Matrices::fill(const Values& values) {
  const size_t size = rows_ * columns_;
  for (size_t at = 0; at < offsets_.size() * size; ++at)
    (*this)(at % size / columns_, at % columns_, at / size) = values[at % values.size()];
  upload();
}

void Matrices::upload() {
  const size_t size = size_of(dtype_);
  std::vector<char> bytes(expected_.size() * size);
  for (size_t at = 0; at < expected_.size(); ++at) {
    core::store_element(dtype_, expected_[at], &bytes[at * size]);
    expected_[at] = core::load_element(dtype_, &bytes[at * size]).as<double>();
  }
  buffer_ = cl::Buffer(blas_context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
}

AssertionResult Matrices::is_right(cl_command_queue queue) const {
  const size_t size = size_of(dtype_);
  std::vector<char> bytes(expected_.size() * size);
  driver::check(clEnqueueReadBuffer(queue, buffer(), CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                    nullptr, nullptr),
                "reading");
  const double arithmetic = dtype_ == float64 ? 1e-13 : is_floating(dtype_) ? 2e-5 : 0;
  const double rounding = dtype_ == float16 ? 0x1p-11 : 0;
  for (size_t at = 0; at < expected_.size(); ++at) {
    const auto found = core::load_element(dtype_, &bytes[at * size]).as<double>();
    const double wanted = expected_[at];
    if (std::abs(found - wanted) <= arithmetic + (arithmetic + rounding) * std::abs(wanted) ||
        (std::isnan(found) && std::isnan(wanted)))
      continue;
    return testing::AssertionFailure() << "element " << at << " is " << found << ", not " << wanted;
  }
  return testing::AssertionSuccess();
}

void expect_product(size_t m, size_t n, size_t k, double alpha, Matrices& a, Matrices& b,
                    double beta, Matrices& c, size_t member) {
  for (size_t row = 0; row < m; ++row) {
    for (size_t column = 0; column < n; ++column) {
      double total = 0;
      for (size_t at = 0; at < k; ++at) total += a(row, at, member) * b(at, column, member);
      double& result = c(row, column, member);
      result = alpha * total + (beta == 0 ? 0 : beta * result);
    }
  }
}

}  // namespace tilewright::test
