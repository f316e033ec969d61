#include "input/inference/row_validation.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// The tolerance allows for a spreadsheet's display rounding.
bool is_last_value_mean(const ParsedColumn& values) {
  if (values.is_categorical || values.cells.empty()) return false;
  double sum = 0;
  double term_count = 0;
  for (const double cell : values.cells.first(values.cells.size() - 1)) {
    if (is_missing(cell)) continue;
    sum += cell;
    ++term_count;
  }
  const double last_value = values.cells.back();
  return term_count > 1 &&
         std::abs(sum / term_count - last_value) <= 0.01 * std::abs(last_value) + 0.005;
}

// Returns the column of the last row's first non-empty cell, if that cell is a label such as
// "Total" and does not occur in the preceding sample rows. "Average" is also a common category, so
// it counts only if some column ends in its mean.
std::optional<size_t> find_summary_label_column(const DataSource& source,
                                                std::span<const ParsedColumn> columns) {
  static const std::set<std::string> mean_labels{
      "average", "averages", "avg", "mean", "mittelwert", "durchschnitt", "平均", "平均值", "均值"};
  static const std::set<std::string> total_labels{"total",    "totals", "grand total", "sum",
                                                  "subtotal", "summe",  "gesamt",      "合计",
                                                  "总计",     "总和"};
  constexpr size_t sample_row_count = 64;
  const RowSample sample(source, RowSample::End::last, sample_row_count);
  const size_t last_row = sample.get_row_count() - 1;
  size_t j = 0;
  while (j + 1 < source.layout.columns.size() && sample.get_cell(last_row, j).empty()) ++j;
  const std::string_view cell = sample.get_cell(last_row, j);
  const std::string label = to_ascii_lower(cell.substr(0, cell.find(':')));
  const bool is_mean_row =
      mean_labels.contains(label) && std::ranges::any_of(columns, is_last_value_mean);
  if (!is_mean_row && !total_labels.contains(label)) return {};
  for (size_t i = 0; i < last_row; ++i) {
    if (sample.get_cell(i, j) == cell) return {};
  }
  return j;
}

// The tolerance allows for a spreadsheet's display rounding. More than 3 nonzero terms are
// required, so that a repeated cell is not mistaken for a sum.
bool is_last_value_sum(std::span<const double> cells) {
  const double last_value = cells.back();
  double sum = 0;
  size_t term_count = 0;
  for (const double cell : cells.first(cells.size() - 1)) {
    if (is_missing(cell) || cell == 0) continue;
    sum += cell;
    ++term_count;
  }
  return term_count > 3 && std::abs(sum - last_value) <= 1e-4 * std::abs(last_value);
}

bool is_last_row_column_sums(std::span<const ParsedColumn> columns) {
  size_t sum_column_count = 0;
  for (const ParsedColumn& values : columns) {
    if (values.is_categorical || values.cells.empty()) continue;
    if (is_missing(values.cells.back()) || values.cells.back() == 0) continue;
    if (!is_last_value_sum(values.cells)) return false;
    // Values such as -1 and 1 can sum to one of themselves by chance, so the sum must be unique in
    // its column.
    sum_column_count += std::ranges::count(values.cells, values.cells.back()) == 1 ? 1 : 0;
  }
  return sum_column_count > 1;
}

}  // namespace

void validate_no_repeated_header(const DataSource& source, std::span<const ParsedColumn> columns) {
  if (!source.layout.format->can_have_non_data_rows || !source.layout.has_header) return;
  // Per column: its cells, and the category code of its name.
  std::vector<std::pair<std::span<const double>, double>> header_codes;
  for (const ParsedColumn& values : columns) {
    const FileColumn& column = source.layout.get_column(values.column);
    if (values.cells.empty() || column.has_generated_name) continue;
    const auto found = std::ranges::find(values.categories, column.name);
    if (found == values.categories.end()) return;
    header_codes.emplace_back(values.cells, static_cast<double>(found - values.categories.begin()));
  }
  for (size_t row = 0; header_codes.size() > 1 && row < source.row_count; ++row) {
    const auto matches_header = [&](const auto& header_code) {
      return header_code.first[row] == header_code.second;
    };
    if (!std::ranges::all_of(header_codes, matches_header)) continue;
    throw InputError(
        source.get_cell_location(row, 0), "repeated-header"_code,
        "this row repeats the header; delete it, or if both rows are data, set `header: false`");
  }
}

void validate_no_summary_row(const DataSource& source, const DatasetSpec& spec,
                             std::span<const ParsedColumn> columns) {
  if (!source.layout.format->can_have_non_data_rows) return;
  if (is_last_row_column_sums(columns)) {
    throw InputError(source.get_cell_location(source.row_count - 1, 0), "summary-row"_code,
                     "this is a summary row: each number in it is the sum of its column; delete "
                     "the row (`missing` and `categorical` do not apply to it)");
  }
  const std::optional<size_t> j = find_summary_label_column(source, columns);
  if (!j) return;
  const std::string& name = source.layout.columns[*j].name;
  for (const LocatedString& column_reference : spec.categorical) {
    if (fold_case(column_reference.text) == fold_case(name) ||
        column_reference.text == std::to_string(*j + 1))
      return;
  }
  throw InputError(
      source.get_cell_location(source.row_count - 1, *j), "summary-row"_code,
      format_text("{} starts a summary row, which `missing` does not remove; delete the row, or if "
                  "it is data, set `categorical: [{}]`",
                  quote_text(RowSample(source, RowSample::End::last, 1).get_cell(0, *j)),
                  format_yaml_scalar(name)));
}

}  // namespace melon::core
