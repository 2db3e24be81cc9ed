#include "expression/key.hpp"

#include <algorithm>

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

void add_dims(GraphKey& key, const Dims& dims) {
  for (const int64_t each : dims) key.add(each);
}

}  // namespace

void GraphKey::add(const View& view, const Shape* shape) {
  const Layout& layout = view.layout;
  Node& node = *view.node;
  const bool is_known = shape != nullptr && *shape == layout.shape;
  add(int64_t{node.visit.number} << 8 | (is_known ? 0xff : layout.shape.size()));
  if (!is_known) add_dims(*this, layout.shape);
  if (node.kind == Kind::scalar) return;
  if (node.visit.origin < 0) {
    const bool moves = node.kind == Kind::data && node.largest < huge_array;
    node.visit.origin = moves ? std::max<int64_t>(layout.offset, 0) / origin_step * origin_step : 0;
  }
  add(layout.offset - node.visit.origin);
  add_dims(*this, layout.strides);
}

void GraphKey::add(const Node& node) {
  // A field that is added to Operation does not compile here until it has its place in the key.
  const auto& [kind, dtype, op, arity, axis, result, shape, indexed, function, core, siblings] =
      static_cast<const Operation&>(node);
  // What a settled node once was must not tell two equal graphs apart.
  if (!node.is_pending()) return add(pack(kind, dtype));
  add(pack(kind, dtype, op, arity, axis, result, shape.size()));
  add_dims(*this, shape);
  if (kind != Kind::elementwise) {
    add(indexed.length);
    add(indexed.stride);
    add(siblings ? node.visit.first_sibling : -1);
  }
  if (core) cores.push_back(core);
  if (function) add_function(*this, *function);
  for (size_t at = 0; at < arity; ++at) add(node.operand(at), &shape);
}

bool operator==(const GraphKey& a, const GraphKey& b) {
  return a.words == b.words && std::ranges::equal(a.cores, b.cores, [](auto& left, auto& right) {
           return left == right || left->equals(*right);
         });
}

}  // namespace tilewright::expression
