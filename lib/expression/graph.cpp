#include "expression/graph.hpp"

#include <bit>

namespace tilewright::expression {

GraphKey::GraphKey(const Graph& graph) {
  words.reserve(16 * graph.vertices.size());
  const auto add = [&](int64_t word) {
    words.push_back(word);
    hash = (std::rotl(hash, 5) ^ word) * 0x9e3779b97f4a7c15;
  };
  const auto add_bytes = [&](auto... fields) {
    uint64_t word = 0;
    ((word = word << 8 | static_cast<std::uint8_t>(fields)), ...);
    add(word);
  };
  const auto add_edge = [&](const Edge& edge) {
    add(int64_t{edge.vertex} << 8 | edge.layout.shape.size());
    add(edge.layout.offset);
    for (const int64_t extent : edge.layout.shape) add(extent);
    for (const int64_t stride : edge.layout.strides) add(stride);
  };

  add(graph.target ? 1 : 0);
  if (graph.target) add_edge(*graph.target);
  for (const Vertex& vertex : graph.vertices) {
    // A vertex's shape is the start of its first operand's, so its rank is enough.
    add_bytes(vertex.kind, vertex.dtype, vertex.op, vertex.reduction.fold,
              vertex.reduction.finds_position, vertex.precision, vertex.keep, vertex.shape.size());
    if (vertex.kind == Kind::product) {
      add(vertex.depth);
      for (const int64_t stride : vertex.depth_strides) add(stride);
    }
    for (size_t operand = 0; operand < vertex.arity; ++operand) add_edge(vertex.operands[operand]);
  }
}

}  // namespace tilewright::expression
