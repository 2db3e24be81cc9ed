#include "tuner/search/entries.hpp"

#include <algorithm>

#include "tuner/search/task.hpp"

namespace tilewright::tuner {
namespace {

using profile::Entry;
using profile::TunedShape;

/// Whether the shape has no say about others.
bool is_pin(const Entry& entry, const TunedShape& shape) {
  return shape.is_pinned || !entry.covers ||
         (shape.microseconds.empty() && fitted_shapes(entry) > 0);
}

/// Gives one shape to a winner. A shape that the selector rests on stays as it is, behind the pin.
void pin(Entry& entry, const Sizes& sizes, const Candidate& winner) {
  const auto known = std::find_if(entry.shapes.begin(), entry.shapes.end(),
                                  [&](const TunedShape& shape) { return shape.sizes == sizes; });
  const bool is_known = known != entry.shapes.end();
  if (is_known && entry.candidates[known->winner] == winner) return;
  const TunedShape pinned{sizes, index_in(entry.candidates, winner), {}, entry.covers.has_value()};
  if (is_known && is_pin(entry, *known)) {
    *known = pinned;
  } else {
    entry.shapes.insert(known, pinned);
  }
}

bool is_within(const profile::Coverage& inner, const profile::Coverage& outer) {
  return outer.contains(inner.lowest) && outer.contains(inner.highest);
}

/// Puts the ranges of `source` before the entry's own, in place of whatever they hold.
void pin_ranges(Entry& entry, const Entry& source) {
  for (auto range = source.ranges.rbegin(); range != source.ranges.rend(); ++range) {
    std::erase_if(entry.shapes, [&](const TunedShape& shape) {
      return !entry.covers && range->sizes.contains(shape.sizes);
    });
    std::erase_if(entry.ranges,
                  [&](const auto& own) { return is_within(own.sizes, range->sizes); });
    const size_t winner = index_in(entry.candidates, source.candidates[range->winner]);
    entry.ranges.insert(entry.ranges.begin(), {range->sizes, winner});
  }
}

/// Pins those shapes of `source` that are `wanted` to what they have there.
template <class Test>
void pin_from(Entry& entry, const Entry& source, const Test& wanted) {
  for (const TunedShape& shape : source.shapes) {
    if (source.find_shape(shape.sizes) == &shape && wanted(shape))
      pin(entry, shape.sizes, source.candidates[shape.winner]);
  }
}

void pin_all(Entry& entry, const Entry& source) {
  pin_ranges(entry, source);
  pin_from(entry, source, [](const TunedShape&) { return true; });
}

void pin_missing(Entry& entry, const Entry& source) {
  pin_from(entry, source, [&](const TunedShape& shape) { return !entry.find_shape(shape.sizes); });
}

/// `entry` is `source` with other pins, and as up to date as that was. Drops the candidates that
/// were added for pins and have lost them.
Entry tidied(const Template& tmpl, Entry entry, const Entry& source) {
  size_t timed = 0;
  for (const TunedShape& shape : entry.shapes) timed = std::max(timed, shape.microseconds.size());
  const std::vector<Candidate> all = entry.candidates;
  const bool has_pins = !entry.shapes.empty() || !entry.ranges.empty();
  if (timed > 0 || (!entry.covers && has_pins)) entry.candidates.resize(timed);
  for (profile::PinnedRange& range : entry.ranges)
    range.winner = index_in(entry.candidates, all[range.winner]);
  for (TunedShape& shape : entry.shapes)
    shape.winner = index_in(entry.candidates, all[shape.winner]);

  entry.kernels =
      source.kernels.empty() || tmpl.has_changed_since(source.kernels, source.candidates)
          ? source.kernels
          : tmpl.fingerprint_of(entry.candidates);
  return entry;
}

}  // namespace

size_t fitted_shapes(const Entry& entry) {
  if (!entry.covers) return 0;
  return std::count_if(entry.shapes.begin(), entry.shapes.end(),
                       [](const TunedShape& shape) { return !shape.microseconds.empty(); });
}

Entry merge_entries(const Template& tmpl, const Entry* old, const Entry& fresh) {
  if (fresh.covers && (old == nullptr || fitted_shapes(fresh) >= fitted_shapes(*old))) {
    Entry merged = fresh;
    if (old != nullptr) {
      pin_ranges(merged, *old);
      pin_from(merged, *old, [&](const TunedShape& shape) {
        return is_pin(*old, shape) && !fresh.find_shape(shape.sizes);
      });
    }
    return tidied(tmpl, std::move(merged), fresh);
  }
  if (old != nullptr && old->covers) {
    Entry merged = *old;
    // With a coverage, `fresh` has not met `old`: a longer tuning wrote that in the meantime.
    fresh.covers ? pin_missing(merged, fresh) : pin_all(merged, fresh);
    return tidied(tmpl, std::move(merged), *old);
  }
  Entry pins{fresh.template_name, fresh.dtype, fresh.precision, "", fresh.made};
  pins.pattern = fresh.pattern;
  pins.formula = fresh.formula;
  pins.expression = fresh.expression;
  pins.runners_up = fresh.runners_up;
  if (old != nullptr) pin_all(pins, *old);
  pin_all(pins, fresh);
  const bool keeps_old_pins = old != nullptr && pins.shapes.size() > fresh.shapes.size();
  return tidied(tmpl, std::move(pins), keeps_old_pins ? *old : fresh);
}

Entry join_entries(const Template& tmpl, const std::vector<Entry>& entries) {
  const Entry& base =
      *std::max_element(entries.rbegin(), entries.rend(), [](const Entry& a, const Entry& b) {
        return std::pair(a.covers.has_value(), fitted_shapes(a)) <
               std::pair(b.covers.has_value(), fitted_shapes(b));
      });
  Entry joined = base;
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) pin_missing(joined, *entry);
  for (const Entry& entry : entries) {
    pin_ranges(joined, entry);
    pin_from(joined, entry, [&](const TunedShape& shape) { return is_pin(entry, shape); });
  }
  return tidied(tmpl, std::move(joined), base);
}

}  // namespace tilewright::tuner
