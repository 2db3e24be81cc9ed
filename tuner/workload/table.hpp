// The rows of a workload file: one that a program recorded, or a spreadsheet of shapes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <tilewright/dtype.hpp>

#include "kernel/registry.hpp"

namespace tilewright::tuner {

constexpr size_t max_workload_bytes = 64 << 20;

/// What a row leaves out is empty.
struct WorkloadRow {
  /// In lower case: a template or a family, and its transposes, such as "nt".
  std::string template_name;
  std::string transposes;
  std::optional<DType> dtype;
  std::optional<Precision> precision;
  /// By name in lower case, from the columns of sizes; or in order, from a column of shapes such as
  /// 64x64x256.
  std::map<std::string, int64_t> sizes;
  std::vector<int64_t> shape;
  std::optional<int64_t> calls;

  /// The cells of a recording (runtime/record.hpp), and the template's name as it is written.
  std::string step;
  std::string graph;
  std::string declaration;
  std::string exact_name;
};

/// Calls `take` with each row. Throws Error with `source`, the line and the cause; also if `take`
/// throws. Returns, in words, the columns and the rows of totals that it passed over.
std::vector<std::string> read_table(std::string_view bytes, const std::string& source,
                                    const kernels::Registry& templates,
                                    const std::function<void(const WorkloadRow&)>& take);

}  // namespace tilewright::tuner
