#include "tuner/search/shapes.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/layout.hpp"

namespace tilewright::tuner {
namespace {

using kernels::SizeInfo;

/// The number of elements of each input and output.
std::vector<int64_t> array_lengths(const Template& tmpl, const Sizes& sizes) {
  std::vector<int64_t> lengths;
  for (const kernels::Shapes* shapes : {&tmpl.exercise.inputs, &tmpl.exercise.outputs}) {
    for (const Shape& shape : (*shapes)(sizes)) lengths.push_back(core::count(shape));
  }
  return lengths;
}

/// Each required size is `step` more than the one before.
Sizes small_shape(const Template& tmpl, int64_t past_alignment, int64_t step) {
  const int64_t multiple = std::max<int64_t>(tmpl.exercise.small_size * 7 / 8 / size_alignment, 1);
  int64_t side = multiple * size_alignment + past_alignment;
  Sizes sizes = tmpl.all_sizes();
  for (const std::string& name : required_sizes(tmpl)) {
    sizes.set(name, side);
    side += step;
  }
  return sizes;
}

}  // namespace

std::vector<std::string> required_sizes(const Template& tmpl) {
  std::vector<std::string> names;
  for (const SizeInfo& size : tmpl.sizes) {
    if (!size.is_batch) names.push_back(size.name);
  }
  return names;
}

std::vector<std::string> positional_sizes(const Template& tmpl, size_t count) {
  return count == tmpl.sizes.size() ? tmpl.size_names() : required_sizes(tmpl);
}

std::string format_sizes(const Template& tmpl, const Sizes& sizes) {
  const bool has_batch = std::ranges::any_of(
      tmpl.sizes, [&](const SizeInfo& size) { return size.is_batch && sizes[size.name] > 1; });
  std::vector<int64_t> values;
  for (const SizeInfo& size : tmpl.sizes) {
    if (has_batch || !size.is_batch) values.push_back(sizes[size.name]);
  }
  return fmt::to_string(fmt::join(values, "x"));
}

const SizeInfo* find_too_small(const Template& tmpl, const Sizes& sizes) {
  const auto found = std::ranges::find_if(
      tmpl.sizes, [&](const SizeInfo& size) { return sizes[size.name] < size.min; });
  return found == tmpl.sizes.end() ? nullptr : &*found;
}

int64_t elements(const Template& tmpl, const Sizes& sizes) {
  const std::vector<int64_t> lengths = array_lengths(tmpl, sizes);
  return std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
}

bool fits_device(const Template& tmpl, DType dtype, const Sizes& sizes, const DeviceInfo& device) {
  // Each array may grow to the largest size. There is room for guards, and for others on the
  // device.
  const std::vector<int64_t> lengths = array_lengths(tmpl, sizes);
  const int64_t bytes = std::ranges::max(lengths) * static_cast<int64_t>(size_of(dtype));
  const int64_t shares = std::max<int64_t>(std::ssize(lengths) + 2, 5);
  return bytes + (1 << 20) <= std::min(device.max_allocation, device.global_memory / shares);
}

uint64_t alignment_class(const Template& tmpl, const Sizes& sizes, DType dtype) {
  // Vectors have up to 4 elements, or up to 16 bytes.
  const int64_t widest = size_of(dtype) == 2 ? 8 : 4;
  uint64_t code = 0;
  for (const SizeInfo& size : tmpl.sizes) {
    const int64_t value = sizes[size.name];
    code = 9 * code + (size.is_batch ? std::min<int64_t>(value, 2) : std::gcd(value, widest));
  }
  return code;
}

Sizes shrink(const Template& tmpl, Sizes sizes) {
  if (!tmpl.exercise.draw) return sizes;
  const int64_t cap = round_up(tmpl.exercise.small_size, size_alignment);
  for (const SizeInfo& size : tmpl.sizes) {
    const int64_t value = sizes[size.name];
    sizes.set(size.name, std::min(value, size.is_batch ? 2 : cap + value % size_alignment));
  }
  return sizes;
}

Sizes aligned_shape(const Template& tmpl) { return small_shape(tmpl, 0, 0); }
Sizes ragged_shape(const Template& tmpl) { return small_shape(tmpl, 3, 2); }

std::vector<Sizes> default_shapes(const Template& tmpl, DType dtype, const DeviceInfo& device,
                                  size_t count, uint64_t seed, const std::string& pattern) {
  if (!tmpl.exercise.draw) {
    std::vector<Sizes> shapes;
    for (const Sizes& sizes : tmpl.exercise.shapes) {
      if (shapes.size() < count && fits_device(tmpl, dtype, sizes, device) &&
          std::ranges::count(shapes, sizes) == 0)
        shapes.push_back(sizes);
    }
    return shapes;
  }
  // A CPU core does about half the arithmetic of a large GPU's compute unit, of which it has 128.
  const double scale =
      std::min(static_cast<double>(device.compute_units) / (device.is_cpu ? 256 : 128), 1.0);
  const kernels::AccessPattern* const own = tmpl.find_pattern(pattern);
  const kernels::DrawSizes& draw = own != nullptr && own->draw ? own->draw : tmpl.exercise.draw;
  Random random(seed);
  std::vector<Sizes> shapes;
  for (size_t index = 0; shapes.size() < count && index < 100 * count; ++index) {
    Sizes sizes = tmpl.all_sizes(draw(random, index, scale));
    if (own != nullptr && own->occurs_at && !own->occurs_at(sizes)) continue;
    if (fits_device(tmpl, dtype, sizes, device) && std::ranges::count(shapes, sizes) == 0)
      shapes.push_back(std::move(sizes));
  }
  return shapes;
}

}  // namespace tilewright::tuner
