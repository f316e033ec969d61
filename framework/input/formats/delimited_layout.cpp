// Detects a delimited file's separator, title lines and header from its first rows.

#include <algorithm>
#include <array>
#include <map>

#include "input/core/cell_parsing.hpp"
#include "input/core/date_parsing.hpp"
#include "input/formats/delimited.hpp"
#include "input/formats/table_start.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// Ties go to the earlier separator, which is less likely to occur inside a cell.
constexpr std::array detectable_separators{"\t", ";", "|", "，", ",", " "};
constexpr const char* unit_separator = "\x1F";  // ASCII unit separator; occurs in no cell
constexpr size_t separator_sample_row_count = 40;
constexpr size_t header_sample_row_count = 1000;

struct SampleRange {
  const TextFile& file;
  size_t begin;
  size_t end;
};

// Returns a range of whole lines that is large enough for detection.
SampleRange find_sample_range(TextFile& file, size_t begin) {
  constexpr size_t min_bytes = size_t{32} << 10U;
  constexpr size_t max_bytes = size_t{1} << 20U;
  size_t end = begin;
  for (size_t line_count = 0;
       line_count < separator_sample_row_count && (line_count < 3 || end - begin < max_bytes);) {
    const size_t next = find_line_end(file, end);
    if (next == end) break;
    line_count += next - end > 2 || end - begin > max_bytes ? 1 : 0;
    end = next;
  }
  return {file, begin, std::max(end, find_line_end(file, begin + min_bytes))};
}

// The returned cells point into `block`.
std::vector<SampleRow> split_sample_rows(const SampleRange& sample_range,
                                         const std::string& separator, size_t max_row_count,
                                         TextBlock& block) {
  block.load(sample_range.file, sample_range.begin, sample_range.end);
  FileLayout layout;
  layout.separator = separator;
  RecordScanner records(block, layout);
  std::vector<SampleRow> rows;
  std::vector<TextSpan> cells;
  for (std::optional<Record> record;
       rows.size() < max_row_count && (record = records.read_next());) {
    SampleRow& row = rows.emplace_back();
    row.begin = block.to_file_offset(record->span.begin);
    row.end = block.to_file_offset(record->span.end);
    row.has_valid_quotes = split_delimited(block, *record, separator, cells);
    row.cells.reserve(cells.size());
    for (const TextSpan cell : cells) row.cells.push_back(trim_spaces(block[cell]));
  }
  return rows;
}

// Returns the most frequent cell count. Ties go to the count of the later row.
size_t find_most_frequent_width(const std::vector<SampleRow>& rows) {
  std::map<size_t, size_t> counts;
  size_t most_frequent_width = 0;
  for (const SampleRow& row : rows) {
    const size_t width = row.has_valid_quotes ? row.cells.size() : 0;
    if (++counts[width] >= counts[most_frequent_width]) most_frequent_width = width;
  }
  return most_frequent_width;
}

// True if `cell` looks like several cells that another separator would have split.
bool is_likely_unsplit(std::string_view cell) {
  if (cell.find_first_of("\t;|,\" \xEF") == std::string_view::npos) return false;
  if (parse_any_number(cell) || is_date_like(cell)) return false;
  if (cell.find_first_of("\t;|,\"") != std::string_view::npos) return true;
  if (cell.contains("，")) return true;
  const std::vector<std::string> tokens = split_string(cell, ' ');
  return std::ranges::count_if(
             tokens, [](const std::string& token) { return parse_number(token).has_value(); }) > 1;
}

// The score is high if all rows, including the first, have the same width and no cell looks
// unsplit.
double compute_separator_score(const std::vector<SampleRow>& rows) {
  constexpr size_t max_checked_cell_count = 30;
  const size_t width = find_most_frequent_width(rows);
  if (width < 2) return 0;
  double regular_row_count = 0;
  double unsplit_penalty = 0;
  for (const SampleRow& row : rows) {
    if (row.cells.size() != width || !row.has_valid_quotes) continue;
    const size_t checked_cell_count = std::min(width, max_checked_cell_count);
    const auto unsplit_count =
        std::ranges::count_if(std::span(row.cells).first(checked_cell_count), is_likely_unsplit);
    regular_row_count += 1;
    unsplit_penalty += static_cast<double>(unsplit_count) / static_cast<double>(checked_cell_count);
  }
  const double first_row_bonus = rows[0].cells.size() == width ? 0.2 : 0;
  return (regular_row_count - 0.75 * unsplit_penalty) / static_cast<double>(rows.size()) +
         first_row_bonus;
}

std::string detect_separator(const SampleRange& sample_range,
                             const TrainingFileSchema* training_schema) {
  const std::string text = sample_range.file.read_range(sample_range.begin, sample_range.end);
  // If the first line is one column name, the file has one column and so no separator, whatever its
  // cells contain.
  const std::string_view first_line =
      trim_spaces(std::string_view(text).substr(0, text.find_first_of("\r\n")));
  if (training_schema != nullptr && std::ranges::contains(training_schema->names, first_line)) {
    return unit_separator;
  }
  std::vector<std::string> candidates;
  for (const char* separator : detectable_separators) {
    if (text.contains(separator)) candidates.emplace_back(separator);
  }
  if (candidates.size() == 1 && candidates[0] != " " && candidates[0] != "\t") return candidates[0];
  if (!candidates.empty() && candidates[0] == "\t" && candidates.back() != " ")
    candidates.emplace_back(" ");
  std::string best_separator = ",";
  double best_score = 0;
  TextBlock block;
  for (const std::string& separator : candidates) {
    const double score = compute_separator_score(
        split_sample_rows(sample_range, separator, separator_sample_row_count, block));
    // Space must win by a margin, so that a tab-separated file with a few empty cells is still
    // detected as tab-separated.
    if (score > best_score + (separator == " " ? 0.1 : 0)) {
      best_score = score;
      best_separator = separator;
    }
  }
  return best_separator;
}

// Consumes Excel's optional first line, such as "sep=;", and returns its separator or "".
std::string consume_separator_line(TextFile& file, FileLayout& layout) {
  const size_t end = find_line_end(file, layout.data_offset);
  std::string line = file.read_range(layout.data_offset, std::min(end, layout.data_offset + 64));
  std::erase_if(line, [](char c) { return c == '"' || c == '\r' || c == '\n'; });
  if (!to_ascii_lower(line).starts_with("sep=") || line.size() < 5) return "";
  layout.data_offset = end;
  if (line.substr(4).starts_with("，")) return "，";
  return is_valid_separator(line.substr(4, 1)) && line[4] > 0 ? line.substr(4, 1) : "";
}

// Removes the empty cells caused by trailing separators. Returns the table's column count.
size_t remove_trailing_empty_cells(std::vector<SampleRow>& rows, FileLayout& layout) {
  const size_t most_frequent_width = find_most_frequent_width(rows);
  size_t width = 1;
  for (const SampleRow& row : rows) {
    // A header may omit the trailing separator, and may name a last column that is empty.
    if (row.cells.size() != most_frequent_width && row.cells.size() + 1 != most_frequent_width)
      continue;
    width = std::max(width, row.get_trimmed_width());
  }
  layout.has_trailing_separator = width < most_frequent_width;
  const bool is_header_padded =
      rows[0].get_trimmed_width() == width && rows[0].cells.size() > width;
  for (SampleRow& row : rows) {
    if (row.cells.size() > width &&
        (layout.has_trailing_separator || (is_header_padded && &row == rows.data()))) {
      row.cells.resize(std::max(width, row.get_trimmed_width()));
    }
  }
  return width;
}

void assign_column_names(const std::vector<std::string_view>& header, size_t width,
                         FileLayout& layout) {
  const size_t unnamed_count = width - header.size();
  for (size_t j = 0; j < width; ++j) {
    FileColumn column{.name = j < unnamed_count ? "" : normalize_text(header[j - unnamed_count])};
    // pandas writes "Unnamed: N" for a column that had no name in its input.
    column.has_generated_name = column.name.empty() || column.name.starts_with("Unnamed: ");
    if (column.name.empty()) column.name = format_text("column{}", j + 1);
    layout.columns.push_back(std::move(column));
  }
}

}  // namespace

bool is_detectable_separator(std::string_view separator) {
  return std::ranges::contains(detectable_separators, separator);
}

void read_delimited_layout(TextFile& file, const FileOptions& options,
                           const TrainingFileSchema* training_schema, FileLayout& layout) {
  const size_t initial_offset = layout.data_offset;
  layout.separator = consume_separator_line(file, layout);
  const SampleRange sample_range = find_sample_range(file, layout.data_offset);
  validate_utf8(file, sample_range.begin, file.read_range(sample_range.begin, sample_range.end));
  if (!options.separator.empty()) layout.separator = options.separator;
  if (layout.separator.empty()) layout.separator = detect_separator(sample_range, training_schema);

  TextBlock block;
  std::vector<SampleRow> rows =
      split_sample_rows(sample_range, layout.separator, header_sample_row_count, block);
  if (rows.empty()) {
    const bool has_unclosed_quote = block[{TextBlock::begin, block.end()}].contains('"');
    if (has_unclosed_quote)
      throw InputError({file.get_name()}, "invalid-quoting"_code,
                       "unclosed quote in the first row; add the closing quote");
    throw InputError({file.get_name()}, "empty-data"_code, "the file is empty");
  }
  const size_t width = remove_trailing_empty_cells(rows, layout);
  const TableStart start = find_table_start(file, rows, width, options, training_schema);
  const SampleRow& first_row = rows[start.row_index];
  layout.has_header = start.has_header;
  layout.data_offset = start.has_header ? first_row.end : first_row.begin;
  assign_column_names(start.has_header ? first_row.cells : std::vector<std::string_view>(), width,
                      layout);

  if (first_row.begin > initial_offset)
    layout.skipped_line_count = file.get_location(first_row.begin).line - 1;
  if (start.row_index > 0) {
    layout.notices.push_back(
        format_text("skipped the title lines; the table starts at line {} (skip_rows)",
                    layout.skipped_line_count + 1));
  }
  if (!start.has_header && !options.header) {
    layout.notices.emplace_back("the first row is read as data, not as a header (header)");
  } else if (start.is_header_uncertain) {
    layout.notices.emplace_back("the first row is read as a header (header)");
  }
}

}  // namespace melon::core
