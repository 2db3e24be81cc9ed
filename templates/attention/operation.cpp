#include "templates/attention/operation.hpp"

#include <fmt/core.h>
#include <tilewright/error.hpp>

#include "codegen/types.hpp"
#include "templates/attention/attention.hpp"
#include "templates/gemm/holes.hpp"

namespace tilewright::kernels::attention {
namespace {

using planner::Draft;
using planner::DraftPort;

/// With this many queries, a head fills a tile by itself.
constexpr int64_t many_queries = 128;

/// Gives a port two axes in place of that of its heads: the head of the keys, and which of the
/// `sharers` of that it is. Keys and values do not move along the second.
void split_heads(Draft& draft, DraftPort& port, int64_t key_heads, int64_t sharers) {
  const size_t axis = port.shape.size() - 3;
  const bool is_shared = port.shape[axis] == key_heads;
  draft.split_axis(port, axis, key_heads);
  if (!is_shared) return;
  port.shape[axis + 1] = sharers;
  for (const int access : port.accesses) {
    draft.layouts[access].shape = port.shape;
    draft.layouts[access].strides[axis + 1] = 0;
  }
}

/// The last loop, along `axis`, loses its strides if it counts to one. This puts them back, so that
/// a cache's first key runs the kernel that the later ones will.
void keep_strides(Draft& draft, const DraftPort& port, int64_t axis) {
  draft.loops.back().extents = {port.shape[axis]};
  for (const int access : port.accesses)
    draft.accesses[access].strides.back() = {draft.layouts[access].strides[axis]};
}

AttentionSizes lay_loops(Draft& draft, DraftPort& mask, bool joins_heads) {
  DraftPort& q = draft.inputs[Attention::queries];
  DraftPort& k = draft.inputs[Attention::keys];
  DraftPort& v = draft.inputs[Attention::values];
  DraftPort& result = draft.outputs[0];
  const int64_t last = std::ssize(q.shape) - 1;
  const int64_t line = last - 1;
  const int64_t sharer = last - 2;
  if (joins_heads) k.shape[sharer] = v.shape[sharer] = 1;
  const Dims batches = planner::axis_range(0, joins_heads ? sharer : line);
  const Dims rows = joins_heads ? Dims{line, sharer} : Dims{line};

  AttentionSizes extents;
  extents.batch = draft.add_loop(
      "batch", {{q, batches}, {k, batches}, {v, batches}, {mask, batches}, {result, batches}});
  extents.queries = draft.add_loop("row", {{q, rows}, {mask, rows}, {result, rows}});
  extents.keys = draft.add_loop("key", {{k, {line}}, {v, {line}}, {mask, {last}}});
  keep_strides(draft, k, line);
  keep_strides(draft, v, line);
  keep_strides(draft, mask, last);
  extents.depth = draft.add_loop("depth", {{q, {last}}, {k, {last}}, {mask}});
  extents.value_depth = draft.add_loop("column", {{v, {last}}, {result, {last}}});
  return extents;
}

std::string describe_memory(codegen::Generator& code, const codegen::Port& port, char name) {
  const codegen::Ports& ports = code.ports();
  const size_t lines = port.loops[1];
  const size_t along = port.loops[2];
  const auto can_be_copied = [&](const codegen::Access& access) {
    return ports.loops[lines].extents.size() == 1 && stride_along(access, along) == 1 &&
           is_matrix(code, access, core::count(ports.loops[along].extents),
                     stride_along(access, lines));
  };
  const bool is_copied =
      ports.is_plain_memory(port) && can_be_copied(ports.accesses[port.accesses[0]]);
  std::string start = "(global const ushort*)0";
  std::string pitch = "0";
  if (is_copied) {
    start = code.addressing(port).address_along(port.accesses[0], port.loops[0]);
    pitch = code.addressing(port).stride(port.accesses[0], lines);
  }
  return fmt::format(
      "#define {0}_IS_MATRIX {1:d}\n#define {0}_START(batch) {2}\n#define {0}_PITCH {3}\n", name,
      is_copied, start, pitch);
}

std::string fill_holes(codegen::Generator& code, const AttentionSizes& extents, bool causal,
                       int64_t rows_per_query) {
  const codegen::Ports& ports = code.ports();
  const DType dtype = ports.outputs[0].dtype;
  const bool is_masked = ports.inputs.size() > Attention::mask;
  const int64_t width = code.style().width;
  std::string text = fmt::format(
      "#define value_t {}\n#define VALUE_IS_DOUBLE {:d}\n#define SCALE {}\n#define MASKED {:d}\n"
      "#define MASK_IS_ADDED {:d}\n#define CAUSAL {:d}\n#define WHOLE_PACKS {:d}\n",
      codegen::value_type(dtype), dtype == float64, code.uniform(ports.inputs[Attention::scale]),
      is_masked, is_masked && is_floating(ports.inputs[Attention::mask].dtype), causal,
      extents.depth % width == 0 && extents.value_depth % width == 0);
  if (causal) {
    text += fmt::format(
        "#define ROWS_PER_QUERY {}\n",
        rows_per_query == 1
            ? "1"
            : code.signature.add("index_t", "rows_per_query", {Argument::index, rows_per_query}));
  }
  if (code.style().copy_bytes == 0) return text;
  for (const size_t operand : {Attention::queries, Attention::keys, Attention::values})
    text += describe_memory(code, ports.inputs[operand], "QKV"[operand]);
  return text;
}

}  // namespace

Match Attention::match(Draft& draft) const {
  DraftPort& q = draft.inputs[queries];
  const bool is_masked = draft.inputs.size() > mask;
  const size_t rank = q.shape.size();
  // A port with no accesses takes the place of a missing mask.
  DraftPort no_mask{{}, q.shape};
  no_mask.shape[rank - 1] = draft.inputs[keys].shape[rank - 2];

  const int64_t key_heads = draft.inputs[keys].shape[rank - 3];
  const int64_t sharers = q.shape[rank - 3] / key_heads;
  const bool joins_heads = q.shape[rank - 2] < many_queries;
  DraftPort& mask_port = is_masked ? draft.inputs[mask] : no_mask;
  for (const auto& [port, name] : {std::pair(&q, "load_q"),
                                   {&draft.inputs[keys], "load_k"},
                                   {&draft.inputs[values], "load_v"},
                                   {&mask_port, "load_mask"},
                                   {draft.outputs.data(), "output"}}) {
    port->name = name;
    split_heads(draft, *port, key_heads, sharers);
  }
  const AttentionSizes extents = lay_loops(draft, mask_port, joins_heads);

  Problem problem{extents.named(), q.dtype, static_cast<int64_t>(size_of(draft.outputs[0].dtype))};
  problem.pattern = is_masked ? masked_pattern : causal ? causal_pattern : full_pattern;
  return {template_name, std::move(problem), [=, *this](codegen::Generator& code) {
            return fill_holes(code, extents, causal, joins_heads ? sharers : 1);
          }};
}

CoreDescription Attention::describe() const {
  return {{{"name", causal ? "causal_attention" : "attention"}}};
}

std::shared_ptr<const expression::Core> Attention::described_as(
    const CoreDescription& description) {
  for (const Attention each : {Attention{false}, Attention{true}}) {
    if (each.describe().words == description.words) return planner::make_core(each);
  }
  throw ValueError("there is no such kind of attention");
}

}  // namespace tilewright::kernels::attention
