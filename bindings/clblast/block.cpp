#include "block.hpp"

#include <algorithm>
#include <limits>

namespace tilewright::blas {
namespace {

using std::int64_t;

constexpr size_t max_elements = size_t{1} << 56;

Block checked(const Role& role, DType dtype, const BufferArgument& argument, Form form,
              size_t lines, size_t length) {
  const auto& [buffer, offset, step] = argument;
  require(lines > 0 && length > 0, StatusCode::kInvalidDimension);
  if (role.invalid_step) require(step >= length, *role.invalid_step);
  size_t bytes = 0;
  require(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr) == CL_SUCCESS,
          role.invalid_buffer);
  const size_t end = advanced(advanced(offset, lines - 1, step), 1, length);
  const size_t capacity = bytes / size_of(dtype);
  require(end <= capacity, role.small_buffer);
  // The buffer does not bound the count of lines that overlap.
  require(advanced(0, lines, length) <= max_elements, StatusCode::kInvalidDimension);
  return {.buffer = buffer,
          .capacity = static_cast<int64_t>(capacity),
          .dtype = dtype,
          .form = form,
          .offset = static_cast<int64_t>(offset),
          .lines = static_cast<int64_t>(lines),
          .length = static_cast<int64_t>(length),
          // A single line may come with any step at all.
          .step = static_cast<int64_t>(std::min(step, end)),
          .role = role};
}

}  // namespace

ArrayForm Block::array_form() const {
  ArrayForm result{dtype, {}, {}};
  const auto add_axis = [&](int64_t extent, int64_t stride) {
    result.shape.push_back(extent);
    result.strides.push_back(stride);
  };
  if (stack.count > 1) add_axis(stack.count, stack.stride);
  if (form == Form::columns) add_axis(length, 1);
  if (form != Form::scalar) add_axis(lines, step);
  if (form == Form::rows) add_axis(length, 1);
  return result;
}

Block scalar_block(DType dtype, const BufferArgument& argument) {
  return checked(role::scalar, dtype, argument, Form::scalar, 1, 1);
}

Block vector_block(const Role& role, DType dtype, const BufferArgument& argument, size_t n) {
  return checked(role, dtype, argument, Form::elements, n, 1);
}

Block matrix_block(const Role& role, DType dtype, const BufferArgument& argument, size_t m,
                   size_t n, clblast::Layout layout, clblast::Transpose transpose) {
  const bool by_rows =
      (layout == clblast::Layout::kRowMajor) == (transpose == clblast::Transpose::kNo);
  return by_rows ? checked(role, dtype, argument, Form::rows, m, n)
                 : checked(role, dtype, argument, Form::columns, n, m);
}

size_t advanced(size_t first, size_t steps, size_t step) {
  constexpr size_t most = std::numeric_limits<size_t>::max();
  return step != 0 && steps > (most - first) / step ? most : first + steps * step;
}

int64_t disjoint_copies(const Block& block, int64_t stride) {
  if (stride >= block.span()) return std::numeric_limits<int64_t>::max();
  // Copies may also stand side by side, each in the gaps between the others' lines.
  return stride >= block.length ? (block.step - block.length) / stride + 1 : 1;
}

}  // namespace tilewright::blas
