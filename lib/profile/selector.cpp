#include "profile/selector.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernel/candidate.hpp"
#include "profile/least_squares.hpp"

namespace tilewright::profile {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr size_t min_timings = 3;

double time_of(const TunedShape& shape, size_t index) {
  return index < shape.microseconds.size() ? shape.microseconds[index] : 0;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

double distance(const Sizes& a, const Sizes& b) {
  double sum = 0;
  for (const auto& [name, x] : a) {
    const int64_t y = b[name];
    const double octaves = std::log2(static_cast<double>(x) / static_cast<double>(y));
    sum += octaves * octaves + ((x % 4 == 0) != (y % 4 == 0) ? 1 : 0);
  }
  return sum;
}

CandidateSelector::CandidateSelector(const kernels::Template& tmpl, const Entry& entry,
                                     std::vector<std::optional<Candidate>> candidates,
                                     const core::DeviceInfo& device)
    : tmpl_(&tmpl),
      device_(device),
      dtype_(entry.dtype),
      precision_(entry.precision),
      spec_(entry.selector),
      shapes_(entry.shapes),
      candidates_(std::move(candidates)),
      models_(candidates_.size()) {
  std::erase_if(shapes_, [](const TunedShape& shape) { return shape.is_pinned; });
  const auto is_untimed = [](const TunedShape& shape) { return shape.microseconds.empty(); };
  if (!std::all_of(shapes_.begin(), shapes_.end(), is_untimed)) std::erase_if(shapes_, is_untimed);
  // A declaration says nothing of effort.
  if (spec_.kind != "effort" || tmpl.declaration) return;
  for (size_t index = 0; index < candidates_.size(); ++index) {
    if (candidates_[index]) models_[index] = fit(index);
  }
}

std::vector<double> CandidateSelector::effort(size_t index, const Sizes& sizes) const {
  return kernels::schedule(*tmpl_, candidate(index), device_,
                           tmpl_->problem(sizes, dtype_, precision_))
      .effort;
}

CandidateSelector::Model CandidateSelector::fit(size_t index) const {
  std::vector<std::vector<double>> efforts;
  std::vector<std::vector<double>> rows;
  std::vector<double> targets;
  for (const TunedShape& shape : shapes_) {
    efforts.push_back(effort(index, shape.sizes));
    const double time = time_of(shape, index);
    if (time <= 0) continue;
    // The error is relative, and matters most where the candidate is nearly the best.
    const double best = time_of(shape, shape.winner);
    const double weight = best > 0 ? std::sqrt(std::min(best / time, 1.0)) : 1;
    rows.push_back(efforts.back());
    for (double& amount : rows.back()) amount *= weight / time;
    targets.push_back(weight);
  }
  // A candidate that was timed only where it does well would be predicted to do well everywhere.
  if (rows.size() < std::max(min_timings, shapes_.size() * 3 / 4)) return {};
  Model model{nonnegative_least_squares(rows, targets), {}};
  for (size_t at = 0; at < shapes_.size(); ++at) {
    const double time = time_of(shapes_[at], index);
    model.errors.push_back(time > 0 ? std::log(time / dot(model.factors, efforts[at])) : NAN);
  }
  return model;
}

std::vector<std::pair<double, size_t>> CandidateSelector::shapes_by_distance(
    const Sizes& sizes) const {
  std::vector<std::pair<double, size_t>> nearby;
  for (size_t at = 0; at < shapes_.size(); ++at)
    nearby.emplace_back(distance(sizes, shapes_[at].sizes), at);
  std::sort(nearby.begin(), nearby.end());
  return nearby;
}

double CandidateSelector::predict(size_t index, const Sizes& sizes,
                                  const std::vector<std::pair<double, size_t>>& nearby) const {
  const Model& model = models_[index];
  if (model.factors.empty()) return never;
  // A little weight on no error at all makes distant shapes correct less.
  double weights = 0.1;
  double error = 0;
  for (size_t at = 0; at < std::min<size_t>(spec_.neighbors, nearby.size()); ++at) {
    const auto [squared, shape] = nearby[at];
    if (!std::isfinite(model.errors[shape])) continue;
    const double weight = 1 / (squared + 0.25);
    weights += weight;
    error += weight * model.errors[shape];
  }
  const double time = dot(model.factors, effort(index, sizes)) * std::exp(error / weights);
  return time > 0 ? time : never;
}

std::vector<size_t> CandidateSelector::rank(const Sizes& sizes) const {
  const auto nearby = shapes_by_distance(sizes);
  // By predicted time; where there is none, by the nearest shape that each candidate won.
  std::vector<std::pair<double, double>> scores(candidates_.size(), {never, never});
  for (const auto& [squared, shape] : nearby) {
    double& nearest = scores[shapes_[shape].winner].second;
    nearest = std::min(nearest, squared);
  }
  std::vector<size_t> order;
  for (size_t index = 0; index < candidates_.size(); ++index) {
    if (!candidates_[index]) continue;
    scores[index].first = predict(index, sizes, nearby);
    order.push_back(index);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return scores[a] < scores[b]; });
  return order;
}

}  // namespace tilewright::profile
