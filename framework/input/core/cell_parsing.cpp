#include "input/core/cell_parsing.hpp"

#include <fast_float/fast_float.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <memory>

#include "input/core/text_cursor.hpp"
#include "text/strings.hpp"
#include "text/truncation.hpp"

namespace melon::core {
namespace {

using namespace std::string_view_literals;

constexpr std::array unicode_spaces{"\u00A0"sv, "\u202F"sv, "\u2009"sv, "\u3000"sv};

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// Returns the byte length of the first code point, or less than 1 if it is not valid UTF-8.
utf8proc_ssize_t decode_code_point(std::string_view text, utf8proc_int32_t& code_point) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                          static_cast<utf8proc_ssize_t>(text.size()), &code_point);
}

std::string apply_unicode_mapping(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 static_cast<utf8proc_ssize_t>(text.size()), &result,
                                 static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<char*>(result), size);
}

// Consumes "1,234,567" from `text` and appends it to `digits` without separators. Groups before the
// last may have two digits, as in Indian numbering.
bool consume_digit_groups(std::string_view& text, char decimal_mark, std::string& digits) {
  const std::array group_separators{decimal_mark == ',' ? "."sv : ","sv, " "sv, "'"sv, "’"sv};
  std::string_view group = consume_while(text, is_digit);
  if (group.empty() || group.size() > 3 || group[0] == '0') return false;
  digits += group;
  while (consume_any_prefix(text, group_separators) || consume_any_prefix(text, unicode_spaces)) {
    group = consume_while(text, is_digit);
    if (group.size() != 3 && (group.size() != 2 || !text.starts_with(','))) return false;
    digits += group;
  }
  return group.size() == 3;
}

bool is_currency_or_inequality(std::string_view prefix) {
  constexpr std::array symbols{"~"sv, "("sv, "'"sv, "="sv};
  constexpr std::array currency_codes{"USD"sv, "EUR"sv, "GBP"sv, "CNY"sv, "RMB"sv,
                                      "JPY"sv, "CHF"sv, "INR"sv, "Rs"sv};
  if (is_inequality(prefix) || consume_any_prefix(prefix, symbols) ||
      consume_any_prefix(prefix, currency_codes))
    return true;
  utf8proc_int32_t code_point = 0;
  for (utf8proc_ssize_t size = 0; (size = decode_code_point(prefix, code_point)) > 0;) {
    if (utf8proc_category(code_point) == UTF8PROC_CATEGORY_SC) return true;
    prefix.remove_prefix(size);
  }
  return false;
}

}  // namespace

std::string_view trim_spaces(std::string_view text) {
  const auto can_be_space = [](unsigned char c) { return c <= ' ' || c >= 0x80; };
  const auto consume_suffix = [&](std::string_view space) {
    if (!text.ends_with(space)) return false;
    text.remove_suffix(space.size());
    return true;
  };
  while (!text.empty() && can_be_space(text.front()) &&
         (consume_prefix(text, " ") || consume_prefix(text, "\t") ||
          consume_any_prefix(text, unicode_spaces))) {
  }
  while (!text.empty() && can_be_space(text.back()) &&
         (consume_suffix(" ") || consume_suffix("\t") ||
          std::ranges::any_of(unicode_spaces, consume_suffix))) {
  }
  return text;
}

std::string normalize_text(std::string_view text) {
  if (is_ascii(text) && !text.contains('\r')) return std::string(text);
  return apply_unicode_mapping(text, UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_NLF2LF);
}

std::string fold_case(std::string_view text) {
  if (is_ascii(text)) return to_ascii_lower(text);
  return apply_unicode_mapping(
      text, UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
}

std::string quote_text(std::string_view text) { return "'" + truncate_text(text, 60) + "'"; }

std::optional<double> parse_formatted_number(std::string_view text, NumberFormat number_format) {
  if (const auto number = parse_number(text, number_format.decimal_mark)) return number;
  const bool has_unicode_minus = consume_prefix(text, "\u2212");
  if (!has_unicode_minus && !number_format.has_digit_grouping) return {};
  std::string sign = has_unicode_minus || consume_prefix(text, "-") ? "-" : "";
  if (sign.empty()) consume_prefix(text, "+");
  if (std::string_view rest = text; number_format.has_digit_grouping) {
    if (std::string digits; consume_digit_groups(rest, number_format.decimal_mark, digits)) {
      if (!rest.empty() && rest[0] != number_format.decimal_mark) return {};
      return parse_number(sign + digits + std::string(rest), number_format.decimal_mark);
    }
  }
  if (!has_unicode_minus) return {};
  return parse_number(sign + std::string(text), number_format.decimal_mark);
}

std::optional<double> parse_any_number(std::string_view text) {
  const auto number = parse_formatted_number(text, {'.', true});
  return number ? number : parse_formatted_number(text, {',', true});
}

bool is_infinity(std::string_view text) {
  consume_any_prefix(text, std::array{"+"sv, "-"sv, "\u2212"sv});
  if (text == "∞") return true;
  double number = 0;
  const char* end = fast_float::from_chars(text.data(), text.data() + text.size(), number).ptr;
  return end == text.data() + text.size() && std::isinf(number);
}

std::string extract_unit(std::string_view text) {
  constexpr size_t max_unit_bytes = 12;
  const size_t first = text.find_first_of("0123456789");
  if (first == std::string_view::npos) return "";
  size_t end = text.find_last_of("0123456789") + 1;
  // The exponent in "m2" and "m/s2" is part of the unit.
  if (end == text.size() && end > first + 2 && (text[end - 2] == 'm' || text[end - 2] == 's')) {
    end = text.find_last_of("0123456789", end - 2) + 1;
  }
  std::string_view prefix = text.substr(0, first);
  const std::string_view suffix = trim_spaces(text.substr(end));
  consume_any_prefix(prefix, std::array{"+"sv, "-"sv, "\u2212"sv});
  if (prefix.size() + suffix.size() > max_unit_bytes) return "";
  if (!parse_any_number(text.substr(first, end - first))) return "";
  if (is_currency_or_inequality(prefix) || is_currency_or_inequality(suffix)) return "$#";
  return (prefix.empty() || prefix == ".") && !suffix.empty() ? "#" + std::string(suffix) : "";
}

bool is_open_ended_range(std::string_view text) {
  const bool has_number = !consume_while(text, is_digit).empty();
  text = trim_spaces(text);
  return text == "more" || (has_number && (text == "+" || text == "or more" || text == "以上"));
}

bool is_inequality(std::string_view text) {
  return consume_any_prefix(text, std::array{"<"sv, ">"sv, "≤"sv, "≥"sv});
}

bool is_missing_token(std::string_view text) {
  constexpr std::array missing_tokens{""sv,    "?"sv,   "NA"sv,   "N/A"sv,  "n/a"sv,  "#N/A"sv,
                                      "NaN"sv, "nan"sv, "null"sv, "NULL"sv, "<NA>"sv, "？"sv};
  return std::ranges::contains(missing_tokens, text);
}

bool is_numeric_missing_token(std::string_view text) {
  if (is_missing_token(text) || text == "-" || text == "–" || text == "—") return true;
  if (text.size() > 4 || is_digit(text.back())) return false;
  const std::string lower = to_ascii_lower(text);
  return lower == "na" || lower == "n/a" || lower == "nan" || lower == "-nan" || lower == "null";
}

bool is_target_name(std::string_view name) {
  const std::string lower = to_ascii_lower(name);
  return lower == "class" || lower == "label" || lower == "target" || lower == "好瓜";
}

bool is_id_name(std::string_view name) {
  const std::string lower = to_ascii_lower(name);
  if (lower == "id" || lower == "index" || name.ends_with("编号") || name.ends_with("序号")) {
    return true;
  }
  if (!lower.ends_with("id")) return false;
  // Match "id" only as the last word: "user_id" and "PassengerId", but not "acid" or "GRID".
  const char previous_character = name[name.size() - 3];
  const bool is_capitalized = name[name.size() - 2] == 'I';
  const bool is_non_ascii = static_cast<unsigned char>(previous_character) >= 0x80;
  return is_capitalized ? previous_character < 'A' || previous_character > 'Z'
                        : !is_letter(previous_character) && !is_non_ascii;
}

std::string canonicalize_label(std::string_view label) {
  // Above this, distinct integers may round to the same double.
  constexpr double max_exact_integer = 1e15;
  const size_t comma = label.find(',');
  const bool has_zero_comma_fraction =
      comma != std::string_view::npos &&
      (label.substr(comma) == ",0" || label.substr(comma) == ",00");
  const auto number = parse_formatted_number(label, {has_zero_comma_fraction ? ',' : '.'});
  return number && std::abs(*number) < max_exact_integer ? format_number(*number)
                                                         : std::string(label);
}

}  // namespace melon::core
