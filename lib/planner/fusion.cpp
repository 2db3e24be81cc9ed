#include "planner/fusion.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/views.hpp"
#include "planner/compose.hpp"
#include "planner/family.hpp"

namespace tilewright::planner {
namespace {

using core::Layout;
using expression::Edge;
using expression::Graph;
using expression::Kind;
using expression::Vertex;

constexpr int64_t max_operand_bytes = 1024;
// Room for a template's own arguments, the target's and the extents.
constexpr int64_t reserved_bytes = 320;
// Below this many elements, a launch costs more than any recomputation.
constexpr int64_t small_kernel = 1 << 16;
// The most kernels that compute one vertex, and the most operations that they repeat for it.
constexpr size_t max_repeats = 4;
constexpr int max_repeated_operations = 8;

/// One way in which a kernel wants a vertex's elements.
struct Demand {
  size_t region;
  int feeds;
  bool needs_buffer;
  int gathered_by;
  Layout view;

  friend bool operator==(const Demand&, const Demand&) = default;
};

Dims moving_axes(const Shape& shape) {
  Dims axes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) axes.push_back(axis);
  }
  return axes;
}

/// A vertex's elements, over the loops of a kernel that stores it.
Layout as_stored(const Vertex& vertex) {
  return core::select_axes(core::row_major(vertex.shape), moving_axes(vertex.shape));
}

/// How a kernel that reads the vertex through `view` reads its operands, if it can.
std::optional<std::vector<Layout>> operands_through(const Layout& view, const Vertex& vertex) {
  if (vertex.kind != Kind::core || matcher_of(vertex).takes_any_order())
    return compose(view, vertex);
  if (view != as_stored(vertex)) return std::nullopt;
  std::vector<Layout> layouts;
  for (const Edge& operand : vertex.operands) layouts.push_back(operand.layout);
  return layouts;
}

/// For each vertex, how many others read it.
std::vector<int> count_readers(const Graph& graph) {
  const size_t count = graph.vertices.size();
  std::vector<int> readers(count, 0);
  std::vector<size_t> last_reader(count, count);
  for (size_t index = 0; index < count; ++index) {
    for (const Edge& operand : graph.vertices[index].operands) {
      if (std::exchange(last_reader[operand.vertex], index) != index) ++readers[operand.vertex];
    }
  }
  return readers;
}

/// For each vertex, whether it can be computed in the kernel of a core under it.
std::vector<bool> find_epilogues(const Graph& graph, const std::vector<int>& readers) {
  std::vector<bool> epilogues;
  for (const Vertex& vertex : graph.vertices) {
    if (vertex.kind == Kind::core) {
      epilogues.push_back(!vertex.core->takes_whole_buffers());
      continue;
    }
    epilogues.push_back(vertex.kind != Kind::concatenation &&
                        std::ranges::any_of(vertex.operands, [&](const Edge& operand) {
                          return epilogues[operand.vertex] && readers[operand.vertex] == 1 &&
                                 !graph.vertices[operand.vertex].keep &&
                                 !core::is_broadcast(operand.layout);
                        }));
  }
  return epilogues;
}

bool is_slow(const Vertex& vertex) {
  return vertex.function || expression::operator_of(vertex.op).is_slow(vertex.dtype);
}

/// For each vertex, whether computing it again reads at most half of what loading it would.
std::vector<bool> find_cheap(const Graph& graph) {
  struct Cost {
    double bytes = 0;
    int operations = 0;
  };
  std::vector<Cost> costs;
  std::vector<bool> cheap;
  for (const Vertex& vertex : graph.vertices) {
    const bool is_free = vertex.kind == Kind::scalar || vertex.kind == Kind::positions;
    // The shape of data is no part of a plan's key.
    const double own = vertex.is_pending()
                           ? static_cast<double>(core::count(vertex.shape) * size_of(vertex.dtype))
                       : is_free ? 0
                                 : HUGE_VAL;
    Cost cost{0, 1};
    for (const auto& [operand, view] : vertex.operands) {
      auto seen = static_cast<double>(size_of(graph.vertices[operand].dtype));
      for (size_t axis = 0; axis < view.shape.size(); ++axis)
        seen *= view.strides[axis] == 0 ? 1 : static_cast<double>(view.shape[axis]);
      cost.bytes += std::min(seen, costs[operand].bytes);
      cost.operations += costs[operand].operations;
    }
    cheap.push_back(vertex.kind == Kind::elementwise && !vertex.keep && !is_slow(vertex) &&
                    2 * cost.bytes <= own && cost.operations <= max_repeated_operations);
    costs.push_back(cheap.back() ? cost : Cost{own});
  }
  return cheap;
}

/// Visits readers before their operands, so that every demand on a vertex is known in its turn.
class Fuser {
 public:
  Fuser(const Graph& graph, int64_t max_argument_bytes)
      : graph_(graph),
        budget_(operand_budget(max_argument_bytes)),
        readers_(count_readers(graph)),
        is_epilogue_(find_epilogues(graph, readers_)),
        is_cheap_(find_cheap(graph)),
        demands_(graph.vertices.size()) {
    for (const expression::Store& store : graph.stores) destinations_[store.vertex] = store.target;
  }

  std::vector<FusedKernel> run() && {
    for (int index = static_cast<int>(graph_.vertices.size()) - 1; index >= 0; --index) {
      const Vertex& vertex = graph_.vertices[index];
      if (vertex.siblings) {
        index = place_siblings(index);
      } else if (!is_wanted(index)) {
        continue;
      } else if (only_copies_concatenation(index)) {
        destinations_[vertex.operands[0].vertex] = destinations_.at(index);
      } else if (vertex.kind == Kind::concatenation) {
        place_pieces(index);
      } else if (!join_readers(index)) {
        start_region(index);
      }
    }
    std::map<int, FusedKernel> by_turn;
    for (const size_t region : order_of_regions()) {
      by_turn[states_[region].turn].push_back(std::move(regions_[region]));
    }
    std::vector<FusedKernel> kernels;
    kernels.reserve(by_turn.size());
    for (auto& [turn, kernel] : by_turn) kernels.push_back(std::move(kernel));
    return kernels;
  }

 private:
  struct RegionState {
    /// Its kernel runs after those that store the vertices before this one.
    int turn;
    /// The region that holds the work before its core, and counts the kernel's arguments.
    size_t leader;
    int64_t argument_bytes = 0;
    bool has_core = false;
  };

  /// Leaders last.
  std::vector<size_t> order_of_regions() const {
    std::vector<size_t> order;
    for (const bool leads : {false, true}) {
      for (size_t region = 0; region < states_.size(); ++region) {
        if ((states_[region].leader == region) == leads) order.push_back(region);
      }
    }
    return order;
  }

  bool is_wanted(int index) const {
    const Vertex& vertex = graph_.vertices[index];
    return vertex.is_pending() &&
           (vertex.keep || !demands_[index].empty() || destinations_.contains(index));
  }

  /// If so, the pieces can go straight to the vertex's destination.
  bool only_copies_concatenation(int index) const {
    const Vertex& vertex = graph_.vertices[index];
    if (vertex.kind != Kind::elementwise || vertex.op != expression::Op::cast || vertex.function ||
        !destinations_.contains(index))
      return false;
    const auto& [operand, view] = vertex.operands[0];
    const Vertex& source = graph_.vertices[operand];
    return source.kind == Kind::concatenation && !source.keep && readers_[operand] == 1 &&
           source.dtype == vertex.dtype && view == core::row_major(source.shape);
  }

  void place_pieces(int index) {
    const Vertex& vertex = graph_.vertices[index];
    const auto found = destinations_.find(index);
    Edge rest =
        found != destinations_.end() ? found->second : Edge{index, core::row_major(vertex.shape)};
    for (const auto& [piece, view] : vertex.operands) {
      rest.layout.shape = view.shape;
      // A piece's own shape only splits an axis, which strides can always express.
      destinations_[piece] = {rest.vertex,
                              core::reshape(rest.layout, graph_.vertices[piece].shape).value()};
      rest.layout.offset += view.shape[vertex.axis] * rest.layout.strides[vertex.axis];
    }
  }

  /// Puts the siblings that end at `last` in one kernel, and returns the first of them. The kernel
  /// runs in their turn, so it takes in only such readers as need nothing that comes later.
  int place_siblings(int last) {
    int first = last;
    while (first > 0 && graph_.vertices[first - 1].siblings == graph_.vertices[last].siblings)
      --first;
    std::optional<size_t> leader;
    for (int index = last; index >= first; --index) {
      if (!is_wanted(index)) continue;
      const int64_t taken = leader ? states_[*leader].argument_bytes : 0;
      const bool joins = demands_[index].size() == 1 &&
                         can_run_by(demands_[index][0].region, first, index) &&
                         join_readers(index, leader.has_value(), taken);
      if (!joins) start_region(index, leader.has_value());
      const size_t region = joins ? demands_[index][0].region : regions_.size() - 1;
      if (leader) states_[*leader].argument_bytes += states_[region].argument_bytes + output_bytes;
      leader = leader.value_or(region);
      states_[region].turn = first;
      states_[region].leader = *leader;
    }
    return first;
  }

  bool can_run_by(size_t region, int turn, int joining) const {
    const std::vector<Member>& members = regions_[region].members;
    return std::ranges::all_of(members, [&](const Member& member) {
      return std::ranges::all_of(graph_.vertices[member.vertex].operands, [&](const Edge& edge) {
        return edge.vertex < turn || edge.vertex == joining ||
               !graph_.vertices[edge.vertex].is_pending() ||
               std::ranges::count(members, edge.vertex, &Member::vertex) > 0;
      });
    });
  }

  int64_t argument_bytes(int index, const Layout& view) const {
    if (graph_.vertices[index].kind == Kind::scalar) return 8;
    return 8 * (2 + static_cast<int64_t>(view.shape.size()));
  }

  /// The same for an operand. The further options of a choice share the first one's strides.
  int64_t operand_bytes(const Vertex& reader, size_t at, const Layout& view) const {
    const std::vector<Edge>& operands = reader.operands;
    if (reader.kind != Kind::choice || at < 2) return argument_bytes(operands[at].vertex, view);
    const auto sharing = std::ranges::count(operands, operands[1].vertex, &Edge::vertex);
    return sharing + 1 == std::ssize(operands) ? 8 : 16;
  }

  /// Whether the region does nothing but store elements of this dtype in a whole buffer.
  bool only_stores(const Region& region, DType dtype) const {
    const auto store = std::ranges::find(graph_.stores, region.root(), &expression::Store::vertex);
    return region.members.size() == 1 && store != graph_.stores.end() && store->is_whole_buffer &&
           graph_.vertices[store->vertex].dtype == dtype;
  }

  bool should_fuse(int index, const Demand& demand) const {
    const Vertex& vertex = graph_.vertices[index];
    if (vertex.keep || demand.needs_buffer) return false;
    if ((vertex.kind == Kind::choice || vertex.indexed.is_one_of_many) && demand.gathered_by >= 0)
      return false;
    const bool repeats = core::is_broadcast(demand.view);
    const bool is_in_step =
        demand.feeds == Member::after_core && !repeats && demand.gathered_by < 0;
    if (vertex.kind == Kind::core) {
      if (vertex.core->takes_whole_buffers() && !only_stores(regions_[demand.region], vertex.dtype))
        return false;
      return is_in_step && core::count(demand.view.shape) == core::count(vertex.shape) &&
             !states_[demand.region].has_core;
    }
    // Left to itself it joins the kernel under it, at no further launch.
    if (is_epilogue_[index] && !is_in_step) return false;
    return !(repeats && is_slow(vertex) && core::count(demand.view.shape) >= small_kernel);
  }

  /// A sibling that `follows` another leaves the operands to that, whose kernel has `taken` bytes.
  bool join_readers(int index, bool follows = false, int64_t taken = 0) {
    const std::vector<Demand>& demands = demands_[index];
    if (demands.empty() || demands.size() > (is_cheap_[index] ? max_repeats : 1)) return false;
    const Vertex& vertex = graph_.vertices[index];
    std::vector<Member> members;
    std::set<size_t> kernels;
    for (const Demand& demand : demands) {
      const size_t leader = states_[demand.region].leader;
      if (!should_fuse(index, demand) || !kernels.insert(leader).second) return false;
      auto operands = operands_through(demand.view, vertex);
      if (!operands || regions_[demand.region].members.size() >= max_members) return false;
      if (follows) operands->clear();
      int64_t bytes = taken + states_[leader].argument_bytes - argument_bytes(index, demand.view);
      for (size_t at = 0; at < operands->size(); ++at)
        bytes += operand_bytes(vertex, at, (*operands)[at]);
      if (bytes > budget_) return false;
      members.push_back({index, demand.feeds, demand.gathered_by, std::move(*operands)});
    }
    for (size_t at = 0; at < demands.size(); ++at) {
      const size_t region = demands[at].region;
      states_[states_[region].leader].argument_bytes -= argument_bytes(index, demands[at].view);
      add_member(region, std::move(members[at]));
    }
    return true;
  }

  void start_region(int index, bool follows = false) {
    const Vertex& vertex = graph_.vertices[index];
    const auto found = destinations_.find(index);
    states_.push_back({index, regions_.size()});
    regions_.push_back(
        {moving_axes(vertex.shape),
         {},
         found == destinations_.end() ? std::nullopt : std::optional(found->second)});
    add_member(
        regions_.size() - 1,
        {index, Member::after_core, -1,
         follows ? std::vector<Layout>() : operands_through(as_stored(vertex), vertex).value()});
  }

  void add_member(size_t region, Member member) {
    const Vertex& vertex = graph_.vertices[member.vertex];
    const bool is_core = vertex.kind == Kind::core;
    states_[region].has_core = states_[region].has_core || is_core;
    for (size_t at = 0; at < member.operands.size(); ++at) {
      const bool is_gathered =
          vertex.kind == Kind::gather && at == 1 && !vertex.indexed.is_one_of_many;
      Layout& view = member.operands[at];
      if (is_gathered) view = {{vertex.indexed.length}, {vertex.indexed.stride}, view.offset};
      const Demand demand{region, is_core ? static_cast<int>(at) : member.feeds,
                          vertex.use_of(at) != Use::loaded,
                          is_gathered ? member.vertex : member.gathered_by, view};
      std::vector<Demand>& known = demands_[vertex.operands[at].vertex];
      const bool is_known = std::ranges::count(known, demand) > 0;
      if (is_known && vertex.kind != Kind::choice) continue;
      states_[states_[region].leader].argument_bytes += operand_bytes(vertex, at, view);
      // One demand too many settles it, so no more are kept.
      if (known.size() > max_repeats) known.pop_back();
      known.push_back(demand);
    }
    regions_[region].members.push_back(std::move(member));
  }

  /// Those of a further output's target.
  static constexpr int64_t output_bytes = 8 * (2 + max_rank);

  const Graph& graph_;
  int64_t budget_;
  std::vector<int> readers_;
  std::vector<bool> is_epilogue_;
  std::vector<bool> is_cheap_;
  std::vector<std::vector<Demand>> demands_;
  std::map<int, Edge> destinations_;
  std::vector<Region> regions_;
  std::vector<RegionState> states_;
};

}  // namespace

int64_t operand_budget(int64_t max_argument_bytes) {
  return std::min(max_argument_bytes - reserved_bytes, max_operand_bytes);
}

std::vector<FusedKernel> fuse(const Graph& graph, int64_t max_argument_bytes) {
  return Fuser(graph, max_argument_bytes).run();
}

}  // namespace tilewright::planner
