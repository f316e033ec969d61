// Parses and classifies a cell's text: number, label or missing value.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace melon::core {

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Removes leading and trailing spaces: ASCII, no-break and ideographic.
std::string_view trim_spaces(std::string_view text);
// Applies Unicode NFC and converts line endings to LF.
std::string normalize_text(std::string_view text);
// Applies Unicode case folding and NFKC, which maps full-width letters to ASCII.
std::string fold_case(std::string_view text);
// Quotes `text` for a message, truncating it if it is long.
std::string quote_text(std::string_view text);

// How the numbers in a column are formatted.
struct NumberFormat {
  char decimal_mark = '.';  // 0: integers only
  // Thousands may be separated by the other mark, a space or an apostrophe.
  bool has_digit_grouping = false;

  bool operator==(const NumberFormat&) const = default;
};

// Parses the whole of `text` as a finite number.
std::optional<double> parse_formatted_number(std::string_view text, NumberFormat number_format);
// Like parse_formatted_number, trying a decimal point and then a decimal comma.
std::optional<double> parse_any_number(std::string_view text);
bool is_infinity(std::string_view text);
// Returns the unit in "5 kg" or "$3.20", with # in place of the number, or "" if there is none.
std::string extract_unit(std::string_view text);
// True for the top value of a scale: "3+", "5more" or "more".
bool is_open_ended_range(std::string_view text);
// True for text such as "<=50K" or ">40".
bool is_inequality(std::string_view text);

bool is_missing_token(std::string_view text);
// Also accepts tokens, such as "-", that mean missing in a numeric column but could be categories
// in a text column.
bool is_numeric_missing_token(std::string_view text);

// True if a column with this name is the default target.
bool is_target_name(std::string_view name);
bool is_id_name(std::string_view name);

// Returns the same key for all numeric forms of a label, such as 1, 1.0 and +1.
std::string canonicalize_label(std::string_view label);

}  // namespace melon::core
