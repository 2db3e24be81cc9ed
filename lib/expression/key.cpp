#include "expression/key.hpp"

#include <algorithm>

#include "support/compiler.hpp"

namespace tilewright::expression {
namespace {

template <class... Fields>
int64_t pack(Fields... fields) {
  static_assert(sizeof...(fields) < sizeof(int64_t));
  int64_t word = 1;
  ((word = word << 8 | static_cast<std::uint8_t>(fields)), ...);
  return word;
}

void add_text(GraphKey& key, const std::string& text) {
  key.add(std::ssize(text));
  for (size_t at = 0; at < text.size(); at += sizeof(int64_t)) {
    int64_t word = 0;
    text.copy(reinterpret_cast<char*>(&word), sizeof word, at);
    key.add(word);
  }
}

void add_function(GraphKey& key, const UserFunction& function) {
  const auto& [parameters, captures, body] = function;
  key.add(-pack(parameters.size(), captures.size()));
  for (const std::string& name : parameters) add_text(key, name);
  for (const auto& [name, is_vector] : captures) {
    add_text(key, name);
    key.add(is_vector);
  }
  add_text(key, body);
}

// These two run for every operand of every call.
TILEWRIGHT_ALWAYS_INLINE inline void add_dims(GraphKey& key, const Dims& dims) {
  for (const int64_t each : dims) key.add(each);
}

TILEWRIGHT_ALWAYS_INLINE inline void add_view(GraphKey& key, const View& view, bool with_shape) {
  const Layout& layout = view.layout;
  Node& node = *view.node;
  key.add(int64_t{node.visit.number} << 8 | layout.shape.size());
  if (with_shape) add_dims(key, layout.shape);
  if (node.kind == Kind::scalar) return;
  if (node.visit.origin < 0) {
    const bool moves = node.kind == Kind::data && node.largest < huge_array && layout.offset > 0;
    node.visit.origin = moves ? layout.offset / origin_step * origin_step : 0;
  }
  key.add(layout.offset - node.visit.origin);
  add_dims(key, layout.strides);
}

void add_operation(GraphKey& key, const Node& node) {
  // A field that is added to Operation does not compile here until it has its place in the key.
  const auto& [kind, dtype, op, arity, axis, result, shape, indexed, function, core, siblings] =
      static_cast<const Operation&>(node);
  key.add(pack(kind, dtype, op, arity, axis, result, shape.size()));
  add_dims(key, shape);
  if (kind != Kind::elementwise) {
    key.add(indexed.is_one_of_many ? ~indexed.length : indexed.length);
    key.add(indexed.stride);
    key.add(siblings ? node.visit.first_sibling : -1);
  }
  if (core) key.cores.push_back(core);
  if (function) add_function(key, *function);
  // The operands of the other kinds have the operation's shape.
  const bool with_shapes = kind == Kind::concatenation || kind == Kind::core;
  for (size_t at = 0; at < arity; ++at) add_view(key, node.operand(at), with_shapes);
}

}  // namespace

void GraphKey::add(std::span<Node* const> nodes, std::span<const View> values,
                   std::span<const View> targets) {
  for (const Node* node : nodes) {
    // What a settled node once was must not tell two equal graphs apart.
    node->is_pending() ? add_operation(*this, *node) : add(pack(node->kind, node->dtype));
  }
  for (size_t at = 0; at < targets.size(); ++at) {
    add_view(*this, values[at], true);
    add_view(*this, targets[at], false);
    if (takes_whole_buffers()) add(targets[at].layout.offset == 0 ? 1 : 0);
  }
}

bool operator==(const GraphKey& a, const GraphKey& b) {
  return a.words == b.words && std::ranges::equal(a.cores, b.cores, [](auto& left, auto& right) {
           return left == right || left->equals(*right);
         });
}

}  // namespace tilewright::expression
