#include "input/formats/table_start.hpp"

#include <algorithm>
#include <set>

#include "input/core/cell_parsing.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

bool is_value_in_column(SampleRows body, size_t j, std::string_view cell) {
  return std::ranges::any_of(
      body, [&](const SampleRow& row) { return j < row.cells.size() && row.cells[j] == cell; });
}

bool is_comment(const SampleRow& row) {
  if (row.cells.empty()) return false;
  return row.cells[0].starts_with('#') || row.cells[0].starts_with('%') ||
         row.cells[0].starts_with("//");
}

// A spreadsheet pads a title with separators to the table's width.
bool is_padded_title(SampleRows rows, const FileOptions& options) {
  const SampleRow& row = rows[0];
  if (row.get_trimmed_width() == row.cells.size() || rows.size() < 3) return false;
  const size_t non_empty_count = row.cells.size() - std::ranges::count(row.cells, "");
  if (non_empty_count == 1 && row.cells.size() > 2 && is_text_cell(row.cells[0]) &&
      !is_value_in_column(rows.subspan(1), 0, row.cells[0])) {
    return true;
  }
  const auto first_full_row = std::find_if(
      rows.begin(), rows.end() - 1,
      [&](const SampleRow& other) { return other.get_trimmed_width() == row.cells.size(); });
  return non_empty_count <= 2 && classify_row(*first_full_row, {first_full_row + 1, rows.end()},
                                              options) == RowKind::header;
}

// R omits the name of the first column, which holds the unique row names.
bool is_short_header(const SampleRow& row, SampleRows body, size_t column_count) {
  if (row.cells.size() + 1 != column_count || row.get_trimmed_width() + 1 != column_count)
    return false;
  if (is_comment(row) || !std::ranges::all_of(row.cells, is_text_cell)) return false;
  std::set<std::string_view> names;
  return std::ranges::all_of(body, [&](const SampleRow& other) {
    if (other.cells.empty()) return false;
    const std::string_view name = other.cells[0];
    return names.insert(name).second && (is_text_cell(name) || !name.contains('.'));
  });
}

// NumPy writes its header as a comment.
void uncomment_header(SampleRow& row, size_t column_count) {
  if (row.cells.size() == column_count + 1 && row.cells[0] == "#")
    row.cells.erase(row.cells.begin());
  if (row.cells.size() == column_count && row.cells[0].starts_with("# "))
    row.cells[0].remove_prefix(2);
}

// Returns the index of the first row that has `column_count` cells and is neither a title nor a
// comment.
size_t skip_title_rows(std::vector<SampleRow>& rows, size_t column_count,
                       const FileOptions& options) {
  const auto get_rows_from = [&](size_t row) { return SampleRows(rows).subspan(row); };
  size_t first_index = 0;
  for (; first_index + 1 < rows.size(); ++first_index) {
    if (is_comment(rows[first_index])) {
      if (is_comment(rows[first_index + 1]) && rows[first_index].cells[0].size() < 2) continue;
      if (rows[first_index + 1].cells.size() != column_count) continue;
      if (classify_row(rows[first_index + 1], get_rows_from(first_index + 2), options) ==
          RowKind::header)
        continue;
      uncomment_header(rows[first_index], column_count);
    }
    if (rows[first_index].cells.size() != column_count || !rows[first_index].has_valid_quotes)
      continue;
    if (options.skip_rows || !is_padded_title(get_rows_from(first_index), options)) break;
  }
  return first_index;
}

}  // namespace

TableStart find_table_start(const TextFile& file, std::vector<SampleRow>& rows, size_t column_count,
                            const FileOptions& options, const TrainingFileSchema* training_schema) {
  const auto get_rows_from = [&](size_t row) { return SampleRows(rows).subspan(row); };
  const size_t first_index = skip_title_rows(rows, column_count, options);

  const RowKind row_kind = classify_first_row(get_rows_from(first_index), options, training_schema);
  if (first_index > 0 && options.header != false &&
      is_short_header(rows[first_index - 1], get_rows_from(first_index), column_count) &&
      classify_row(rows[first_index], get_rows_from(first_index + 1), options) == RowKind::data) {
    return {first_index - 1, true};
  }
  if (row_kind == RowKind::ambiguous) {
    throw InputError(file.get_location(rows[first_index].begin), "ambiguous-header"_code,
                     "cannot determine whether this row is a header: it contains numbers, but "
                     "differs from the rows below it; set `header: true` or `header: false`");
  }
  // A line with several cells may be a malformed header or data row, so it is skipped as a title
  // only if a header is detected below it.
  const bool is_header_detected = row_kind != RowKind::data && !options.header;
  for (const SampleRow& row : SampleRows(rows).first(first_index + 1)) {
    if (row.cells.size() == column_count && row.has_valid_quotes) continue;
    const bool is_title =
        is_comment(row) || (row.get_trimmed_width() == 1 && is_text_cell(row.cells[0]));
    if (&row != &rows[first_index] && (is_title || is_header_detected)) continue;
    throw InputError(file.get_location(row.begin), "wrong-cell-count"_code,
                     format_text("this line has {} cells, but the rows below it have {}; correct "
                                 "it, or if it is a title, set `skip_rows`",
                                 row.cells.size(), column_count));
  }
  return {first_index, row_kind != RowKind::data, row_kind == RowKind::likely_header};
}

}  // namespace melon::core
