// The family of the templates that are declared in JSON.
#pragma once

#include "kernel/declaration.hpp"
#include "kernel/template.hpp"

namespace tilewright::kernels {

using SharedDeclaration = std::shared_ptr<const Declaration>;

/// The template keeps the declaration.
Template template_of(Declaration declaration);

}  // namespace tilewright::kernels
