// A context that knows the tuner's templates.
#pragma once

#include <tilewright/context.hpp>

#include "runtime/templates.hpp"

namespace tilewright::tuner {

inline Context context_with(const kernels::Registry& templates, const Device& device,
                            QueueOptions options = {}) {
  Context context(device, options);
  const kernels::Registry known = runtime::templates_of(context);
  for (const kernels::Template* tmpl : templates.all()) {
    if (known.find(tmpl->name) == nullptr) runtime::add_template(context, *tmpl);
  }
  return context;
}

}  // namespace tilewright::tuner
