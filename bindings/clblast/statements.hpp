// The statements of a queue's latest calls, so that a repeated call builds no expression.
#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <vector>

#include "formulas.hpp"
#include "region.hpp"
#include "runtime/open_statement.hpp"
#include "support/lru_cache.hpp"

namespace tilewright::blas {

/// `output = formula(...)`.
struct Assignment {
  Formula formula;
  const Region& output;
  /// Null if the formula does not read it.
  const Region* a = nullptr;
  const Region* b = nullptr;
  double alpha = 1;
  double beta = 0;
};

/// Safe from many threads.
class Statements {
 public:
  explicit Statements(Context context) : context_(std::move(context)) {}

  /// As `OpenStatement::run`: false, with nothing done, if the buffers need a closer look.
  bool run(const Assignment& assignment, std::vector<Event>* events);

 private:
  static constexpr size_t capacity = 1024;

  /// All that an assignment's statement depends on, which leaves out buffers and most numbers.
  struct Key {
    explicit Key(const Assignment& assignment);

    Formula formula;
    /// Only the values that save the formula some work.
    std::optional<double> alpha;
    std::optional<double> beta;
    std::array<std::array<std::int64_t, 8>, 3> regions;

    friend bool operator==(const Key&, const Key&) = default;
    struct Hash {
      size_t operator()(const Key& key) const;
    };
  };

  runtime::OpenStatement build(const Assignment& assignment, const Key& key) const;

  Context context_;
  std::mutex mutex_;
  support::LruCache<Key, runtime::OpenStatement, Key::Hash> known_{capacity};
};

}  // namespace tilewright::blas
