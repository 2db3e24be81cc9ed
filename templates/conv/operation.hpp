// The operation of the convolution family. It is a product of the input's windows and the filters,
// for each group, and runs on the kernels of gemm/:
//
//                  M         N         K
//   conv_last      windows   filters   taps x channels
//   conv_first     filters   windows   channels x taps
//
// Beyond the macros of gemm/holes.hpp, conv/windows.cl sees:
//
//   WINDOWS(name)                         a name of the factor that holds the windows
//   WINDOW_RANK, WINDOW_AXES              how many axes an image has, and a WindowAxis for each
//   WINDOW_START(batch), WINDOW_REACH     a group's first element, and how many can be read there
//   WINDOW_COUNT, IMAGE_PITCH
//   CHANNELS, CHANNELS_INVERSE, CHANNEL_PITCH
//   WINDOWS_ARE_PADDED, WINDOWS_ARE_HUGE  the latter if indices need over 32 bits
//   WINDOW_RUN                            how many windows a line has: on CPUs, a pack's worth
//   FOR_CPU                               whether the variant is, and so assumes no alignment
#pragma once

#include <optional>

#include "planner/family.hpp"
#include "templates/common/window.hpp"

namespace tilewright::kernels {

/// The operands are the input, as (images, groups, channels, axes...), and the filters, as (groups,
/// filters, K). The result is (images, places..., all filters), or with the filters second.
struct Convolution {
  Window window;
  bool has_channels_last = false;
  /// Nothing leaves it to the queue.
  std::optional<Precision> precision{};

  static planner::Use use_of(size_t) { return planner::Use::stored; }
  Match match(planner::Draft& draft) const;
  CoreDescription describe() const;
  static std::shared_ptr<const expression::Core> described_as(const CoreDescription& description);

  bool operator==(const Convolution&) const = default;
};

inline const char* conv_name(bool has_channels_last) {
  return has_channels_last ? "conv_last" : "conv_first";
}

}  // namespace tilewright::kernels
