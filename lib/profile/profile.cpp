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

std::optional<size_t> Entry::winner_at(const Sizes& sizes) const {
  if (const TunedShape* shape = find_shape(sizes)) return shape->winner;
  for (const PinnedRange& range : ranges) {
    if (range.sizes.contains(sizes)) return range.winner;
  }
  return std::nullopt;
}

const Entry* Profile::find_entry(const Entry& like) const {
  return find_entry(like.template_name, like.dtype, like.precision, like.pattern, like.formula);
}

const Entry* Profile::find_entry(std::string_view template_name, DType dtype, Precision precision,
                                 std::string_view pattern, std::string_view formula) const {
  for (const Entry& entry : entries) {
    if (entry.template_name == template_name && entry.dtype == dtype &&
        entry.precision == precision && entry.pattern == pattern && entry.formula == formula)
      return &entry;
  }
  return nullptr;
}

}  // namespace tilewright::profile
