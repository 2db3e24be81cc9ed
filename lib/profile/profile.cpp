#include "profile/profile.hpp"
#include <algorithm>

namespace tilewright::profile {

bool Coverage::contains(const Sizes& sizes) const {
  return std::ranges::all_of(sizes, [&](const core::Size& size) {
    return lowest[size.name] <= size.value && size.value <= highest[size.name];
  });
}

const TunedShape* Entry::find_shape(const Sizes& sizes) const {
  for (const TunedShape& shape : shapes) {
    if (shape.sizes == sizes) return &shape;
  }
  return nullptr;
}

const Entry* Profile::find_entry(std::string_view template_name, DType dtype,
                                 Precision precision) const {
  for (const Entry& entry : entries) {
    if (entry.template_name == template_name && entry.dtype == dtype &&
        entry.precision == precision)
      return &entry;
  }
  return nullptr;
}

}  // namespace tilewright::profile
