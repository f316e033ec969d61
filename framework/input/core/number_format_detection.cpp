#include "input/core/number_format_detection.hpp"

#include <algorithm>

namespace melon::core {
namespace {

// True for cells such as 331 and 1.551: some have no point, and all of those are below 1000, so
// they would need no thousands separator.
bool is_likely_grouped_by_points(std::span<const std::string_view> cells) {
  bool has_plain_integer = false;
  for (const std::string_view cell : cells) {
    if (cell.contains('.')) continue;
    if (std::ranges::count_if(cell, is_digit) > 3) return false;
    has_plain_integer = true;
  }
  return has_plain_integer;
}

bool is_point_ambiguous(std::span<const std::string_view> cells, const NumberFormatHints& hints) {
  if (hints.file_has_decimal_commas) return true;
  if (hints.training_format.decimal_mark == ',') return !hints.file_has_decimal_points;
  return hints.can_group_by_points() && is_likely_grouped_by_points(cells);
}

}  // namespace

bool requires_decimal_point(std::string_view cell) {
  return cell.contains('.') && parse_formatted_number(cell, {'.', true}) &&
         !parse_formatted_number(cell, {',', true});
}

NumberFormatDetection detect_number_format(std::span<const std::string_view> cells,
                                           const NumberFormatHints& hints) {
  using Outcome = NumberFormatDetection::Outcome;
  const auto find_first_cell = [&](const auto& predicate) -> size_t {
    return std::ranges::find_if(cells, predicate) - cells.begin();
  };
  const auto find_first_parse_failure = [&](NumberFormat number_format) {
    return find_first_cell(
        [&](std::string_view cell) { return !parse_formatted_number(cell, number_format); });
  };
  const auto can_parse_all = [&](NumberFormat number_format) {
    return find_first_parse_failure(number_format) == cells.size();
  };
  const auto try_decimal_mark = [&](char decimal) -> NumberFormatDetection {
    if (can_parse_all({decimal})) return {Outcome::resolved, {decimal}};
    const size_t failure_index = find_first_parse_failure({decimal, true});
    return {failure_index == cells.size() ? Outcome::resolved : Outcome::conflicting,
            {decimal, true},
            failure_index};
  };

  if (hints.explicit_decimal_mark) return try_decimal_mark(*hints.explicit_decimal_mark);
  if (hints.training_format != NumberFormat() && can_parse_all(hints.training_format)) {
    return {Outcome::resolved, hints.training_format};
  }
  const size_t point_failure_index = find_first_parse_failure({'.', true});
  const size_t comma_failure_index = find_first_parse_failure({',', true});
  if (point_failure_index != comma_failure_index)
    return try_decimal_mark(point_failure_index > comma_failure_index ? '.' : ',');
  const char* const ambiguous_marks = is_point_ambiguous(cells, hints) ? ",." : ",";
  const size_t ambiguous_index = find_first_cell([&](std::string_view cell) {
    return cell.find_first_of(ambiguous_marks) != std::string_view::npos;
  });
  return ambiguous_index < cells.size()
             ? NumberFormatDetection{Outcome::ambiguous, {}, ambiguous_index}
             : try_decimal_mark('.');
}

}  // namespace melon::core
