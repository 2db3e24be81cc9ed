// `tune new`: a working template to start from.
#include <filesystem>

#include <fmt/core.h>

#include "support/files.hpp"
#include "support/terminal.hpp"
#include "tuner/cli/commands.hpp"

namespace tilewright::tuner {
namespace {

constexpr std::string_view starter_declaration = R"json({{
  "format": 1,
  "name": "{0}",
  "sizes": ["H", "W"],
  "dtypes": ["float32"],
  "arguments": [
    {{"name": "image", "input": ["H", "W"]}},
    {{"name": "result", "output": ["H - 2", "W - 2"]}},
    {{"name": "gain", "scalar": "float32", "example": 0.5}},
    {{"name": "height", "scalar": "int32", "value": "H"}},
    {{"name": "width", "scalar": "int32", "value": "W"}}
  ],
  "shapes": [{{"H": 1080, "W": 1920}}, {{"H": 67, "W": 131}}],
  "variants": [{{
    "name": "direct",
    "source": "{0}.cl",
    "parameters": {{"GROUP_X": [16, 8, 32, 64], "GROUP_Y": [4, 1, 16], "ITEM_Y": [1, 2, 4]}},
    "constraints": [{{"holds": "GROUP_X * GROUP_Y <= 256", "reason": "a group has at most 256 items"}}],
    "launches": [{{
      "kernel": "blur",
      "items": ["W - 2", "ceil_div(H - 2, ITEM_Y)"],
      "group": ["GROUP_X", "GROUP_Y"]
    }}]
  }}]
}}
)json";

constexpr std::string_view starter_kernel =
    R"(// The sum of each 3 x 3 window, times a gain. An item computes ITEM_Y results of one column.
kernel void blur(global const T* image, global T* result, float gain, int height, int width) {
  const int x = get_global_id(0);
  for (int i = 0; i < ITEM_Y; ++i) {
    const int y = get_global_id(1) * ITEM_Y + i;
    if (x >= width - 2 || y >= height - 2) return;
    T sum = 0;
    for (int dy = 0; dy < 3; ++dy) {
      for (int dx = 0; dx < 3; ++dx) sum += image[(y + dy) * width + x + dx];
    }
    result[y * (width - 2) + x] = gain * sum;
  }
}
)";

}  // namespace

int create_template(const Options& options) {
  const std::string& name = options.file;
  if (options.templates.find(name) != nullptr)
    throw Error(fmt::format("a template is named {} already; choose another name", name));
  for (const char* suffix : {".json", ".cl"}) {
    if (std::filesystem::exists(name + suffix))
      throw Error(fmt::format("{}{} exists already, and is left as it is", name, suffix));
  }
  support::replace_file(name + ".cl", starter_kernel, false);
  support::replace_file(name + ".json", fmt::format(starter_declaration, name), false);
  support::print(fmt::format(
      "Wrote {0}.json and {0}.cl. Next: tune --template {0}.json --budget 30s\n", name));
  return 0;
}

}  // namespace tilewright::tuner
