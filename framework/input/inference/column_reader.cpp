// Each column's type is guessed from the first rows. If a column guessed as numeric has a cell that
// does not parse, it is read again as text and its type is inferred from all its tokens.
#include "input/inference/column_reader.hpp"

#include <algorithm>

#include "input/core/date_parsing.hpp"
#include "input/inference/column_type_inference.hpp"
#include "input/inference/token_statistics.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

using DeclaredType = FileColumn::DeclaredType;
using Outcome = NumberFormatDetection::Outcome;

// Returns the first few non-missing cells, or nullopt if any of them is not a number.
std::optional<std::vector<std::string_view>> sample_numeric_cells(
    const TypeInferenceContext& context, const RowSample& sample, size_t column) {
  constexpr size_t max_sample_count = 8;
  std::vector<std::string_view> cells;
  cells.reserve(max_sample_count);
  for (size_t i = 0; i < sample.get_row_count() && cells.size() < max_sample_count; ++i) {
    const std::string_view cell = sample.get_cell(i, column);
    if (parse_any_number(cell)) {
      cells.push_back(cell);
    } else if (!context.missing_matcher.is_missing_in_numeric_column(cell)) {
      return {};
    }
  }
  return cells;
}

std::optional<NumberFormat> guess_number_format(const TypeInferenceContext& context,
                                                const RowSample& sample,
                                                const ColumnRequest& request) {
  const ColumnTypeHint type_hint = context.resolve_type_hint(request);
  if (type_hint > ColumnTypeHint::numbers ||
      context.get_column(request).declared_type == DeclaredType::nominal)
    return {};
  const auto cells = sample_numeric_cells(context, sample, request.column);
  if (!cells) return {};
  const NumberFormatHints hints = context.get_number_format_hints(request);
  const bool has_point_or_comma = std::ranges::any_of(*cells, [](std::string_view cell) {
    return std::ranges::any_of(cell, [](char c) { return c == '.' || c == ','; });
  });
  if (!has_point_or_comma && !hints.explicit_decimal_mark &&
      hints.training_format == NumberFormat()) {
    return NumberFormat{hints.file_has_decimal_commas || hints.can_group_by_points() ? '\0' : '.'};
  }
  const NumberFormatDetection detection = detect_number_format(*cells, hints);
  // The sample does not show whether points are decimal marks or thousands separators, so the whole
  // column must be examined.
  if (hints.can_group_by_points() && !hints.explicit_decimal_mark &&
      detection.number_format == NumberFormat() && hints.training_format == NumberFormat()) {
    return {};
  }
  return detection.outcome == Outcome::resolved ? std::optional(detection.number_format)
                                                : std::nullopt;
}

bool has_decimal_points(const RowSample& sample, size_t column_count) {
  for (size_t i = 0; i < sample.get_row_count(); ++i) {
    for (size_t j = 0; j < column_count; ++j) {
      if (requires_decimal_point(sample.get_cell(i, j))) return true;
    }
  }
  return false;
}

std::vector<CellRequest> guess_cell_requests(TypeInferenceContext& context,
                                             std::span<const ColumnRequest> requests) {
  constexpr size_t sample_row_count = 64;
  const RowSample sample(context.source, RowSample::End::first, sample_row_count);
  const FileLayout& layout = context.source.layout;
  context.has_decimal_points =
      layout.format->has_localized_numbers && has_decimal_points(sample, layout.columns.size());
  std::vector<CellRequest> guesses(requests.size());
  const auto guess_all_formats = [&] {
    for_each_column(context.source, requests.size(), [&](size_t k) {
      guesses[k] = {requests[k].column, requests[k].cells,
                    guess_number_format(context, sample, requests[k])};
    });
  };
  guess_all_formats();
  context.has_decimal_commas = std::ranges::any_of(guesses, [](const CellRequest& guess) {
    return guess.number_format && guess.number_format->decimal_mark == ',';
  });
  if (context.has_decimal_commas) guess_all_formats();
  return guesses;
}

// A few non-numeric tokens among many numbers are rejected without reading the column again.
void reject_rare_non_numeric_token(const TypeInferenceContext& context,
                                   const ColumnRequest& request,
                                   const ParseFailures& parse_failures) {
  if (request.type_hint == ColumnTypeHint::infer_lenient ||
      parse_any_number(parse_failures.first_text))
    return;
  if (context.missing_matcher.is_missing_in_numeric_column(
          normalize_text(parse_failures.first_text)) ||
      is_open_ended_range(parse_failures.first_text))
    return;
  const size_t row_count = context.source.row_count;
  const size_t number_count =
      row_count - std::ranges::count_if(std::span(request.cells, row_count), is_missing);
  if (parse_failures.count * cells_per_rare_token > number_count) return;
  throw_non_numeric_error(context, request, parse_failures.first_row, parse_failures.first_text);
}

}  // namespace

std::vector<ParsedColumn> read_columns(DataSource& source,
                                       std::span<const ColumnRequest> requests) {
  TypeInferenceContext context{source, MissingValueMatcher(source)};
  std::vector<CellRequest> guesses = guess_cell_requests(context, requests);
  std::vector<CellResult> results = read_cells(source, guesses);

  std::vector<size_t> retry_indices;
  std::vector<CellRequest> retry_requests;
  for (size_t k = 0; k < requests.size(); ++k) {
    if (results[k].parse_failures.count == 0) continue;
    reject_rare_non_numeric_token(context, requests[k], results[k].parse_failures);
    guesses[k].number_format.reset();
    retry_indices.push_back(k);
    retry_requests.push_back(guesses[k]);
  }
  if (!retry_requests.empty()) {
    std::vector<CellResult> retry_results = read_cells(source, retry_requests);
    for (size_t i = 0; i < retry_indices.size(); ++i)
      results[retry_indices[i]] = std::move(retry_results[i]);
  }

  std::vector<ParsedColumn> columns(requests.size());
  for_each_column(source, requests.size(), [&](size_t k) {
    if (const std::optional<NumberFormat> number_format = guesses[k].number_format) {
      columns[k] = {requests[k].column, {requests[k].cells, source.row_count}};
      if (number_format->decimal_mark != '\0') columns[k].number_format = *number_format;
    } else {
      columns[k] = infer_column_type(context, requests[k], results[k].dictionary);
    }
  });
  return columns;
}

bool is_date_column(const DataSource& source, const ParsedColumn& values) {
  constexpr size_t max_checked_count = 1000;
  const DeclaredType declared_type = source.layout.get_column(values.column).declared_type;
  if (declared_type != DeclaredType::none) return declared_type == DeclaredType::date;
  const size_t checked_count = std::min(values.categories.size(), max_checked_count);
  const size_t date_count =
      std::ranges::count_if(std::span(values.categories).first(checked_count), is_date_like);
  return 2 * date_count > checked_count;
}

void convert_dates(const DataSource& source, ParsedColumn& values) {
  std::vector<double> days;
  for (const std::string& token : values.categories) {
    const std::optional<double> day = parse_iso_date(token);
    if (!day && !is_numeric_missing_token(token)) {
      throw InputError(
          get_cell_location(source, values, static_cast<double>(days.size())), "invalid-date"_code,
          format_text("{} in column {} is not an ISO 8601 date; write it as 2024-01-31 or "
                      "2024-01-31 18:30:00, because other date formats are ambiguous",
                      quote_text(token), quote_text(source.layout.get_column(values.column).name)));
    }
    days.push_back(day.value_or(missing_value));
  }
  remap_codes(values.cells, days);
  values = {values.column, values.cells};
}

size_t find_first_row(const ParsedColumn& values, double value) {
  const auto found = std::ranges::find_if(values.cells, [&](double cell) {
    return cell == value || (is_missing(cell) && is_missing(value));
  });
  return found - values.cells.begin();
}

SourceLocation get_cell_location(const DataSource& source, const ParsedColumn& values,
                                 double value) {
  const size_t row = find_first_row(values, value);
  return row < source.row_count ? source.get_cell_location(row, values.column)
                                : SourceLocation{source.file.get_name()};
}

}  // namespace melon::core
