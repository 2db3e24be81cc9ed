// File descriptors whose numbers parent and child agree on.
#pragma once

namespace tilewright::support {

constexpr int channel_descriptor = 3;

}  // namespace tilewright::support
