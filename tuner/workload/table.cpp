#include "tuner/workload/table.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <tilewright/error.hpp>

#include "runtime/record.hpp"
#include "support/csv.hpp"
#include "support/terminal.hpp"
#include "support/text.hpp"
#include "templates/builtin.hpp"
#include "tuner/search/task.hpp"
#include "tuner/workload/numbers.hpp"

namespace tilewright::tuner {
namespace {

using support::CsvReader;
using support::CsvRow;

constexpr size_t max_title_rows = 100;
/// The most columns, and the most lines, that a message names.
constexpr size_t max_named = 16;

std::string plain_word(const std::string& heading) {
  std::string word = support::lower_case(heading);
  std::erase_if(word, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return word;
}

/// Their cells are taken as they are.
const std::map<std::string_view, std::string WorkloadRow::*> recorded_columns{
    {runtime::step_column, &WorkloadRow::step},
    {runtime::graph_column, &WorkloadRow::graph},
    {runtime::declaration_column, &WorkloadRow::declaration}};

/// What the headings of a table may be: the format's own, and the templates' sizes.
class Headings {
 public:
  explicit Headings(const Registry& templates) {
    for (const auto& [heading, member] : recorded_columns)
      columns_.emplace(plain_word(std::string(heading)), heading);
    for (const Template* tmpl : templates.all()) {
      max_sizes_ = std::max(max_sizes_, tmpl->sizes.size());
      for (const kernels::SizeInfo& size : tmpl->sizes) {
        if (columns_.emplace(plain_word(size.name), size.name).second) sizes_.push_back(size);
      }
    }
  }

  /// The column that a heading stands for; empty if it is unknown.
  std::string column_of(const std::string& heading) const {
    const auto found = columns_.find(plain_word(heading));
    return found == columns_.end() ? "" : found->second;
  }

  /// How many columns a header names; 0 if the row names no sizes, and so is none.
  size_t score(const CsvRow& row) const {
    size_t known = 0;
    bool has_sizes = false;
    for (const std::string& cell : row.cells) {
      if (cell.empty() || (cell[0] >= '0' && cell[0] <= '9')) continue;
      const std::string column = column_of(cell);
      known += column.empty() ? 0 : 1;
      const auto size = std::ranges::find(sizes_, column, &kernels::SizeInfo::name);
      has_sizes = has_sizes || column == "shape" || (size != sizes_.end() && !size->is_batch);
    }
    return has_sizes ? known : 0;
  }

  const std::vector<kernels::SizeInfo>& sizes() const { return sizes_; }
  /// The most that one template has.
  size_t max_sizes() const { return max_sizes_; }

 private:
  std::map<std::string, std::string> columns_{
      {"shape", "shape"},     {"template", "template"},   {"dtype", "dtype"},
      {"datatype", "dtype"},  {"precision", "precision"}, {"trans", "trans"},
      {"transa", "trans_a"},  {"transb", "trans_b"},      {"calls", "calls"},
      {"count", "calls"},     {"callcount", "calls"},     {"batches", "batch"},
      {"batchsize", "batch"}, {"batchcount", "batch"}};
  std::vector<kernels::SizeInfo> sizes_;
  size_t max_sizes_ = 0;
};

/// Whether the row is up to three sizes, or one shape. "4,096" is not two sizes.
bool is_bare_shape(const CsvRow& row) {
  return row.cells.size() <= 3 &&
         std::all_of(row.cells.begin(), row.cells.end(), [](const std::string& cell) {
           return !cell.empty() && (cell[0] != '0' || cell.size() == 1) &&
                  cell.find_first_not_of("0123456789xX") == std::string::npos;
         });
}

/// A guess, since an operation may be labelled "sum" too.
bool is_total(const CsvRow& row) {
  const auto first = std::find_if(row.cells.begin(), row.cells.end(),
                                  [](const std::string& each) { return !each.empty(); });
  return contains(Texts{"total", "totals", "total:", "grand total", "sum"},
                  support::lower_case(*first));
}

struct Dialect {
  char separator = ',';
  /// The line of the header, or of the first row if there is none.
  size_t first_line = 0;
  /// For a file with no header.
  Texts columns{};
};

/// The separator under which a header names the most columns.
std::optional<Dialect> find_dialect(std::string_view text, const Headings& headings) {
  std::optional<Dialect> best;
  size_t highest = 0;
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvReader reader(text, separator);
    size_t first_line = 0;
    std::optional<CsvRow> row;
    for (size_t rows = 0; rows <= max_title_rows && (row = reader.next()); ++rows) {
      if (rows == 0 && is_bare_shape(*row)) {
        const auto* const sizes = kernels::builtin_sizes.data();
        return Dialect{
            separator, row->line,
            row->cells.size() == 1 ? Texts{"shape"} : Texts(sizes, sizes + row->cells.size())};
      }
      const size_t score = headings.score(*row);
      if (score > 0 && first_line == 0) first_line = row->line;
      if (score <= highest) continue;
      highest = score;
      best = Dialect{separator, first_line};
    }
  }
  return best;
}

/// Cut short, on one line, and safe to print. No name or number is as long.
std::string excerpt(const std::string& cell) {
  std::string text = cell.size() > 80 ? cell.substr(0, 80) + "..." : cell;
  std::ranges::replace(text, '\n', ' ');
  return support::printable(text);
}

std::string parse_transpose(const std::string& cell) {
  if (contains(Texts{"n", "no", "false", "0"}, cell)) return "n";
  if (contains(Texts{"t", "c", "yes", "true", "1"}, cell)) return "t";
  throw ValueError("it is neither N nor T");
}

class Table {
 public:
  Table(const Dialect& dialect, const Headings& headings)
      : headings_(headings), separator_(dialect.separator), columns_(dialect.columns) {}

  Texts passed_over() const {
    Texts parts;
    if (!unknown_.empty())
      parts.push_back(fmt::format("the columns {}", fmt::join(unknown_, ", ")));
    if (!totals_.empty())
      parts.push_back(fmt::format("the totals on line {}", fmt::join(totals_, ", ")));
    return parts;
  }

  /// Nothing for a header, a total, or a row with no sizes, such as a note.
  std::optional<WorkloadRow> read(const CsvRow& row) {
    if (row.is_cut) throw ValueError("a quote is never closed");
    if (is_header(row)) {
      read_header(row);
      return std::nullopt;
    }
    for (size_t at = columns_.size(); at < row.cells.size(); ++at) {
      if (!row.cells[at].empty())
        throw ValueError(fmt::format("'{}' stands past the last column", excerpt(row.cells[at])));
    }
    if (is_note(row)) return std::nullopt;
    if (is_total(row)) {
      if (totals_.size() < max_named) totals_.push_back(row.line);
      return std::nullopt;
    }

    WorkloadRow parsed;
    parsed.exact_name = excerpt(cell(row, "template"));
    for (size_t at = 0; at < std::min(columns_.size(), row.cells.size()); ++at) {
      if (const auto found = recorded_columns.find(columns_[at]); found != recorded_columns.end()) {
        parsed.*found->second = row.cells[at];
        continue;
      }
      try {
        if (!row.cells[at].empty())
          read_cell(columns_[at], support::lower_case(excerpt(row.cells[at])), parsed);
      } catch (const Error& error) {
        throw ValueError(
            fmt::format("'{}' under {}: {}", excerpt(row.cells[at]), columns_[at], error.what()));
      }
    }
    return parsed;
  }

 private:
  /// Files may be joined end to end. An N under `trans` does not make a row a header.
  bool is_header(const CsvRow& row) const {
    return headings_.score(row) > 0 &&
           (columns_.empty() ||
            std::none_of(row.cells.begin(), row.cells.end(), [](const std::string& cell) {
              return !cell.empty() && cell[0] >= '0' && cell[0] <= '9';
            }));
  }

  bool is_note(const CsvRow& row) const {
    const auto is_filled = [&](const std::string& column) { return !cell(row, column).empty(); };
    return !(std::ranges::any_of(headings_.sizes(), is_filled, &kernels::SizeInfo::name) ||
             is_filled("shape") || is_filled("template"));
  }

  void read_header(const CsvRow& row) {
    columns_.clear();
    for (const std::string& heading : row.cells) {
      const std::string column = headings_.column_of(heading);
      if (!column.empty() && contains(columns_, column))
        throw ValueError(fmt::format("two columns give {}", column));
      if (column.empty() && !heading.empty() && unknown_.size() < max_named)
        index_in(unknown_, fmt::format("'{}'", excerpt(heading)));
      columns_.push_back(column);
    }
  }

  std::string cell(const CsvRow& row, const std::string& column) const {
    const size_t at = position_in(columns_, column);
    return at < std::min(columns_.size(), row.cells.size()) ? row.cells[at] : "";
  }

  void read_cell(const std::string& column, const std::string& text, WorkloadRow& row) const {
    if (column == "template") {
      row.template_name = text;
    } else if (column == "dtype") {
      row.dtype = parse_dtype(text);
    } else if (column == "precision") {
      row.precision = parse_precision(text);
    } else if (column == "trans") {
      row.transposes = text;
    } else if (column == "trans_a" || column == "trans_b") {
      row.transposes.resize(2, 'n');
      row.transposes.replace(column == "trans_a" ? 0 : 1, 1, parse_transpose(text));
    } else if (column == "calls") {
      row.calls = parse_whole_number(text, separator_);
    } else if (column == "shape") {
      if (static_cast<size_t>(std::ranges::count(text, 'x')) >= headings_.max_sizes())
        throw ValueError(fmt::format("it has more than {} sizes", headings_.max_sizes()));
      const CsvRow parts = CsvReader(text, 'x').next().value_or(CsvRow{});
      for (const std::string& part : parts.cells)
        row.shape.push_back(parse_whole_number(part, separator_));
    } else if (!column.empty()) {
      row.sizes[support::lower_case(column)] = parse_whole_number(text, separator_);
    }
  }

  const Headings& headings_;
  char separator_;
  /// What each cell of a row gives; empty for those that are passed over.
  Texts columns_;
  Texts unknown_;
  std::vector<size_t> totals_;
};

}  // namespace

Texts read_table(std::string_view bytes, const std::string& source, const Registry& templates,
                 const std::function<void(const WorkloadRow&)>& take) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0"))
    throw Error(fmt::format("{}: this is a workbook or an archive; save the sheet as CSV", source));
  const std::string text = support::to_utf8(bytes);
  if (text.empty()) throw Error(fmt::format("{}: the file is empty", source));
  const Headings headings(templates);
  const std::optional<Dialect> dialect = find_dialect(text, headings);
  if (!dialect) {
    throw Error(
        fmt::format("{}: no header among the first {} rows; one must name the columns of sizes, "
                    "such as M,N,K",
                    source, max_title_rows));
  }
  Table table(*dialect, headings);
  CsvReader reader(text, dialect->separator);
  while (const std::optional<CsvRow> row = reader.next()) {
    if (row->line < dialect->first_line) continue;
    try {
      if (const std::optional<WorkloadRow> parsed = table.read(*row)) take(*parsed);
    } catch (const Error& error) {
      throw Error(fmt::format("{}: line {}: {}", source, row->line, error.what()));
    }
  }
  return table.passed_over();
}

}  // namespace tilewright::tuner
