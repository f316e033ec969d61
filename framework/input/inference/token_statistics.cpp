#include "input/inference/token_statistics.hpp"

#include <cmath>
#include <tuple>

#include "input/core/cell_parsing.hpp"

namespace melon::core {
namespace {

constexpr size_t max_non_numeric_token_count = 20;
constexpr size_t max_scale_value_count = 10;

}  // namespace

void TokenStatistics::add_token(const std::string& token, size_t code, size_t cell_count) {
  const auto increment_counts = [&](TokenCounts& counts) {
    counts = {counts.cell_count + cell_count, counts.token_count + 1};
  };
  if (const std::optional<double> number = parse_any_number(token)) {
    increment_counts(numeric_counts_);
    has_fractions_ = has_fractions_ || *number != std::floor(*number);
    return;
  }
  increment_counts(non_numeric_counts_);
  if (!first_non_numeric_code_) first_non_numeric_code_ = code;
  inequality_count_ += is_inequality(token) ? 1 : 0;
  open_ended_count_ += is_open_ended_range(token) ? 1 : 0;
  if (const std::string unit = extract_unit(token); !unit.empty()) {
    increment_counts(counts_by_unit_[unit]);
  } else if (is_letter(token[0]) && is_digit(token.back())) {
    ++serial_number_count_;
  }
}

TokenStatistics::TokenCounts TokenStatistics::find_most_frequent_unit() const {
  TokenCounts most_frequent;
  for (const auto& [unit, counts] : counts_by_unit_) {
    if (std::tie(counts.cell_count, counts.token_count) >
        std::tie(most_frequent.cell_count, most_frequent.token_count))
      most_frequent = counts;
  }
  return most_frequent;
}

bool TokenStatistics::has_class_labels() const {
  return numeric_counts_.token_count == 0 &&
         non_numeric_counts_.token_count <= max_non_numeric_token_count &&
         2 * non_numeric_counts_.token_count <= non_numeric_counts_.cell_count;
}

bool TokenStatistics::has_range_labels() const {
  if (numeric_counts_.token_count == 0)
    return inequality_count_ > 0 && find_most_frequent_unit().token_count <= inequality_count_;
  return non_numeric_counts_.token_count == 1 && open_ended_count_ == 1 && !has_fractions_ &&
         numeric_counts_.token_count <= max_scale_value_count;
}

bool TokenStatistics::is_mostly_numeric() const {
  constexpr size_t min_evidence_count = 5;
  const size_t cell_count = numeric_counts_.cell_count + non_numeric_counts_.cell_count;
  const TokenCounts unit_counts = find_most_frequent_unit();
  // A single token such as "4WD" is a category and not a number with a unit, unless the column also
  // has plain numbers.
  const bool should_count_units = unit_counts.token_count > 1 || numeric_counts_.token_count > 0;
  const size_t numeric_cell_count =
      numeric_counts_.cell_count + (should_count_units ? unit_counts.cell_count : 0);
  const size_t other_token_count = non_numeric_counts_.token_count - unit_counts.token_count;
  const bool has_varied_text = other_token_count > max_non_numeric_token_count ||
                               (serial_number_count_ >= min_evidence_count && !has_fractions_);
  if (has_varied_text && (cell_count - numeric_cell_count) * cells_per_rare_token > cell_count)
    return false;
  if (2 * numeric_cell_count >= cell_count) return true;
  // One or two text tokens, however frequent, are missing-value placeholders if the other cells are
  // clearly measurements.
  if (other_token_count <= 2 && numeric_counts_.token_count > other_token_count &&
      (has_fractions_ || numeric_counts_.token_count >= min_evidence_count))
    return true;
  return numeric_counts_.token_count > max_scale_value_count &&
         numeric_counts_.token_count > 3 * other_token_count;
}

}  // namespace melon::core
