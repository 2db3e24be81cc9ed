/// For programs that keep their own OpenCL buffers, and run one computation on many of them.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <tilewright/array.hpp>

namespace tilewright {

namespace detail {
struct RoutineState;
}

/// All that is fixed of one of a routine's arrays.
struct ArrayForm {
  DType dtype = float32;
  Shape shape;
  /// In elements.
  Strides strides;
};

/// Where such an array lies for one run.
struct ArrayPlace {
  cl_mem buffer = nullptr;
  /// Of its first element, in elements.
  std::int64_t offset = 0;
};

/// An assignment whose buffers, offsets and numbers are given at each run. A run keeps no buffer.
/// It only fills in the kernels' arguments and launches them, unless its offsets are aligned in a
/// new way or its target overlaps another array. Safe from many threads.
class Routine {
 public:
  /// Gives what the first array gets, from all the arrays and from the numbers, which have no axes.
  /// It may be called at any run, often with blanks that have no elements, so it must only build an
  /// expression: evaluating one that reads a blank throws ValueError.
  using Definition =
      std::function<Array(std::span<const Array> arrays, std::span<const Array> numbers)>;

  /// Throws ValueError if there is no array, or if one has not as many strides as axes.
  Routine(Context context, std::vector<ArrayForm> arrays, std::vector<DType> numbers,
          Definition definition);

  /// Launches it on the context's default queue, and appends to `events` unless that is null. The
  /// arrays may overlap. Throws ValueError, with nothing launched, if there are too few or too many
  /// arguments, if a buffer belongs to another context, or if an array does not fit its buffer.
  void run(std::span<const ArrayPlace> arrays, std::span<const double> numbers,
           std::vector<Event>* events = nullptr) const;

 private:
  std::shared_ptr<detail::RoutineState> state_;
};

}  // namespace tilewright
