// A profile's contents. docs/profiles.md describes the file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tilewright/dtype.hpp>
#include <tilewright/templates.hpp>

#include "core/device_info.hpp"
#include "core/sizes.hpp"

namespace tilewright::profile {

using core::Sizes;

constexpr int format_version = 2;

struct TunedShape {
  Sizes sizes;
  /// An index into the entry's candidates.
  size_t winner = 0;
  /// The time of each of the first candidates, or 0 where there is none. A shape with no times is
  /// pinned to its winner, and has no say about other shapes.
  std::vector<double> microseconds{};
  /// Says so outright, for an entry written by hand, where shapes with no times do have a say.
  bool is_pinned = false;
};

/// How to choose for a shape that was not tuned.
struct SelectorSpec {
  /// "effort" predicts each candidate's time; anything else takes the nearest tuned shape's winner.
  std::string kind = "nearest";
  /// For "effort": how many nearby shapes correct the prediction.
  int64_t neighbors = 0;
};

/// Both have every size of the template.
struct Coverage {
  Sizes lowest;
  Sizes highest;

  bool contains(const Sizes& sizes) const;
};

/// Sizes that all take one candidate.
struct PinnedRange {
  Coverage sizes;
  size_t winner = 0;
};

struct Entry {
  std::string template_name;
  DType dtype = float32;
  Precision precision = Precision::ieee;
  /// The fingerprint of the kernels that were timed.
  std::string kernels{};
  /// In words: when and how it was tuned.
  std::string made{};
  /// Their variants or parameters may be unknown to this release.
  std::vector<Candidate> candidates{};
  /// The search's other finalists. Never chosen; the benchmark compares with them.
  std::vector<Candidate> runners_up{};
  std::vector<TunedShape> shapes{};
  /// The sizes that the selector speaks for. With none, the entry covers its shapes alone.
  std::optional<Coverage> covers{};
  SelectorSpec selector{};
  /// The steps that it speaks for: those of one formula, else those of one access pattern, and with
  /// neither, all that are like the template's exercise.
  std::string pattern{};
  std::string formula{};
  /// For people: the formula, spelled out.
  std::string expression{};
  /// For sizes that are not among the shapes. The first that holds them decides.
  std::vector<PinnedRange> ranges{};
  /// Sizes within `covers` that the selector does not speak for after all.
  std::optional<Coverage> uncovered{};

  /// The first with these sizes. A pin stands before a shape that the selector was fitted on.
  const TunedShape* find_shape(const Sizes& sizes) const;
  /// The winner of that shape, or else of a range.
  std::optional<size_t> winner_at(const Sizes& sizes) const;
};

struct Profile {
  /// Where it came from, for messages.
  std::string source;
  core::DeviceIdentity device;
  /// Those whose template is registered, and whose dtype and precision this release knows.
  std::vector<Entry> entries;
  /// For people: the device and its driver, as that reported them. Either may be empty.
  std::string reported_name{};
  std::string driver{};
  /// The whole text, if it has entries of other templates, to be read again when those are known.
  std::string text_with_more{};
  /// That of its file.
  int64_t format = format_version;

  const Entry* find_entry(std::string_view template_name, DType dtype, Precision precision,
                          std::string_view pattern = "", std::string_view formula = "") const;
  /// The entry with the same key.
  const Entry* find_entry(const Entry& like) const;
};

}  // namespace tilewright::profile
