// Predicts how fast a variant's untried programs are, from those that were timed.
//
// It is a Gaussian process over the programs' ranks by speed, so a few very slow ones cannot drown
// the differences among the fast. Two programs are alike as far as each parameter has the same
// value in both, a value of like magnitude, and a power of two in both or in neither. How much each
// of these matters is learnt as timings come in.
#pragma once

#include <span>
#include <vector>

#include "kernel/variant.hpp"

namespace tilewright::tuner {

class Surrogate {
 public:
  struct Example {
    const Parameters* parameters;
    /// In any unit; 0 if it failed.
    double speed = 0;
    /// From 0, for a timing of the very problem, to 1 for one that says little about it.
    double doubt = 0;
  };

  /// Only those that are compiled play a part.
  explicit Surrogate(const std::vector<kernels::Parameter>& parameters);

  /// Replaces the examples, of which there must be some, in time that grows with the cube of their
  /// number. Programs that are `under_way` count as if they had come out as predicted, which steers
  /// the next ones away from them.
  void fit(std::span<const Example> examples, std::span<const Parameters* const> under_way);
  /// How far the program can be expected to pass the best example; a loss counts as 0.
  double expected_gain(const Parameters& parameters) const;

 private:
  using Vector = std::vector<float>;

  struct Axis {
    std::string name;
    /// The range of its values' magnitudes.
    double lowest;
    double width;
  };

  Vector features_of(const Parameters& parameters) const;
  /// To each of the rows from `first` on.
  Vector likeness(const Vector& features, size_t first = 0) const;
  void factorize(std::span<const Example> examples);
  /// Multiplies by the inverse of the factor, given that the elements before `first` are 0.
  Vector whiten(Vector values, size_t first = 0) const;
  void learn_weights();

  std::vector<Axis> axes_;
  /// What a difference in each feature takes from the logarithm of likeness; last, the noise.
  Vector weights_;
  Vector prior_weights_;
  size_t fits_ = 0;

  /// The features of each example, and then of each program under way.
  std::vector<Vector> rows_;
  /// The same, by feature.
  std::vector<Vector> columns_;
  /// The columns of the covariance's Cholesky factor, each from the diagonal down.
  std::vector<Vector> factor_;
  /// The examples' scores less `mean_`, whitened.
  Vector residuals_;
  double mean_ = 0;
  double variance_ = 1;
  double best_score_ = 0;
};

}  // namespace tilewright::tuner
