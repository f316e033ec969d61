// Detects a column's decimal mark and digit grouping from its cells.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "input/core/cell_parsing.hpp"

namespace melon::core {

struct NumberFormatHints {
  std::optional<char> explicit_decimal_mark = {};  // from `decimal` or `thousands`
  NumberFormat training_format = {};
  bool file_has_decimal_commas = false;  // other columns use decimal commas, so 1.234 may mean 1234
  bool file_has_decimal_points = false;  // some cell in the file parses only with a decimal point
  bool has_semicolon_separator = false;  // the usual separator in decimal-comma locales

  bool can_group_by_points() const { return has_semicolon_separator && !file_has_decimal_points; }
};

struct NumberFormatDetection {
  enum class Outcome { resolved, ambiguous, conflicting };

  Outcome outcome;
  NumberFormat number_format = {};
  size_t problem_cell_index = 0;  // the cell to report, unless `outcome` is resolved
};

// True if the point can only be a decimal point: true for 0.697 and 1.5, false for 1.551.
bool requires_decimal_point(std::string_view cell);

// Precondition: each cell parses as a number with a decimal point or a decimal comma.
NumberFormatDetection detect_number_format(std::span<const std::string_view> cells,
                                           const NumberFormatHints& hints);

}  // namespace melon::core
