#include "bench/harness/suite.hpp"

#include <limits>
#include <stdexcept>

#include <fmt/core.h>

#include "bench/embedded.h"
#include "support/csv.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace bench {
namespace {

namespace support = tilewright::support;

constexpr std::size_t max_file_bytes = 16 << 20;

// The peers take sizes as `int`.
std::int64_t extent(const std::string& text) {
  const auto value = support::parse_integer(text);
  if (value && *value > 0 && *value <= std::numeric_limits<int>::max()) return *value;
  throw std::invalid_argument(fmt::format("'{}' is not a size from 1 to 2^31 - 1", text));
}

BlasProblem parse_row(const std::vector<std::string>& fields) {
  if (fields.size() < 6) throw std::invalid_argument("expected suite,routine,trans,m,n,k");
  const std::string& routine = fields[1];
  const std::string& trans = fields[2];
  const auto expect_transposes = [&](std::size_t count) {
    if (trans.size() == count && trans.find_first_not_of("NT") == std::string::npos) return;
    throw std::invalid_argument(
        fmt::format("{} takes {} of N or T, not '{}'", routine, count, trans));
  };

  const std::int64_t m = extent(fields[3]);
  if (routine == "axpy") return {BlasRoutine::axpy, m};
  if (routine == "dot") return {BlasRoutine::dot, m};
  if (routine == "gemv") {
    expect_transposes(1);
    return {BlasRoutine::gemv, m, extent(fields[4]), 1, trans[0] == 'T'};
  }
  for (Group group : {Group::suite, Group::large, Group::layers, Group::attention}) {
    if (routine != (group == Group::suite ? "gemm" : name_of(group))) continue;
    expect_transposes(2);
    const bool batched = group == Group::attention;
    if (batched && fields.size() < 8) throw std::invalid_argument("expected a batch in column 8");
    return {.m = m,
            .n = extent(fields[4]),
            .k = extent(fields[5]),
            .trans_a = trans[0] == 'T',
            .trans_b = trans[1] == 'T',
            .batch = batched ? extent(fields[7]) : 1,
            .group = group};
  }
  throw std::invalid_argument(fmt::format("unknown routine '{}'", routine));
}

}  // namespace

std::vector<BlasProblem> read_suite(const std::string& file, const std::string& suite) {
  const std::string text = file.empty()
                               ? embedded::shapes_csv
                               : support::to_utf8(support::read_file(file, max_file_bytes));
  std::vector<BlasProblem> problems;
  support::CsvReader reader(text, ',');
  while (const std::optional<support::CsvRow> row = reader.next()) {
    try {
      if (row->is_cut) throw std::invalid_argument("a quote is never closed");
      if (row->cells[0] == suite) problems.push_back(parse_row(row->cells));
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(fmt::format("{}:{}: {}", file, row->line, error.what()));
    }
  }
  if (problems.empty()) throw std::runtime_error(fmt::format("{} has no {} rows", file, suite));
  return problems;
}

}  // namespace bench
