// Declarations for tests to start from.
#pragma once

#include "support/json.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {

using support::Json;

inline const std::string blur_source = R"(
kernel void blur(global const T* image, global T* result, float gain, int height, int width) {
  const int x = get_global_id(0);
  for (int i = 0; i < ITEM_Y; ++i) {
    const int y = get_global_id(1) * ITEM_Y + i;
    if (x >= width - 2 || y >= height - 2) return;
    T sum = 0;
    for (int at = 0; at < 9; ++at) sum += image[(y + at / 3) * width + x + at % 3];
    result[y * (width - 2) + x] = gain * sum;
  }
}
)";

inline Json blur_declaration() {
  return Json::parse(R"json({
    "format": 1, "name": "blur", "sizes": ["H", "W"], "dtypes": ["float32", "int32"],
    "arguments": [
      {"name": "image", "input": ["H", "W"]},
      {"name": "result", "output": ["H - 2", "W - 2"]},
      {"name": "gain", "scalar": "float32", "example": 0.5},
      {"name": "height", "scalar": "int32", "value": "H"},
      {"name": "width", "scalar": "int32", "value": "W"}],
    "shapes": [{"H": 40, "W": 64}, {"H": 19, "W": 37}],
    "variants": [{
      "name": "direct", "source": "blur.cl",
      "parameters": {"Group_X": [4, 2, 8], "ITEM_Y": [1, 2]},
      "constraints": [{"holds": "Group_X * ITEM_Y <= 8", "reason": "a tile has at most 8 results"}],
      "launches": [{"kernel": "blur", "items": ["W - 2", "ceil_div(H - 2, ITEM_Y)"],
                    "group": ["Group_X", 1]}]}]})json");
}

/// The same on the host, for a row-major image.
inline Values blurred(const Values& image, size_t width, double gain) {
  Values result;
  for (size_t at = 0; at + 2 * width < image.size(); ++at) {
    if (at % width + 2 >= width) continue;
    double sum = 0;
    for (const size_t row : {at, at + width, at + 2 * width})
      sum += image[row] + image[row + 1] + image[row + 2];
    result.push_back(gain * sum);
  }
  return result;
}

/// A .npy file of a vector of int32.
inline std::string npy_of(const std::vector<int32_t>& values) {
  const std::string header = "{'descr': '<i4', 'fortran_order': False, 'shape': (" +
                             std::to_string(values.size()) + ",), }\n";
  return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), 4 * values.size());
}

}  // namespace tilewright::test
