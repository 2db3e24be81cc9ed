// The text of the built-in kernels.
#pragma once

#include <string>
#include <string_view>

namespace tilewright::kernels {

/// A .cl file, by its path under templates/. Its #include lines name others in the same way, and
/// are replaced by them.
std::string kernel_source(std::string_view path);

}  // namespace tilewright::kernels
