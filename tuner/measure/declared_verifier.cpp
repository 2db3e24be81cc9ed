#include "tuner/measure/declared_verifier.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "core/element.hpp"
#include "driver/devices.hpp"
#include "kernel/candidate.hpp"

namespace tilewright::tuner {
namespace {

/// The elements in a result's bytes.
struct ResultElements {
  DType dtype;
  std::string_view bytes;
  size_t width = size_of(dtype);

  size_t size() const { return bytes.size() / width; }
  std::string_view bits(size_t at) const { return bytes.substr(at * width, width); }

  /// Exact, even for integers of 64 bits.
  long double exact(size_t at) const {
    return std::visit([](auto value) -> long double { return value; },
                      core::load_element(dtype, &bytes[at * width]).value());
  }
  double operator[](size_t at) const {
    if (dtype != float32) return static_cast<double>(exact(at));
    float value = 0;
    std::memcpy(&value, &bytes[at * width], sizeof value);
    return value;
  }

  bool is_poison(size_t at) const {
    const Filler poison = poison_for(dtype);
    const std::array<Filler, 5> repeated{poison, poison, poison, poison, poison};
    const char* const start = reinterpret_cast<const char*>(repeated.data());
    return bits(at) == std::string_view(start + at * width % sizeof poison, width);
  }

  /// The largest finite magnitude; nothing if no element is finite.
  std::optional<double> largest() const {
    double most = -1;
    for (size_t at = 0; at < size(); ++at) {
      if (const double value = std::abs((*this)[at]); std::isfinite(value))
        most = std::max(most, value);
    }
    return most < 0 ? std::nullopt : std::optional(most);
  }
};

/// The first element that is too far off; the number of elements if none is.
size_t first_apart(const ResultElements& found, const ResultElements& expected, double tolerance) {
  if (found.bytes == expected.bytes) return found.size();
  const bool is_float = is_floating(found.dtype);
  const auto is_close = [&](size_t at) {
    if (!is_float) {
      return found.bits(at) == expected.bits(at) ||
             (found.dtype != boolean &&
              std::abs(found.exact(at) - expected.exact(at)) <= tolerance);
    }
    const double a = found[at];
    const double b = expected[at];
    return std::abs(a - b) <= tolerance || a == b || (std::isnan(a) && std::isnan(b));
  };
  size_t at = 0;
  while (at < found.size() && is_close(at)) ++at;
  return at;
}

/// "[2, 0]".
std::string subscript(const Shape& shape, size_t at) {
  std::vector<size_t> indices(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; at /= shape[axis]) indices[axis] = at % shape[axis];
  return fmt::format("[{}]", fmt::join(indices, ", "));
}

std::string element_text(const ResultElements& elements, size_t at) {
  if (elements.is_poison(at)) return "unwritten";
  return is_floating(elements.dtype) ? fmt::format("{:.9g}", elements[at])
                                     : fmt::format("{:.0f}", elements.exact(at));
}

}  // namespace

DeclaredVerifier::DeclaredVerifier(const Context& context, Task task)
    : context_(context),
      task_(std::move(task)),
      operands_(context, *task_.tmpl, task_.dtype),
      reference_queue_(context.add_queue()) {
  for (const kernels::DeclaredArgument& argument : task_.tmpl->declaration->arguments) {
    if (argument.is_result()) results_.push_back(&argument);
  }
}

std::string DeclaredVerifier::find_difference(const Sizes& sizes, const Expected& expected) const {
  for (size_t number = 0; number < results_.size(); ++number) {
    const kernels::DeclaredArgument& result = *results_[number];
    const ResultElements ours{result.dtype_in(task_.dtype), found_[number]};
    const ResultElements theirs{ours.dtype, expected.results[number]};
    const size_t at = first_apart(ours, theirs, expected.tolerances[number]);
    if (at == ours.size()) continue;
    return fmt::format("{}{} is {}, and not {}", result.name,
                       subscript(kernels::shape_of(result, sizes), at), element_text(ours, at),
                       element_text(theirs, at));
  }
  return "";
}

// It runs twice. If the memory round it makes a difference, then it leaves an element unwritten, or
// reads what it should not, and every candidate with the same mistake would agree with it.
DeclaredVerifier::Expected DeclaredVerifier::run_reference(const Sizes& sizes) {
  const Template& tmpl = *task_.tmpl;
  const Candidate reference =
      kernels::reference_candidate(tmpl, driver::describe(context_.device()), task_.problem(sizes));
  reference_queue_.set_override(tmpl.name, task_.dtype, reference);
  const auto refuse = [&](const std::string& fault) {
    throw Error(fmt::format("the reference of {} is at fault at {}: {}", tmpl.name,
                            format_sizes(tmpl, sizes), fault));
  };
  const auto run = [&](Background background, Results& results) {
    const auto launch = [&](const Statement& exercise) { enqueue(exercise, {reference_queue_}); };
    const std::string damage = operands_.run(sizes, launch, background, results);
    if (!damage.empty()) refuse("it " + damage);
  };

  Expected expected;
  run(Background::zeros, expected.results);
  for (size_t number = 0; number < results_.size(); ++number) {
    const ResultElements elements{results_[number]->dtype_in(task_.dtype),
                                  expected.results[number]};
    const std::optional<double> largest = elements.largest();
    if (!largest)
      refuse(
          fmt::format("{} has no finite element, and so verifies nothing", results_[number]->name));
    expected.tolerances.push_back(tmpl.declaration->tolerance.value_or(
        kernels::reordering_error(elements.dtype) * largest.value_or(0)));
  }
  run(Background::poison, found_);
  if (const std::string difference = find_difference(sizes, expected); !difference.empty()) {
    refuse(fmt::format(
        "{} as in a run on zeroed memory. A kernel must write all of an output, and read nothing "
        "that it was not given and has not written. An array that keeps some elements is an inout",
        difference));
  }
  return expected;
}

std::string DeclaredVerifier::check(const Sizes& sizes,
                                    const std::function<void(const Statement&)>& launch) {
  const std::string shape = format_sizes(*task_.tmpl, sizes);
  if (!expected_.contains(shape)) expected_.emplace(shape, run_reference(sizes));
  const std::string damage = operands_.run(sizes, launch, Background::poison, found_);
  if (!damage.empty()) return fmt::format("it {} at {}", damage, shape);
  const std::string difference = find_difference(sizes, expected_.at(shape));
  return difference.empty() ? ""
                            : fmt::format("it gave a wrong result at {}: {}", shape, difference);
}

}  // namespace tilewright::tuner
