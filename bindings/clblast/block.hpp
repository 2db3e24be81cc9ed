// Where a routine's operands lie in the caller's buffers, checked as CLBlast checks them.
#pragma once

#include <cstdint>
#include <optional>

#include <tilewright/routine.hpp>

#include "status.hpp"

namespace tilewright::blas {

/// An operand as the caller passes it. Positions count elements.
struct BufferArgument {
  cl_mem buffer;
  size_t offset;
  /// A vector's increment, or a matrix's leading dimension.
  size_t step = 1;
};

/// The codes that name one operand's faults.
struct Role {
  StatusCode invalid_buffer;
  /// Nothing if lines may overlap.
  std::optional<StatusCode> invalid_step;
  StatusCode small_buffer;
};

namespace role {
using enum StatusCode;
inline constexpr Role a{kInvalidMatrixA, kInvalidLeadDimA, kInsufficientMemoryA};
inline constexpr Role b{kInvalidMatrixB, kInvalidLeadDimB, kInsufficientMemoryB};
inline constexpr Role c{kInvalidMatrixC, kInvalidLeadDimC, kInsufficientMemoryC};
inline constexpr Role batched_a{kInvalidMatrixA, std::nullopt, kInsufficientMemoryA};
inline constexpr Role batched_b{kInvalidMatrixB, std::nullopt, kInsufficientMemoryB};
inline constexpr Role x{kInvalidVectorX, kInvalidIncrementX, kInsufficientMemoryX};
inline constexpr Role y{kInvalidVectorY, kInvalidIncrementY, kInsufficientMemoryY};
#if CLBLAST_VERSION_MAJOR * 100 + CLBLAST_VERSION_MINOR >= 107
inline constexpr Role z{kInvalidVectorZ, kInvalidIncrementZ, kInsufficientMemoryZ};
#else
/// Before 1.7, CLBlast has no codes for z, and gives those of y.
inline constexpr Role z = y;
#endif
inline constexpr Role scalar{kInvalidVectorScalar, std::nullopt, kInsufficientMemoryScalar};
}  // namespace role

/// What a block's lines are.
enum class Form : std::uint8_t { scalar, elements, rows, columns };

/// A leading axis over copies of a block, if there are several.
struct Stack {
  std::int64_t count = 1;
  std::int64_t stride = 0;
};

/// `lines` runs of `length` neighbouring elements, `step` apart, that fit their buffer.
struct Block {
  cl_mem buffer;
  /// The elements in the whole buffer.
  std::int64_t capacity;
  DType dtype;
  Form form;
  std::int64_t offset;
  std::int64_t lines;
  std::int64_t length;
  std::int64_t step;
  Role role;
  Stack stack{};

  ArrayForm array_form() const;
  /// From the first element of one copy to its last.
  std::int64_t span() const { return (lines - 1) * step + length; }
};

// Each of these refuses a zero extent, then a short step, an invalid buffer and a small one.

Block scalar_block(DType dtype, const BufferArgument& argument);
Block vector_block(const Role& role, DType dtype, const BufferArgument& argument, size_t n);
/// A matrix that has `m` rows and `n` columns once it is transposed as asked.
Block matrix_block(const Role& role, DType dtype, const BufferArgument& argument, size_t m,
                   size_t n, clblast::Layout layout,
                   clblast::Transpose transpose = clblast::Transpose::kNo);

/// `first + steps * step`, or the largest size if that overflows.
size_t advanced(size_t first, size_t steps, size_t step);

/// How many copies of the block, `stride` apart, are sure to share no element. At least one.
std::int64_t disjoint_copies(const Block& block, std::int64_t stride);

}  // namespace tilewright::blas
