/// Making arrays. All are row-major and evaluated at once.
#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include <tilewright/array.hpp>

namespace tilewright {

/// An array whose elements are not set.
Array empty(const Shape& shape, DType dtype = float32, const Context& context = default_context());
Array zeros(const Shape& shape, DType dtype = float32, const Context& context = default_context());
Array ones(const Shape& shape, DType dtype = float32, const Context& context = default_context());
/// With no dtype: bool, int64 or float32, as `value` is.
Array full(const Shape& shape, Scalar value, std::optional<DType> dtype = std::nullopt,
           const Context& context = default_context());

/// `start`, `start + step`, ... short of `stop`. With no dtype: int64 for integers, else float32.
Array arange(Scalar start, Scalar stop, Scalar step = 1, std::optional<DType> dtype = std::nullopt,
             const Context& context = default_context());
inline Array arange(Scalar stop) { return arange(0, stop); }

/// `count` evenly spaced numbers from `start` on. The last is `stop`, or with no `endpoint`, one
/// step short of it. An integer dtype takes their floors.
Array linspace(double start, double stop, std::int64_t count = 50, bool endpoint = true,
               DType dtype = float32, const Context& context = default_context());

/// Ones on the diagonal that lies `k` above the main one. `columns` defaults to `rows`.
Array eye(std::int64_t rows, std::optional<std::int64_t> columns = std::nullopt, std::int64_t k = 0,
          DType dtype = float32, const Context& context = default_context());

/// A copy of `count` row-major host elements. Throws ValueError unless they fill the shape.
Array array(const void* data, std::size_t count, const Shape& shape, DType dtype,
            const Context& context = default_context());

/// A copy of row-major host values, in the given shape.
template <Element T>
Array array(const std::vector<T>& values, const Shape& shape,
            const Context& context = default_context()) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<std::uint8_t> bytes(values.begin(), values.end());
    return array(bytes.data(), bytes.size(), shape, boolean, context);
  } else {
    return array(values.data(), values.size(), shape, dtype_of<T>(), context);
  }
}

/// A copy of host values, as a vector.
template <Element T>
Array array(const std::vector<T>& values, const Context& context = default_context()) {
  return array(values, {static_cast<std::int64_t>(values.size())}, context);
}

/// An array over the caller's buffer, with no copy. `strides` (row-major by default) and `offset`
/// count elements. Throws ValueError if the buffer is too small or belongs to another context.
Array adopt(cl_mem buffer, const Shape& shape, DType dtype, const Context& context,
            const std::optional<Strides>& strides = std::nullopt, std::int64_t offset = 0);

}  // namespace tilewright
