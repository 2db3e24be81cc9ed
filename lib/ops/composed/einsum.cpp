#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>
#include <tilewright/elementwise.hpp>
#include <tilewright/error.hpp>
#include <tilewright/linalg.hpp>
#include <tilewright/manipulation.hpp>
#include <tilewright/reductions.hpp>

#include "expression/elementwise.hpp"
#include "ops/composed/parts.hpp"
#include "runtime/session.hpp"
#include "support/text.hpp"

namespace tilewright {

using namespace composed;

namespace {

/// The labels of the axes that "..." stands for, which are aligned at their end.
constexpr std::string_view ellipsis_labels = "01234567";
static_assert(ellipsis_labels.size() == max_rank);

/// An operand with a label for each axis. No two are the same.
struct Labelled {
  Array array;
  std::string labels;
};

bool has_label(std::string_view labels, char label) {
  return labels.find(label) != std::string_view::npos;
}

/// Those of `labels` that are among `others`, or that are not.
std::string filter_labels(std::string labels, std::string_view others, bool are_among) {
  std::erase_if(labels, [&](char label) { return has_label(others, label) != are_among; });
  return labels;
}

class Einsum {
 public:
  Einsum(std::string_view subscripts, std::vector<Array> operands) : subscripts_(subscripts) {
    const std::string text = filter_labels(std::string(subscripts), " ", false);
    const size_t arrow = text.find("->");
    std::vector<std::string> inputs = support::split(text.substr(0, arrow), ',');
    inputs.resize(std::max<size_t>(inputs.size(), 1));
    if (inputs.size() != operands.size())
      refuse(fmt::format("they name {} operands, not {}", inputs.size(), operands.size()));
    std::string all;
    for (const Array& operand : operands) dtype_ = promote_types(dtype_, operand.dtype());
    for (size_t at = 0; at < inputs.size(); ++at) {
      const std::string labels = spell_out(inputs[at], operands[at].ndim());
      add_operand(operands[at], labels);
      all += labels;
    }
    read_output(arrow == std::string::npos ? std::nullopt : std::optional(text.substr(arrow + 2)),
                all);
  }

  Array run() && {
    while (terms_.size() > 1) contract_cheapest_pair();
    const Labelled last = sum_out(std::move(terms_.front()), output_);
    const std::string order = filter_labels(output_, last.labels, true);
    return arrange(last, order).astype(dtype_).reshape(shape_of(output_));
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw ValueError(fmt::format("einsum: in the subscripts '{}', {}", subscripts_, cause));
  }

  /// With labels in the place of "...", for an array of this rank, or else for all that there are.
  std::string spell_out(std::string labels, std::optional<size_t> rank) {
    const size_t dots = labels.find("...");
    if (dots != std::string::npos) labels.erase(dots, 3);
    const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    if (!std::ranges::all_of(labels, is_letter)) refuse("only letters and one '...' can name axes");
    if (rank && (labels.size() > *rank || (dots == std::string::npos && labels.size() < *rank)))
      refuse(fmt::format("'{}' does not match an operand of {} dimensions", labels, *rank));
    if (dots == std::string::npos) return labels;
    const size_t count = rank ? *rank - labels.size() : ellipsis_rank_;
    ellipsis_rank_ = std::max(ellipsis_rank_, count);
    return labels.insert(dots, ellipsis_labels.substr(max_rank - count));
  }

  /// Takes the diagonal of axes that share a label, and drops unit axes, which broadcast.
  void add_operand(const Array& operand, const std::string& labels) {
    core::Layout layout{{}, {}, operand.offset()};
    std::string kept;
    for (size_t axis = 0; axis < labels.size(); ++axis) {
      const int64_t own = operand.shape()[axis];
      int64_t& known = extents_.try_emplace(labels[axis], own).first->second;
      if ((own != known && own != 1 && known != 1) ||
          own != operand.shape()[labels.find(labels[axis])])
        refuse(fmt::format("an axis has both the extents {} and {}", known, own));
      if (own == 1) continue;
      known = own;
      if (!has_label(kept, labels[axis])) {
        kept += labels[axis];
        layout.shape.push_back(own);
        layout.strides.push_back(0);
      }
      layout.strides[kept.find(labels[axis])] += operand.strides()[axis];
    }
    terms_.push_back(
        {as_array(runtime::with_layout(operand, layout), dtype_, operand.context()), kept});
  }

  /// With no arrow, the result has the labels that occur once, in the order of the alphabet.
  void read_output(const std::optional<std::string>& given, const std::string& all) {
    output_ = spell_out(given.value_or("..."), std::nullopt);
    for (const auto& [label, extent] : extents_) {
      const bool is_unnamed = has_label(ellipsis_labels, label);
      if (is_unnamed && !has_label(output_, label)) refuse("the result lacks its '...'");
      if (!given && !is_unnamed && std::ranges::count(all, label) == 1) output_ += label;
    }
    for (const char label : output_) {
      if (!extents_.contains(label) || std::ranges::count(output_, label) > 1)
        refuse(fmt::format("the result's '{}' is repeated or belongs to no operand", label));
    }
  }

  Shape shape_of(std::string_view labels) const {
    Shape shape;
    for (const char label : labels) shape.push_back(extents_.at(label));
    return shape;
  }

  static Dims axes_of(const Labelled& term, std::string_view labels) {
    Dims axes;
    for (const char label : labels) axes.push_back(static_cast<int64_t>(term.labels.find(label)));
    return axes;
  }
  static Array arrange(const Labelled& term, std::string_view order) {
    return transpose(term.array, axes_of(term, order));
  }

  Labelled sum_out(Labelled term, std::string_view needed) const {
    const Dims summed = axes_of(term, filter_labels(term.labels, needed, false));
    if (summed.empty()) return term;
    const DType wide = is_floating(dtype_) ? expression::working_dtype(dtype_) : dtype_;
    return {sum(std::move(term.array).astype(wide), summed).astype(wide),
            filter_labels(term.labels, needed, true)};
  }

  /// The labels that are still wanted once two terms have been multiplied.
  std::string needed_after(size_t first, size_t second) const {
    std::string needed = output_;
    for (size_t at = 0; at < terms_.size(); ++at)
      needed += at == first || at == second ? "" : terms_[at].labels;
    return needed;
  }

  Labelled multiply_terms(Labelled a, Labelled b, const std::string& needed) const {
    a = sum_out(std::move(a), needed + b.labels);
    b = sum_out(std::move(b), needed + a.labels);
    const std::string shared = filter_labels(a.labels, b.labels, true);
    const std::string batch = filter_labels(shared, needed, true),
                      depth = filter_labels(shared, needed, false);
    const std::string rows = filter_labels(a.labels, shared, false);
    const std::string columns = filter_labels(b.labels, shared, false);
    const auto matrices = [&](const Labelled& term, const std::string& down,
                              const std::string& across) {
      return arrange(term, batch + down + across)
          .reshape({core::count(shape_of(batch)), core::count(shape_of(down)),
                    core::count(shape_of(across))});
    };
    Array left = matrices(a, rows, depth), right = matrices(b, depth, columns);
    Array product = depth.empty() ? std::move(left) * std::move(right)
                                  : matmul(std::move(left), std::move(right));
    return {product.reshape(shape_of(batch + rows + columns)), batch + rows + columns};
  }

  void contract_cheapest_pair() {
    std::pair<double, std::pair<size_t, size_t>> best{HUGE_VAL, {0, 1}};
    for (size_t second = 1; second < terms_.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const std::string left = filter_labels(terms_[first].labels + terms_[second].labels,
                                               needed_after(first, second), true);
        double elements = 1;
        for (const auto& [label, extent] : extents_)
          elements *= has_label(left, label) ? static_cast<double>(extent) : 1;
        best = std::min(best, {elements, {first, second}});
      }
    }
    const auto [first, second] = best.second;
    const std::string needed = needed_after(first, second);
    terms_[first] = multiply_terms(std::move(terms_[first]), std::move(terms_[second]), needed);
    terms_.erase(terms_.begin() + static_cast<std::ptrdiff_t>(second));
  }

  std::string_view subscripts_;
  DType dtype_ = boolean;
  size_t ellipsis_rank_ = 0;
  std::map<char, int64_t> extents_;
  std::vector<Labelled> terms_;
  std::string output_;
};

}  // namespace

Array einsum(std::string_view subscripts, std::vector<Array> operands) {
  return Einsum(subscripts, std::move(operands)).run();
}

}  // namespace tilewright
