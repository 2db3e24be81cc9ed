/// Random numbers, from the counter-based generator Philox 4x32-10.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include <tilewright/array.hpp>

namespace tilewright {

/// Gives pending arrays, which fuse like any elementwise work. A seed and a sequence of calls give
/// the same `random` and `integers` on every device and with every profile. Copies of a generator
/// share its state.
///
/// A statement draws its pending random numbers anew at each `enqueue`. To keep them, `evaluate`
/// them before `assign`. Once an array of them has been written to, the statement reads that.
class RandomGenerator {
 public:
  /// With no seed, the system gives one.
  explicit RandomGenerator(std::optional<std::uint64_t> seed = std::nullopt,
                           const Context& context = default_context());

  /// All that decides the next numbers, to be saved and restored.
  std::uint64_t state() const { return *next_key_; }
  void set_state(std::uint64_t state) const { *next_key_ = state; }

  /// From 0 up to, and short of, 1.
  Array random(const Shape& shape, DType dtype = float32) const;
  Array standard_normal(const Shape& shape, DType dtype = float32) const;
  /// With no shape, these two have the one that their operands broadcast to. With no dtype, they
  /// have the one that the operands promote to, or float32 for integers.
  Array uniform(Operand low, Operand high, const std::optional<Shape>& shape = std::nullopt,
                std::optional<DType> dtype = std::nullopt) const;
  Array normal(Operand loc, Operand scale, const std::optional<Shape>& shape = std::nullopt,
               std::optional<DType> dtype = std::nullopt) const;
  /// From `low` up to `high`, which is itself drawn only as an `endpoint`.
  Array integers(Scalar low, Scalar high, const Shape& shape, DType dtype = int64,
                 bool endpoint = false) const;

  /// The numbers from 0 to `count - 1`, in a random order.
  Array permutation(std::int64_t count) const;
  /// A new array, with the parts of `x` along an axis in a random order.
  Array permutation(Array x, std::int64_t axis = 0) const;
  void shuffle(const Array& x, std::int64_t axis = 0) const;

  /// Some of the numbers from 0 to `count - 1`. Their probabilities `p` are checked on the host,
  /// and are equal by default.
  Array choice(std::int64_t count, const Shape& shape, bool replace = true,
               std::optional<Array> p = std::nullopt) const;
  /// The same of the parts of `x` along an axis.
  Array choice(Array x, const Shape& shape, bool replace = true,
               std::optional<Array> p = std::nullopt, std::int64_t axis = 0) const;

 private:
  /// 32 random bits in each uint64, and 64.
  Array draw_words(const Shape& shape) const;
  Array draw_long_words(const Shape& shape) const;

  Context context_;
  std::shared_ptr<std::atomic<std::uint64_t>> next_key_;
};

}  // namespace tilewright
