// String utilities for messages and tables.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/format.hpp"

namespace melon::core {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::vector<std::string> split_string(std::string_view text, char separator);
std::string join_strings(const std::vector<std::string>& parts, std::string_view separator = ", ");
std::string to_ascii_lower(std::string_view text);
// Returns the offset of the first byte that is NUL or invalid UTF-8, or npos.
size_t find_invalid_utf8(std::string_view text);

// Parses all of `text` as a finite number, with an optional sign and exponent.
std::optional<double> parse_number(std::string_view text, char decimal_mark = '.');
// "1.5 GB"
std::string format_byte_size(double bytes);

// A non-ASCII character that looks like ASCII punctuation, such as the full-width colon.
struct ConfusableCharacter {
  size_t offset;
  std::string hint;
};
std::optional<ConfusableCharacter> find_confusable_character(std::string_view text);

// Returns "; did you mean 'folds'?" for the closest of `known_names`, or an empty string if none is
// close. A confusable character in `name` is reported too.
std::string format_spelling_hint(std::string_view name,
                                 const std::vector<std::string>& known_names);
// Like format_spelling_hint, but falls back to "; choose from a, b, c".
std::string format_suggestion(std::string_view name, const std::vector<std::string>& known_names);

// Returns the width in terminal columns. A Chinese character has width 2.
size_t compute_display_width(std::string_view text);
// Replaces ASCII control characters with spaces, so that user text prints safely on one line.
std::string replace_control_characters(std::string_view text);
// The first `left_aligned_count` columns are left-aligned, and the others are right-aligned.
std::string format_aligned_table(const std::vector<std::vector<std::string>>& rows,
                                 size_t left_aligned_count);

}  // namespace melon::core
