// The planner's output: steps, each of which one template can run.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/sizes.hpp"
#include "expression/graph.hpp"

namespace tilewright::planner {

using expression::Op;

/// Every template loops over some of these three indices, and works on neighbouring columns as one
/// vector. An index runs, in row-major order, over as many array axes as could not be merged.
enum Index : size_t { batch, row, column };
template <class T>
using PerIndex = std::array<T, 3>;

/// How a step reaches the elements of a buffer. Buffers are known by the number of their vertex.
struct Access {
  /// No buffer: each element is its own position.
  static constexpr int positions = -1;

  int buffer = 0;
  DType dtype = float32;
  int64_t offset = 0;
  PerIndex<Strides> strides{};
  /// Whether the elements that it touches are known only as the kernel runs.
  bool is_indirect = false;
  /// For a gather or a scatter: the `locate` instruction that moves the access, and how far for
  /// each position.
  int located_by = -1;
  int64_t located_stride = 0;
};

struct Instruction {
  enum Kind {
    /// `source` is an access.
    load,
    /// `source` is a vertex.
    scalar,
    /// What the template has computed.
    result,
    /// `op` on earlier instructions.
    apply,
    /// `function` on earlier instructions, and where there is one more, only if that holds.
    call,
    /// A pointer for a `call`; `source` is an access.
    address,
    /// The first operand as a position in a vector of `length` elements. It is -1 where a second
    /// operand is false, and where it is out of range, which is reported.
    locate,
  };
  Kind kind = load;
  DType dtype = float32;
  int source = 0;
  Op op = Op::cast;
  std::vector<int> operands{};
  std::shared_ptr<const expression::UserFunction> function{};
  int64_t length = 0;
};

/// Fused elementwise work. Its value is that of the last instruction.
using Formula = std::vector<Instruction>;

/// An operand of a product, which the template reads by itself.
struct Factor {
  int access = 0;
  int64_t depth_stride = 0;
  /// Whether neighbours in memory lie along K rather than along M or N.
  bool along_depth = true;
};

/// Which results of combining each row's elements in order are wanted.
enum class Scan { none, inclusive, exclusive, last };

struct Step {
  std::string template_name;
  /// With the template's name, what a profile's entry is found by.
  DType dtype = float32;
  /// That which a product asked for.
  std::optional<Precision> precision;
  struct {
    int64_t m = 1, n = 1, k = 1, batch = 1;
  } sizes;

  PerIndex<Shape> extents;
  std::vector<Access> accesses;

  /// What the template works on. A product has `factors` in its place.
  Formula input;
  std::vector<Factor> factors;
  /// How a reduction or a scan combines two values: by this, unless there is a `function`.
  std::optional<expression::Reduction> reduction;
  std::shared_ptr<const expression::UserFunction> function;
  Scan scan = Scan::none;
  /// The function's captures, and then the first result of an exclusive scan.
  Formula uniforms;
  /// The dtype that the template computes in, and the one that it gives to `output`.
  DType value_dtype = float32;
  DType result_dtype = float32;
  /// From the template's result to what is stored.
  Formula output;
  /// The access that is written.
  int target = 0;

  /// The elements to allocate for the target first; 0 if it exists.
  int64_t allocates = 0;
  /// The buffers that the plan allocated and no later step reads.
  std::vector<int> releases;

  /// Whether any value in the formulas has this dtype.
  bool uses(DType wanted) const;
};

using Plan = std::vector<Step>;

/// Cuts a graph whose result has elements into steps, with at most `max_argument_bytes` of kernel
/// arguments in each. Takes time in proportion to the graph's size.
Plan make_plan(const expression::Graph& graph, int64_t max_argument_bytes);

}  // namespace tilewright::planner
