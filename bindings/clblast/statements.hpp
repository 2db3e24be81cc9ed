// The routines of a queue's latest calls, so that a repeated call builds no expression.
#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include <tilewright/routine.hpp>

#include "block.hpp"
#include "formulas.hpp"

namespace tilewright::blas {

/// `output = formula(...)`.
struct Assignment {
  BlasFormula formula;
  const Block& output;
  /// Null if the formula does not read it. One that reads `b` reads `a` too.
  const Block* a = nullptr;
  const Block* b = nullptr;
  double alpha = 1;
  double beta = 0;
};

/// Safe from many threads.
class RoutineCache {
 public:
  explicit RoutineCache(Context context) : context_(std::move(context)) {}

  /// As `Routine::run`.
  void run(const Assignment& assignment, std::vector<Event>* events);

 private:
  /// Past this many, all are forgotten. Their kernels and plans stay.
  static constexpr size_t capacity = 1024;

  /// All that an assignment's routine depends on, which leaves out buffers, offsets and most
  /// numbers.
  struct Key {
    explicit Key(const Assignment& assignment);

    BlasFormula formula;
    /// Only the values that save the formula some work.
    std::optional<double> alpha;
    std::optional<double> beta;
    std::array<std::array<std::int64_t, 7>, 3> blocks;

    friend bool operator==(const Key&, const Key&) = default;
    struct Hash {
      size_t operator()(const Key& key) const;
    };
  };

  Routine build(const Assignment& assignment, const Key& key) const;
  Routine find(const Assignment& assignment);

  Context context_;
  std::mutex mutex_;
  std::unordered_map<Key, Routine, Key::Hash> known_;
};

}  // namespace tilewright::blas
