#include "templates/conv/operation.hpp"

#include <fmt/format.h>

#include "templates/gemm/holes.hpp"

namespace tilewright::kernels {
namespace {

using codegen::Generator;

/// Those that follow the product's, and that only the input has.
enum ImageLoop : std::uint8_t { image_loop = depth_loop + 1, channel_loop, first_axis_loop };

/// Writes the macros of conv/windows.cl.
class WindowWriter {
 public:
  WindowWriter(Generator& code, const Convolution& convolution)
      : code_(code),
        window_(convolution.window),
        is_last_(convolution.has_channels_last),
        port_(code.ports().inputs[0]),
        access_(port_.accesses[0]) {}

  std::string text() {
    const char own = is_last_ ? 'A' : 'B';
    const bool has_runs = has_whole_runs();
    const int64_t run = code_.style().for_cpu && !is_last_ && !has_runs ? code_.style().width : 1;
    std::string text = describe_loaded_factor(own, is_last_, has_runs || run > 1, true);
    const auto define = [&](std::string_view name, const auto& value) {
      text += fmt::format("#define {} {}\n", name, value);
    };
    define("WINDOWS(name)", fmt::format("{}_##name", own));
    define("WINDOW_RANK", window_.rank());
    define("WINDOW_AXES", axes());
    define("WINDOW_START(batch)", code_.addressing(port_).address_along(access_, batch_loop));
    define("WINDOW_REACH", run > 1 ? number("window_reach", reach()) : "0");
    define("WINDOW_COUNT", run > 1 ? number("window_count", extent(column_loop)) : "0");
    define("IMAGE_PITCH", pitch(image_loop));
    define("CHANNELS", is_last_ ? number("channels", extent(channel_loop)) : "0");
    define("CHANNELS_INVERSE", is_last_ ? inverse("channels", extent(channel_loop)) : "0");
    define("CHANNEL_PITCH", pitch(channel_loop));
    define("WINDOWS_ARE_PADDED", int{window_.is_padded()});
    define("WINDOWS_ARE_HUGE", int{code_.ports().need_wide_index()});
    define("WINDOW_RUN", run);
    define("FOR_CPU", int{code_.style().for_cpu});
    return text;
  }

 private:
  int64_t extent(size_t loop) const { return core::count(code_.ports().loops[loop].extents); }
  int64_t stride(size_t loop) const { return stride_along(code_.ports().accesses[access_], loop); }

  std::string number(const std::string& name, int64_t value) {
    return code_.signature.add("index_t", name, {Argument::index, value});
  }
  std::string inverse(const std::string& name, int64_t value) {
    return code_.signature.add("index_t", name + "_inverse", {Argument::inverse, value});
  }
  std::string pitch(size_t loop) {
    return stride(loop) == 1 ? "1" : code_.addressing(port_).stride(access_, loop);
  }

  /// Whether runs stay within the channels of a tap, or else within an image that is its windows.
  bool has_whole_runs() const {
    const size_t along = is_last_ ? channel_loop : first_axis_loop;
    const int64_t unit = run_length(code_, port_.dtype);
    return (is_last_ || window_ == Window::centered({1})) && stride(along) == 1 &&
           extent(along) % unit == 0 &&
           (code_.style().for_cpu || code_.addressing(port_).is_aligned(access_, along, unit));
  }

  int64_t reach() const {
    int64_t last = 0;
    for (size_t loop = image_loop; loop < code_.ports().loops.size(); ++loop)
      last += (extent(loop) - 1) * std::max<int64_t>(stride(loop), 0);
    return last + 1;
  }

  std::string axes() {
    Shape lengths;
    for (size_t at = 0; at < window_.rank(); ++at) lengths.push_back(extent(first_axis_loop + at));
    const Shape places = window_.places(lengths);
    std::vector<std::string> each;
    for (size_t at = 0; at < window_.rank(); ++at) {
      const std::string name = fmt::format("axis{}_", at);
      const std::array numbers{number(name + "length", lengths[at]), pitch(first_axis_loop + at),
                               number(name + "places", places[at]),
                               inverse(name + "places", places[at])};
      each.push_back(fmt::format("{{{}, {}, {}, {}, {}}}", window_.taps[at], window_.steps[at],
                                 window_.spacings[at], window_.before[at],
                                 fmt::join(numbers, ", ")));
    }
    return fmt::format("{{{}}}", fmt::join(each, ", "));
  }

  Generator& code_;
  const Window& window_;
  bool is_last_;
  const codegen::Port& port_;
  int access_;
};

}  // namespace

Match Convolution::match(planner::Draft& draft) const {
  planner::DraftPort& input = draft.inputs[0];
  planner::DraftPort& filters = draft.inputs[1];
  planner::DraftPort& result = draft.outputs[0];
  result.name = "output";
  const auto rank = std::ssize(window.taps);
  const int64_t group_axis = has_channels_last ? rank + 1 : 1;
  draft.split_axis(result, group_axis, filters.shape[0]);
  Dims places{0};
  for (int64_t at = 0; at < rank; ++at) places.push_back(at + (has_channels_last ? 1 : 3));

  const auto add_windows = [&](const char* name) {
    return draft.add_loop(name, {{result, places}});
  };
  const auto add_filters = [&](const char* name) {
    return draft.add_loop(name, {{filters, {1}}, {result, {group_axis + 1}}});
  };
  ProductSizes sizes;
  sizes.batch = draft.add_loop("batch", {{input, {1}}, {filters, {0}}, {result, {group_axis}}});
  sizes.m = has_channels_last ? add_windows("row") : add_filters("row");
  sizes.n = has_channels_last ? add_filters("column") : add_windows("column");
  sizes.k = draft.add_loop("depth", {{filters, {2}}});
  draft.add_loop("image", {{input, {0}}});
  draft.add_loop("channel", {{input, {2}}});
  // Where each window is one element, the places may be a single axis, which is read in runs.
  Convolution laid = *this;
  const Dims axes = planner::axis_range(3, 3 + rank);
  const core::Layout image = core::select_axes(draft.layouts[input.accesses[0]], axes);
  if (window.is_identity() && core::is_row_major(image)) {
    laid.window = Window::centered({1});
    draft.add_loop("axis0_", {{input, axes}});
  } else {
    for (const int64_t axis : axes)
      draft.add_loop(fmt::format("axis{}_", axis - 3), {{input, {axis}}});
  }

  return {conv_name(has_channels_last),
          {sizes.named(), input.dtype, static_cast<int64_t>(size_of(result.dtype)),
           input.dtype == float32 ? precision.value_or(draft.precision) : Precision::ieee},
          [laid](Generator& code) {
            std::string text = describe_product(code);
            text += describe_factor(code, code.ports().inputs[1],
                                    laid.has_channels_last ? 'B' : 'A', true);
            return text + WindowWriter(code, laid).text();
          }};
}

CoreDescription Convolution::describe() const {
  CoreDescription description{{{"name", conv_name(has_channels_last)}}};
  window.describe(description);
  return description;
}

std::shared_ptr<const expression::Core> Convolution::described_as(
    const CoreDescription& description) {
  return planner::make_core(Convolution{Window::described_as(description),
                                        description.words.at("name") == conv_name(true)});
}

}  // namespace tilewright::kernels
