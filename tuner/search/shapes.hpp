// What the tuner needs to know of a template's shapes, from its declaration alone.
#pragma once

#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "kernel/template.hpp"

namespace tilewright::tuner {

using core::DeviceInfo;
using core::Sizes;
using kernels::Template;

/// The sizes that a shape must give: all but batches.
std::vector<std::string> required_sizes(const Template& tmpl);
/// The sizes that `count` values in a row stand for: all of them, or else the required ones.
std::vector<std::string> positional_sizes(const Template& tmpl, size_t count);
/// "972x1541x793"; a batch of one is left out.
std::string format_sizes(const Template& tmpl, const Sizes& sizes);
/// A size that is too small for the template; null if there is none.
const kernels::SizeInfo* find_too_small(const Template& tmpl, const Sizes& sizes);

/// The elements of the exercise's inputs and outputs together.
int64_t elements(const Template& tmpl, const Sizes& sizes);
/// Whether the tuner can hold the exercise on the device.
bool fits_device(const Template& tmpl, DType dtype, const Sizes& sizes, const DeviceInfo& device);

/// Shapes of one class run the same programs, since their accesses are aligned alike.
uint64_t alignment_class(const Template& tmpl, const Sizes& sizes, DType dtype);
/// Sizes that are equal modulo this are aligned alike in every dtype.
constexpr int64_t size_alignment = 16;

/// A shape that is quick to check, yet has several tiles and runs the same programs.
Sizes shrink(const Template& tmpl, Sizes sizes);
/// Two small shapes of several tiles. In the ragged one, the last tiles are partial.
Sizes aligned_shape(const Template& tmpl);
Sizes ragged_shape(const Template& tmpl);

/// `count` different shapes that fit the device, from the distribution of the template or its
/// pattern.
std::vector<Sizes> default_shapes(const Template& tmpl, DType dtype, const DeviceInfo& device,
                                  size_t count, uint64_t seed, const std::string& pattern = "");

}  // namespace tilewright::tuner
