#include "input/formats/header_detection.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "input/core/cell_parsing.hpp"
#include "input/core/date_parsing.hpp"

namespace melon::core {
namespace {

bool is_number_or_date(std::string_view cell) {
  return parse_any_number(cell) || is_date_like(cell) || is_infinity(cell);
}

struct ColumnProfile {
  bool is_numeric = false;
  bool is_fractional = false;
};

ColumnProfile profile_column(SampleRows body, size_t j) {
  constexpr size_t max_sample_count = 12;
  size_t value_count = 0;
  size_t text_count = 0;
  size_t fraction_count = 0;
  for (size_t i = 0; i < body.size() && value_count + text_count < max_sample_count; ++i) {
    if (j >= body[i].cells.size() || is_numeric_missing_token(body[i].cells[j])) continue;
    const std::string_view cell = body[i].cells[j];
    ++(is_number_or_date(cell) ? value_count : text_count);
    fraction_count += cell.find_first_of(".,") != std::string_view::npos ? 1 : 0;
  }
  return {value_count > text_count, 2 * fraction_count > value_count};
}

// True if cell j reappears in `body` only in rare duplicates of the whole row, as the cells of a
// repeated header do.
bool is_repeated_only_in_duplicate_rows(const SampleRow& row, SampleRows body, size_t j) {
  constexpr size_t min_rows_per_duplicate = 5;
  size_t duplicate_count = 0;
  for (const SampleRow& other : body) {
    if (j >= other.cells.size() || other.cells[j] != row.cells[j]) continue;
    if (other.cells != row.cells) return false;
    ++duplicate_count;
  }
  return duplicate_count * min_rows_per_duplicate <= body.size();
}

bool has_increasing_numbers(const SampleRow& row) {
  double previous = -HUGE_VAL;
  for (const std::string_view cell : row.cells) {
    const std::optional<double> number = parse_any_number(cell);
    if (number && *number <= std::exchange(previous, *number)) return false;
  }
  return true;
}

// Counts of how a row's cells compare with the columns below them.
struct HeaderEvidence {
  size_t text_above_numbers_count = 0;
  size_t number_above_numbers_count = 0;
  size_t integer_above_fractions_count = 0;
  size_t unique_text_count = 0;
  size_t repeated_text_count = 0;
  bool has_target_name = false;
};

HeaderEvidence collect_header_evidence(const SampleRow& row, SampleRows body,
                                       const FileOptions& options) {
  HeaderEvidence evidence;
  for (size_t j = 0; j < row.cells.size(); ++j) {
    const std::string_view cell = row.cells[j];
    if (is_numeric_missing_token(cell)) continue;
    if (std::ranges::contains(options.missing, cell)) continue;
    const ColumnProfile profile = profile_column(body, j);
    if (profile.is_numeric && is_number_or_date(cell)) {
      ++evidence.number_above_numbers_count;
      if (profile.is_fractional && std::ranges::all_of(cell, is_digit)) {
        ++evidence.integer_above_fractions_count;
      }
    } else if (!profile.is_numeric && !is_repeated_only_in_duplicate_rows(row, body, j)) {
      ++evidence.repeated_text_count;
    } else {
      ++(profile.is_numeric ? evidence.text_above_numbers_count : evidence.unique_text_count);
      evidence.has_target_name = evidence.has_target_name || is_target_name(cell);
    }
  }
  return evidence;
}

// Column names can be numbers: years, wavelengths, or the pandas defaults 0, 1, 2.
bool is_numeric_header(const SampleRow& row, SampleRows body, const HeaderEvidence& evidence) {
  constexpr size_t min_significant_count = 8;
  const size_t number_count = evidence.number_above_numbers_count;
  if (evidence.repeated_text_count > 0 || number_count < 2 || !has_increasing_numbers(row))
    return false;
  if (evidence.text_above_numbers_count > 0) return true;
  const size_t first_column = row.cells[0].empty() ? 1 : 0;
  const bool is_index_sequence =
      row.cells[first_column] == "0" && row.cells[first_column + 1] == "1" &&
      row.cells.back() == std::to_string(row.cells.size() - first_column - 1);
  if (is_index_sequence && evidence.integer_above_fractions_count > 0) return true;
  if (evidence.integer_above_fractions_count == number_count && number_count > 2) return true;
  return number_count >= (is_index_sequence ? 4 : min_significant_count) &&
         !has_increasing_numbers(body[0]);
}

// Returns the distance from `number` to the range of column j, as a multiple of the range's width.
double compute_distance_from_range(double number, SampleRows body, size_t j) {
  double minimum = HUGE_VAL;
  double maximum = -HUGE_VAL;
  for (const SampleRow& row : body) {
    const auto other = j < row.cells.size() ? parse_any_number(row.cells[j]) : std::nullopt;
    if (!other) continue;
    minimum = std::min(minimum, *other);
    maximum = std::max(maximum, *other);
  }
  if (minimum > maximum) return 0;
  return std::max({0.0, minimum - number, number - maximum}) / std::max(maximum - minimum, 1.0);
}

// Returns (column index, value) for each numeric cell.
std::vector<std::pair<size_t, double>> extract_numbers(const SampleRow& row) {
  std::vector<std::pair<size_t, double>> numbers;
  for (size_t j = 0; j < row.cells.size(); ++j) {
    if (const auto number = parse_any_number(row.cells[j])) numbers.emplace_back(j, *number);
  }
  return numbers;
}

// True for sequences such as 2019, 2020 or 400, 410, 420, which are unlikely in a data row.
bool is_arithmetic_sequence(const SampleRow& row) {
  const auto numbers = extract_numbers(row);
  if (numbers.size() < 2 || numbers[0].second < 100) return false;
  const double step = numbers[1].second - numbers[0].second;
  for (size_t k = 2; k < numbers.size(); ++k) {
    if (numbers[k].second - numbers[k - 1].second != step) return false;
  }
  const bool are_years = numbers[0].second >= 1900 && numbers.back().second <= 2100;
  return step > 0 && (numbers.size() > 2 || (are_years && step == 1));
}

// A numeric header above integer columns can be detected only by its values being outliers.
RowKind classify_by_values(const SampleRow& row, SampleRows body, const HeaderEvidence& evidence) {
  constexpr size_t min_row_count = 8;
  if (!has_increasing_numbers(row)) return RowKind::data;
  const auto numbers = extract_numbers(row);
  size_t out_of_range_count = 0;
  size_t outlier_count = 0;
  bool is_index_sequence = numbers.size() > 1;
  double distance = 0;
  for (size_t k = 0; k < numbers.size(); ++k) {
    const auto [j, number] = numbers[k];
    if (number != std::floor(number)) return RowKind::data;
    distance = compute_distance_from_range(number, body, j);
    out_of_range_count += distance > 0 ? 1 : 0;
    outlier_count += distance > 1 ? 1 : 0;
    is_index_sequence = is_index_sequence && number == static_cast<double>(k);
  }
  const bool are_all_outliers = outlier_count > 0 && outlier_count == numbers.size();
  if (is_arithmetic_sequence(row) && std::ranges::none_of(body, is_arithmetic_sequence)) {
    if (are_all_outliers) return RowKind::likely_header;
    if (body.size() >= min_row_count || evidence.unique_text_count > 0) return RowKind::ambiguous;
  }
  if (body.size() < min_row_count) return RowKind::data;
  if (are_all_outliers && outlier_count + evidence.unique_text_count > 1) return RowKind::ambiguous;
  // A leading 0 that is the only out-of-range value may be a row number.
  return is_index_sequence && (out_of_range_count > 1 || distance > 0) ? RowKind::ambiguous
                                                                       : RowKind::data;
}

// True if `row` consists of the training file's column names. Numeric names can match by chance, so
// they count only if every cell matches.
bool matches_training_names(const SampleRow& row, const TrainingFileSchema& training_schema) {
  std::set<std::string> names;
  for (const std::string& name : training_schema.names) names.insert(fold_case(name));
  std::set<std::string> matched_names;
  size_t text_count = 0;
  for (const std::string_view cell : row.cells) {
    std::string name = fold_case(cell);
    if (names.contains(name) && matched_names.insert(std::move(name)).second && is_text_cell(cell))
      ++text_count;
  }
  return 2 * text_count > std::min(row.cells.size(), names.size()) ||
         (matched_names.size() == row.cells.size() && matched_names.size() + 1 >= names.size());
}

}  // namespace

size_t SampleRow::get_trimmed_width() const {
  size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

bool is_text_cell(std::string_view cell) {
  return !is_numeric_missing_token(cell) && !is_number_or_date(cell);
}

RowKind classify_row(const SampleRow& row, SampleRows body, const FileOptions& options) {
  if (body.empty()) {
    const bool has_values = std::ranges::any_of(row.cells, is_number_or_date);
    return has_values ? RowKind::data : RowKind::header;
  }
  const HeaderEvidence evidence = collect_header_evidence(row, body, options);
  if (evidence.number_above_numbers_count == 0) {
    if (evidence.text_above_numbers_count > 0 || evidence.has_target_name) return RowKind::header;
    return evidence.repeated_text_count >= evidence.unique_text_count ? RowKind::data
                                                                      : RowKind::likely_header;
  }
  if (evidence.has_target_name || is_numeric_header(row, body, evidence)) {
    return RowKind::likely_header;
  }
  if (evidence.repeated_text_count > 0) return RowKind::data;
  if (evidence.text_above_numbers_count == 0) return classify_by_values(row, body, evidence);
  return evidence.text_above_numbers_count > evidence.number_above_numbers_count
             ? RowKind::likely_header
             : RowKind::ambiguous;
}

RowKind classify_first_row(SampleRows rows, const FileOptions& options,
                           const TrainingFileSchema* training_schema) {
  if (options.header) return *options.header ? RowKind::header : RowKind::data;
  if (training_schema != nullptr && training_schema->has_names &&
      matches_training_names(rows[0], *training_schema)) {
    return RowKind::header;
  }
  const RowKind row_kind = classify_row(rows[0], rows.subspan(1), options);
  const bool is_certain = row_kind == RowKind::header && rows.size() > 1;
  return training_schema != nullptr && !training_schema->has_names && !is_certain ? RowKind::data
                                                                                  : row_kind;
}

}  // namespace melon::core
