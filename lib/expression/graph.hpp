// An expression as plain data: the planner's input.
#pragma once

#include <memory>
#include <vector>

#include "core/layout.hpp"
#include "expression/operators.hpp"
#include "expression/user_function.hpp"

namespace tilewright::expression {

using core::Layout;

/// Those from `elementwise` on are pending, and those from `concatenation` on are costly.
enum class Kind : std::uint8_t {
  /// Elements in a buffer.
  data,
  /// One number, passed to the kernel.
  scalar,
  /// The int64 elements 0, 1, 2, ..., which take no memory.
  positions,
  /// Every operand has the operation's shape. Those of a user's function are its parameters, its
  /// captures, and optionally a guard: where that is false, the function is not called.
  elementwise,
  /// The second operand is the start of the `indexed` vector. The first says which of its elements
  /// to take.
  gather,
  /// Gives its first operand, and moves the store that reads it: to the position in the `indexed`
  /// vector that the second says, and only where the third holds.
  scatter,
  /// The first operand, a view of positions, says which of the others to take. They have the same
  /// dtype and strides, and are read from memory.
  choice,
  /// The operands, one after another along `axis`. Each is all of an elementwise node that nothing
  /// else reads, and is stored straight into its place.
  concatenation,
  /// One result of a `Core`.
  core,
};

/// How a template takes an operand.
enum class Use : std::uint8_t {
  /// Through a loader, into which the elementwise work before it is fused.
  loaded,
  /// From memory, so that it is computed and stored first.
  stored,
  /// As one scalar, or as a pointer to a vector.
  uniform,
};

/// Work that needs a template of its own, which elementwise work is fused around. Each family of
/// templates has its own, with its attributes: see planner/family.hpp.
class Core {
 public:
  virtual ~Core() = default;

  /// Whether one plan serves both.
  virtual bool equals(const Core& other) const = 0;
  virtual Use use_of(size_t operand) const = 0;
  /// Whether its kernels take each array as a bare pointer to a buffer, in which it lies in
  /// row-major order from the start. Nothing is fused into them.
  virtual bool takes_whole_buffers() const = 0;
};

struct Node;

/// The results of one use of a core that has several. Each has a node, with all the operands.
struct Siblings {
  struct Result {
    DType dtype;
    Shape shape;
  };
  std::vector<Result> results;
  std::vector<std::weak_ptr<Node>> nodes;
};

/// A vector that is reached by computed positions.
struct Indexed {
  int64_t length = 0;
  int64_t stride = 0;
  /// Whether each element has a vector of its own, as in taking the rows of a matrix. A gather then
  /// reads from memory.
  bool is_one_of_many = false;
};

/// How one row-major array is computed from its operands.
struct Operation {
  Kind kind = Kind::data;
  DType dtype = float32;
  Op op = Op::cast;
  std::uint8_t arity = 0;
  std::uint8_t axis = 0;
  /// Which of the `siblings` it is.
  std::uint8_t result = 0;
  Shape shape{};
  Indexed indexed{};
  /// If not null, it takes the place of `op`.
  std::shared_ptr<const UserFunction> function{};
  std::shared_ptr<const Core> core{};
  /// Null unless the core has several results.
  std::shared_ptr<const Siblings> siblings{};

  bool is_pending() const { return kind >= Kind::elementwise; }
  /// Whether doing it again would take launches of its own.
  bool is_costly() const { return kind >= Kind::concatenation; }

  Use use_of(size_t operand) const {
    if (kind == Kind::core) return core->use_of(operand);
    if (kind == Kind::choice || (kind == Kind::gather && indexed.is_one_of_many))
      return operand > 0 ? Use::stored : Use::loaded;
    if (!function || operand < function->parameters.size()) return Use::loaded;
    const size_t capture = operand - function->parameters.size();
    return capture < function->captures.size() && function->captures[capture].is_vector
               ? Use::uniform
               : Use::loaded;
  }
};

/// The operands that a node holds without allocating.
constexpr size_t max_arity = 3;

/// A view of a vertex's elements.
struct Edge {
  int vertex = 0;
  Layout layout{};
};

struct Vertex : Operation {
  std::vector<Edge> operands{};
  /// Whether the elements must be stored, even if they could be fused away.
  bool keep = false;
};

/// An assignment: an elementwise vertex that nothing reads, and the data that it is written to.
struct Store {
  int vertex = 0;
  Edge target;
  /// Whether a core that takes whole buffers can write to the target.
  bool is_whole_buffer = false;
};

/// It computes the vertices that are kept, and the stores, which all read before any of them
/// writes. A vertex that neither needs is ignored.
struct Graph {
  /// Operands stand before their readers, and siblings next to each other.
  std::vector<Vertex> vertices;
  std::vector<Store> stores;
  /// Whether a target may be the memory of other data, so that no store can share its kernel.
  bool has_aliases = false;
};

}  // namespace tilewright::expression
