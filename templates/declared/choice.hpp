// A candidate in the terms of a program that builds and launches the kernels by itself.
#pragma once

#include <tilewright/templates.hpp>

#include "kernel/declaration.hpp"

namespace tilewright::kernels {

/// With no origin. The candidate must be valid for the problem.
TemplateChoice describe_choice(const Declaration& declaration, const Candidate& candidate,
                               const DeviceInfo& device, const Problem& problem);

}  // namespace tilewright::kernels
