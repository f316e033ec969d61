#include "input/inference/column_type_inference.hpp"

#include <algorithm>
#include <map>

#include "input/inference/token_statistics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using DeclaredType = FileColumn::DeclaredType;
using Outcome = NumberFormatDetection::Outcome;

// True for tokens such as EU or APAC.
bool is_uppercase_code(const std::string& token) {
  constexpr size_t max_length = 5;
  return token.size() >= 2 && token.size() <= max_length &&
         std::ranges::all_of(token, [](char c) { return c >= 'A' && c <= 'Z'; });
}

// Trims and normalizes a dictionary-encoded column's tokens, and converts its cells to their
// inferred type.
class TextColumnConverter {
 public:
  TextColumnConverter(const TypeInferenceContext& context, const ColumnRequest& request,
                      const StringDictionary& dictionary)
      : context_(context),
        request_(request),
        dictionary_(dictionary),
        values_{request.column, {request.cells, context.source.row_count}} {}

  ParsedColumn convert() {
    const ColumnTypeHint type_hint = context_.resolve_type_hint(request_);
    normalize_tokens(type_hint == ColumnTypeHint::verbatim);
    if (type_hint == ColumnTypeHint::verbatim) {
      values_.is_categorical = true;
      values_.categories = std::move(tokens_);
      return std::move(values_);
    }
    const bool is_numeric = type_hint != ColumnTypeHint::categories && is_numeric_column(type_hint);
    const std::optional<std::vector<double>> numbers =
        is_numeric ? parse_numbers(type_hint) : std::nullopt;
    if (!numbers) {
      convert_to_categories();
    } else if (type_hint == ColumnTypeHint::labels) {
      convert_to_numeric_labels(*numbers);
    } else {
      remap_codes(values_.cells, *numbers);
    }
    return std::move(values_);
  }

 private:
  SourceLocation get_token_location(size_t code) const {
    return get_cell_location(context_.source, values_, static_cast<double>(code));
  }

  void normalize_tokens(bool is_verbatim) {
    const FileColumn& column = context_.get_column(request_);
    tokens_.reserve(dictionary_.size());
    for (size_t code = 0; code < dictionary_.size(); ++code) {
      std::string_view token = trim_spaces(dictionary_[code]);
      if (token == omitted_value_marker && !column.nominal_values.empty()) {
        token = column.nominal_values[0] == "?" ? quoted_question_mark_marker
                                                : column.nominal_values[0];
      }
      const bool is_marker = token == omitted_value_marker || token == quoted_question_mark_marker;
      if (!is_marker && find_invalid_utf8(token) != std::string_view::npos) {
        throw_invalid_utf8_error(get_token_location(code));
      }
      std::string normalized =
          is_marker || is_verbatim ? std::string(token) : normalize_text(token);
      is_missing_.push_back(context_.missing_matcher.is_missing_in_text_column(normalized));
      if (is_marker) normalized.erase(0, token == omitted_value_marker ? token.size() : 1);
      tokens_.push_back(std::move(normalized));
    }
  }

  bool is_missing_as_number(size_t code) const {
    if (is_missing_[code]) return true;
    return dictionary_[code] != quoted_question_mark_marker &&
           context_.missing_matcher.is_missing_in_numeric_column(tokens_[code]);
  }

  TokenStatistics compute_token_statistics() const {
    TokenStatistics statistics;
    for (size_t code = 0; code < tokens_.size(); ++code) {
      if (!is_missing_as_number(code))
        statistics.add_token(tokens_[code], code, dictionary_.get_count(code));
    }
    return statistics;
  }

  // Returns true if all non-missing tokens are numbers. Throws an InputError if the column is
  // numeric except for some invalid tokens.
  bool is_numeric_column(ColumnTypeHint type_hint) const {
    const TokenStatistics statistics = compute_token_statistics();
    const std::optional<size_t> non_numeric_code = statistics.get_first_non_numeric_code();
    if (!non_numeric_code) return true;
    if (type_hint == ColumnTypeHint::infer_lenient) return false;
    if (type_hint == ColumnTypeHint::labels && statistics.has_class_labels()) return false;
    if (type_hint != ColumnTypeHint::numbers &&
        (statistics.has_range_labels() || !statistics.is_mostly_numeric())) {
      return false;
    }
    throw_non_numeric_error(context_, request_,
                            find_first_row(values_, static_cast<double>(*non_numeric_code)),
                            tokens_[*non_numeric_code]);
  }

  // Returns the value of each token. Returns nullopt only if the number format is unresolved and
  // the type hint is infer_lenient.
  std::optional<std::vector<double>> parse_numbers(ColumnTypeHint type_hint) {
    std::vector<size_t> codes;
    std::vector<std::string_view> cells;
    for (size_t code = 0; code < tokens_.size(); ++code) {
      if (is_missing_as_number(code)) continue;
      codes.push_back(code);
      cells.emplace_back(tokens_[code]);
    }
    const NumberFormatDetection detection =
        detect_number_format(cells, context_.get_number_format_hints(request_));
    if (detection.outcome != Outcome::resolved) {
      if (type_hint == ColumnTypeHint::infer_lenient) return {};
      throw_number_format_error(detection, codes[detection.problem_cell_index]);
    }
    values_.number_format = detection.number_format;
    std::vector<double> numbers(tokens_.size(), missing_value);
    for (size_t i = 0; i < codes.size(); ++i) {
      numbers[codes[i]] =
          parse_formatted_number(cells[i], detection.number_format).value_or(missing_value);
    }
    return numbers;
  }

  [[noreturn]] void throw_number_format_error(const NumberFormatDetection& detection,
                                              size_t code) const {
    const std::string cell = format_text("{} in column {}", quote_text(tokens_[code]),
                                         quote_text(context_.get_column(request_).name));
    if (detection.outcome == Outcome::conflicting) {
      throw InputError(
          get_token_location(code), "inconsistent-number-format"_code,
          format_text("{} does not use the column's `decimal` mark '{}'; use one number format in "
                      "the column, or list the column in `categorical`",
                      cell, detection.number_format.decimal_mark));
    }
    const char mark = tokens_[code].contains(',') ? ',' : '.';
    throw InputError(get_token_location(code), "ambiguous-number"_code,
                     format_text("{0} is ambiguous; set `decimal: '{1}'` if '{1}' is the decimal "
                                 "mark, or `thousands: '{1}'` if it is the thousands separator",
                                 cell, mark));
  }

  void convert_to_categories() {
    const FileColumn& column = context_.get_column(request_);
    const bool is_nominal = column.declared_type == DeclaredType::nominal;
    CategoryEncoder categories(column.nominal_values);
    std::vector<double> codes(tokens_.size(), missing_value);
    for (size_t code = 0; code < tokens_.size(); ++code) {
      // Weka's market basket files declare {t} and write ? for "not bought".
      const bool is_absent_item = column.nominal_values.size() == 1 && tokens_[code] == "?";
      if (is_missing_[code] && !is_absent_item) continue;
      if (is_nominal && !is_absent_item && !categories.find(tokens_[code])) {
        throw InputError(get_token_location(code), "undeclared-category"_code,
                         format_text("{} is not a declared value of attribute {}{}",
                                     quote_text(tokens_[code]), quote_text(column.name),
                                     replace_control_characters(
                                         format_suggestion(tokens_[code], column.nominal_values))));
      }
      codes[code] = categories.add(tokens_[code]);
    }
    values_.is_categorical = true;
    values_.categories = categories.release_names();
    const std::vector<std::string>& names = values_.categories;
    values_.has_ambiguous_na = !names.empty() && std::ranges::all_of(names, is_uppercase_code) &&
                               std::ranges::count(tokens_, "NA") > std::ranges::count(names, "NA");
    remap_codes(values_.cells, codes);
  }

  void convert_to_numeric_labels(const std::vector<double>& numbers) {
    std::map<double, size_t> labels;
    std::vector<double> codes(tokens_.size(), missing_value);
    for (size_t code = 0; code < tokens_.size(); ++code) {
      if (std::isnan(numbers[code])) continue;
      const auto [label, is_new] = labels.emplace(numbers[code], labels.size());
      codes[code] = static_cast<double>(label->second);
      if (!is_new) continue;
      values_.categories.push_back(tokens_[code]);
      values_.label_values.push_back(numbers[code]);
    }
    values_.is_categorical = true;
    remap_codes(values_.cells, codes);
  }

  const TypeInferenceContext& context_;
  const ColumnRequest& request_;
  const StringDictionary& dictionary_;
  ParsedColumn values_;
  std::vector<std::string> tokens_;
  std::vector<bool> is_missing_;
};

}  // namespace

NumberFormatHints TypeInferenceContext::get_number_format_hints(
    const ColumnRequest& request) const {
  if (!source.layout.format->has_localized_numbers) return {source.options.decimal.value_or('.')};
  return {source.options.decimal, request.training_format, has_decimal_commas, has_decimal_points,
          source.layout.separator == ";"};
}

ColumnTypeHint TypeInferenceContext::resolve_type_hint(const ColumnRequest& request) const {
  const DeclaredType declared_type = get_column(request).declared_type;
  const ColumnTypeHint type_hint = request.type_hint;
  if (declared_type == DeclaredType::none) return type_hint;
  if (declared_type == DeclaredType::number)
    return type_hint == ColumnTypeHint::infer_strict ? ColumnTypeHint::numbers : type_hint;
  return type_hint == ColumnTypeHint::numbers || type_hint == ColumnTypeHint::verbatim
             ? type_hint
             : ColumnTypeHint::categories;
}

ParsedColumn infer_column_type(const TypeInferenceContext& context, const ColumnRequest& request,
                               const StringDictionary& dictionary) {
  return TextColumnConverter(context, request, dictionary).convert();
}

void throw_non_numeric_error(const TypeInferenceContext& context, const ColumnRequest& request,
                             size_t row, std::string_view token) {
  const SourceLocation location = context.source.get_cell_location(row, request.column);
  if (token == quoted_question_mark_marker) token = "?";
  if (find_invalid_utf8(token) != std::string_view::npos) throw_invalid_utf8_error(location);
  const std::string& name = context.get_column(request).name;
  if (is_infinity(token)) {
    throw InputError(location, "infinite-value"_code,
                     format_text("{} in column {} is infinite, but values must be finite; correct "
                                 "it, or list it in `missing`",
                                 quote_text(token), quote_text(name)));
  }
  const std::string categorical_hint =
      request.type_hint == ColumnTypeHint::numbers
          ? ""
          : format_text("; if the column is categorical, set `categorical: [{}]`",
                        format_yaml_scalar(name));
  const char* hint = "correct it, or delete the row if it is not data";
  if (row == 0) hint = "correct it, or delete the row; if the row is the header, set `skip_rows`";
  if (!extract_unit(token).empty()) hint = "remove the unit or symbol";
  throw InputError(location, "invalid-number"_code,
                   format_text("{} is not a number, but column {} is numeric; {}; if it denotes a "
                               "missing value, list it in `missing`{}",
                               quote_text(token), quote_text(name), hint, categorical_hint));
}

}  // namespace melon::core
