// What plans are found by.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <vector>

#include "expression/node.hpp"
#include "support/compiler.hpp"

namespace tilewright::expression {

/// Equal for two graphs if one plan serves both. They may differ in buffers, in the values of
/// scalars, and in where their views of a buffer lie, if all of those move together and stay
/// aligned alike.
struct GraphKey {
  std::vector<int64_t> words;
  std::vector<std::shared_ptr<const Core>> cores;
  size_t hash = 0;

  void clear() {
    words.clear();
    cores.clear();
    hash = 0;
  }
  TILEWRIGHT_ALWAYS_INLINE void add(int64_t word) {
    words.push_back(word);
    hash = std::rotl(hash, 7) + word * 0x9e3779b97f4a7c15;
  }

  /// Adds a walk's nodes, and then pairs of a value and its target. Sets the `visit.origin` of
  /// data.
  void add(std::span<Node* const> nodes, std::span<const View> values,
           std::span<const View> targets);

  /// Whether one of the cores does. Its buffers' views must then stay where they are.
  bool takes_whole_buffers() const {
    return std::ranges::any_of(cores, [](const auto& core) { return core->takes_whole_buffers(); });
  }

  friend bool operator==(const GraphKey& a, const GraphKey& b);
  struct Hash {
    size_t operator()(const GraphKey& key) const { return key.hash; }
  };
};

/// No kernel cares for an alignment of more elements than this.
constexpr int64_t origin_step = 16;
/// From this many elements on, an offset decides whether a kernel needs wide indices.
constexpr int64_t huge_array = int64_t{1} << 30;

}  // namespace tilewright::expression
