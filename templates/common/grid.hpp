// What the memory-bound templates share: a grid of work-groups laid over M rows and N columns.
// A template for vectors has none of the parameters that end in _m.
#pragma once

#include <vector>

#include "kernel/template.hpp"
#include "templates/common/shapes.hpp"

namespace tilewright::kernels {

Parameter vector_width(int64_t default_value, std::vector<int64_t> searched);
Constraint vector_width_exists();

/// The lanes that fill one of the device's vector accesses, within what OpenCL has.
int64_t natural_width(const DeviceInfo& device, const Problem& problem);
/// The same, but at most half a row: on a CPU, a pack that the row's end cuts costs several whole
/// ones.
int64_t width_within_row(const DeviceInfo& device, const Problem& problem);

/// Whether the problem is a few short rows, which take little longer than a launch with any
/// parameters. Untuned choices are the same for all such problems, so that rows which grow, as
/// those of attention's scores do, need no further kernel.
bool is_few_short_rows(const Problem& problem);
/// Untuned parameters of a strided variant for them. With one lane, no alignment reaches the
/// source.
std::vector<Parameters> strided_for_few_short_rows();

/// The parameters and constraints of the GPU-shaped variant, in which neighbouring items touch
/// neighbouring packs and groups stride over the grid of tiles.
Variant strided_variant(bool has_rows);
/// Those of the CPU-shaped variant, in which each item works through one block of its own.
Variant contiguous_variant(bool has_rows);

/// Untuned parameters for a strided variant: `wanted`, with its group shrunk step by step to one
/// item.
std::vector<Parameters> shrinking(Parameters wanted);

/// A count along each axis.
struct Cut {
  int64_t m;
  int64_t n;
};

/// The most that is_few_short_rows allows.
inline constexpr Cut few_short_rows{64, 1024};

/// The problem's rows and columns. A template with no size M has one row, or the trait "rows".
Cut extents_of(const Problem& problem);

/// The tiles of a strided variant that cover the problem.
Cut count_tiles(const Setting& setting);

/// The groups along each axis: as `groups_m` and `groups_n` say, or else `fill` for each compute
/// unit, but no more than `most`. The axis that is cut first is M if `rows_first`.
Cut count_groups(const Setting& setting, Cut most, bool rows_first);

/// For a contiguous variant: the groups that it is worth waking threads for.
Cut count_chunk_groups(const Setting& setting, bool rows_first);

/// The rows and columns of one item's chunk.
Cut chunk_size(const Setting& setting, Cut groups);

/// Schedule::effort for these templates.
std::vector<double> grid_effort(const Setting& setting, Cut tiles, Cut groups, int64_t splits);

/// Whether the rows are shorter than the widest pack, which makes other candidates win.
inline bool is_narrow(const Sizes& sizes) { return sizes["N"] < min_wide_row; }
inline constexpr const char* narrow_name = "narrow";
/// The pattern of those sizes, and one with this name for all others.
AccessPattern narrow_pattern();
AccessPattern wide_pattern(std::string name);

/// The part of a template that they have in common: its name, its sizes, the shapes to tune for,
/// and ISAAC's positional parameters.
Template grid_template(std::string name, bool has_rows);

}  // namespace tilewright::kernels
