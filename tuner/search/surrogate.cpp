#include "tuner/search/surrogate.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>

namespace tilewright::tuner {
namespace {

/// For a parameter's value, its magnitude, and its being a power of two. The parameters share them.
constexpr std::array prior_feature_weights{0.7F, 1.5F, 0.7F};
/// As a share of the scores' variance.
constexpr float prior_noise = 0.03F;
/// Under 1, it sets the first ranks further apart than the last.
constexpr double rank_exponent = 0.7;
constexpr size_t fits_per_update = 5;
/// The most that an update changes the logarithm of a weight.
constexpr double learning_rate = 0.25;

/// A logarithm that takes 0 and negative numbers too.
double magnitude_of(int64_t value) { return std::asinh(static_cast<double>(value)); }

/// From 0 to `most`, which it reaches where two features are 1 apart.
float difference(float a, float b, float most = 1) {
  return std::min(most * std::abs(a - b), most);
}

/// Over the length of `a`.
float inner_product(std::span<const float> a, const float* b) {
  return std::transform_reduce(a.begin(), a.end(), b, 0.0F);
}

/// Over the length of `to`.
void subtract_multiple(std::span<float> to, float factor, const float* values) {
  for (size_t at = 0; at < to.size(); ++at) to[at] -= factor * values[at];
}

/// From -1 for the slowest to nearly 0 for the fastest.
std::vector<float> scores_of(std::span<const Surrogate::Example> examples) {
  std::vector<float> scores;
  for (const Surrogate::Example& example : examples) {
    const auto rank = static_cast<double>(std::ranges::count_if(
        examples, [&](const Surrogate::Example& other) { return other.speed >= example.speed; }));
    scores.push_back(
        static_cast<float>(-std::pow(rank / static_cast<double>(examples.size()), rank_exponent)));
  }
  return scores;
}

}  // namespace

Surrogate::Surrogate(const std::vector<kernels::Parameter>& parameters) {
  for (const kernels::Parameter& parameter : parameters) {
    if (!parameter.compiled || parameter.searched.size() < 2) continue;
    const auto [least, most] = std::ranges::minmax(parameter.searched);
    axes_.push_back({parameter.name, magnitude_of(least),
                     std::max(magnitude_of(most) - magnitude_of(least), 1e-9)});
  }
  for (size_t axis = 0; axis < axes_.size(); ++axis) {
    for (const float weight : prior_feature_weights)
      weights_.push_back(weight / static_cast<float>(axes_.size()));
  }
  weights_.push_back(prior_noise);
  prior_weights_ = weights_;
}

Surrogate::Vector Surrogate::features_of(const Parameters& parameters) const {
  Vector features;
  features.reserve(weights_.size());
  for (const Axis& axis : axes_) {
    const int64_t value = parameters.at(axis.name);
    features.push_back(static_cast<float>(value));
    features.push_back(
        static_cast<float>(std::clamp((magnitude_of(value) - axis.lowest) / axis.width, 0.0, 1.0)));
    features.push_back(std::popcount(static_cast<uint64_t>(value)) <= 1 ? 1 : 0);
  }
  return features;
}

Surrogate::Vector Surrogate::likeness(const Vector& features, size_t first) const {
  Vector sums(rows_.size() - first);
  for (size_t feature = 0; feature < features.size(); ++feature) {
    const float* const column = &columns_[feature][first];
    const float own = features[feature], weight = weights_[feature];
    for (size_t at = 0; at < sums.size(); ++at) sums[at] -= difference(own, column[at], weight);
  }
  for (float& sum : sums) sum = std::exp(sum);
  return sums;
}

void Surrogate::factorize(std::span<const Example> examples) {
  factor_.clear();
  for (size_t row = 0; row < rows_.size(); ++row) {
    Vector column = likeness(rows_[row], row);
    for (size_t earlier = 0; earlier < row; ++earlier) {
      const float* const below = &factor_[earlier][row - earlier];
      subtract_multiple(column, *below, below);
    }
    const double doubt = row < examples.size() ? examples[row].doubt : 0;
    column[0] = std::max(column[0], 0.0F) + weights_.back() + static_cast<float>(doubt);
    const float pivot = std::sqrt(column[0]);
    for (float& element : column) element /= pivot;
    factor_.push_back(std::move(column));
  }
}

Surrogate::Vector Surrogate::whiten(Vector values, size_t first) const {
  for (size_t row = first; row < values.size(); ++row) {
    values[row] /= factor_[row][0];
    subtract_multiple(std::span(values).subspan(row + 1), values[row], factor_[row].data() + 1);
  }
  return values;
}

void Surrogate::fit(std::span<const Example> examples,
                    std::span<const Parameters* const> under_way) {
  rows_.clear();
  for (const Example& example : examples) rows_.push_back(features_of(*example.parameters));
  for (const Parameters* parameters : under_way) rows_.push_back(features_of(*parameters));
  columns_.assign(rows_.front().size(), {});
  for (const Vector& row : rows_) {
    for (size_t feature = 0; feature < row.size(); ++feature)
      columns_[feature].push_back(row[feature]);
  }
  const Vector scores = scores_of(examples);
  best_score_ = std::ranges::max(scores);

  const auto solve = [&] {
    factorize(examples);
    const Vector ones = whiten(Vector(scores.size(), 1));
    residuals_ = whiten(scores);
    mean_ = inner_product(ones, residuals_.data()) / inner_product(ones, ones.data());
    subtract_multiple(residuals_, static_cast<float>(mean_), ones.data());
    variance_ =
        inner_product(residuals_, residuals_.data()) / static_cast<double>(scores.size()) + 1e-7;
  };
  solve();
  if (++fits_ % fits_per_update != 0) return;
  learn_weights();
  solve();
}

/// One step up the logarithm of the examples' likelihood, with a log-normal prior on each weight.
/// With C the covariance and y the scores, its slope along dC is half the sum of the elements of
/// (a a' / variance - inverse(C)) * dC, where a = inverse(C) y.
void Surrogate::learn_weights() {
  const size_t count = residuals_.size();
  std::vector<Vector> inverse_factor;
  Vector influence;
  for (size_t row = 0; row < count; ++row) {
    Vector unit(count);
    unit[row] = 1;
    inverse_factor.push_back(whiten(std::move(unit), row));
    influence.push_back(inner_product(inverse_factor[row], residuals_.data()));
  }
  std::vector<double> slopes(weights_.size());
  for (size_t row = 0; row < count; ++row) {
    Vector terms = likeness(rows_[row], row);
    terms.resize(count - row);
    for (size_t other = row; other < count; ++other) {
      terms[other - row] *= influence[row] * influence[other] / static_cast<float>(variance_) -
                            inner_product(std::span(inverse_factor[other]).subspan(other),
                                          &inverse_factor[row][other]);
    }
    slopes.back() += terms[0] / 2;
    for (size_t feature = 0; feature < columns_.size(); ++feature) {
      slopes[feature] -=
          std::transform_reduce(terms.begin(), terms.end(), &columns_[feature][row], 0.0F,
                                std::plus(), [own = rows_[row][feature]](float term, float other) {
                                  return term * difference(own, other);
                                });
    }
  }
  for (size_t at = 0; at < weights_.size(); ++at) {
    const double slope = slopes[at] * weights_[at] - std::log(weights_[at] / prior_weights_[at]);
    weights_[at] *= static_cast<float>(std::exp(learning_rate * std::tanh(slope)));
  }
}

double Surrogate::expected_gain(const Parameters& parameters) const {
  const Vector white = whiten(likeness(features_of(parameters)));
  const double gain = mean_ + inner_product(residuals_, white.data()) - best_score_;
  const double deviation =
      std::sqrt(variance_ * std::max(1.0 - inner_product(white, white.data()), 1e-6));
  const double reach = gain / (deviation * std::numbers::sqrt2);
  return gain * std::erfc(-reach) / 2 +
         deviation * std::exp(-reach * reach) / std::sqrt(2 * std::numbers::pi);
}

}  // namespace tilewright::tuner
