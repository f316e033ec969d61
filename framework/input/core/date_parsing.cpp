#include "input/core/date_parsing.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "input/core/cell_parsing.hpp"
#include "input/core/text_cursor.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using namespace std::string_view_literals;

bool is_month_name(std::string_view token) {
  constexpr std::array months{"january"sv,   "february"sv, "march"sv,    "april"sv,
                              "may"sv,       "june"sv,     "july"sv,     "august"sv,
                              "september"sv, "october"sv,  "november"sv, "december"sv};
  const std::string lower = to_ascii_lower(token);
  return token.size() >= 3 &&
         std::ranges::any_of(months, [&](auto month) { return month.starts_with(lower); });
}

// Consumes the next run of digits. Returns its value, or -1 if its length is outside
// [min_digit_count, max_digit_count].
int consume_integer(std::string_view& text, size_t min_digit_count, size_t max_digit_count) {
  const std::string_view digits = consume_while(text, is_digit);
  if (digits.size() < min_digit_count || digits.size() > max_digit_count) return -1;
  int number = 0;
  for (const char digit : digits) number = number * 10 + (digit - '0');
  return number;
}

// Parses "12:30", "12:30:05.5Z" or "12:30:05+08:00" as seconds since midnight UTC.
std::optional<double> parse_time_of_day(std::string_view text) {
  const int hour = consume_integer(text, 1, 2);
  const int minute = consume_prefix(text, ":") ? consume_integer(text, 2, 2) : -1;
  if (hour < 0 || hour > 24 || minute < 0 || minute > 59) return {};
  std::optional<double> second = 0;
  if (consume_prefix(text, ":")) {
    second = parse_number(consume_while(text, [](char c) { return is_digit(c) || c == '.'; }));
  }
  if (!second || *second >= 61) return {};
  int utc_offset = 0;
  consume_prefix(text, " ");
  if (const bool is_positive_offset = consume_prefix(text, "+");
      is_positive_offset || consume_prefix(text, "-")) {
    utc_offset = consume_integer(text, 2, 4);
    if (utc_offset < 0) return {};
    if (utc_offset < 100)
      utc_offset = utc_offset * 100 + (consume_prefix(text, ":") ? consume_integer(text, 2, 2) : 0);
    utc_offset = (is_positive_offset ? 1 : -1) * (utc_offset / 100 * 60 + utc_offset % 100);
  }
  if (!text.empty() && text != "Z" && text != "UTC") return {};
  return (hour * 60 + minute - utc_offset) * 60 + *second;
}

}  // namespace

bool is_date_like(std::string_view text) {
  constexpr std::array separators{"-"sv, "/"sv, ". "sv, "."sv, ", "sv, " "sv, "年"sv, "月"sv};
  // `pattern` has one letter per component: y for four digits, n for one or two digits, m for a
  // month name.
  std::string pattern;
  const bool has_dot_or_space = text.substr(0, 6).find_first_of(". ") != std::string_view::npos;
  while (pattern.size() < 3 && (pattern.empty() || consume_any_prefix(text, separators))) {
    const std::string_view digits = consume_while(text, is_digit);
    if (digits.empty()) {
      pattern += is_month_name(consume_while(text, is_letter)) ? 'm' : '?';
    } else if (digits.size() == 4) {
      pattern += digits[0] == '1' || digits[0] == '2' ? 'y' : '?';
    } else {
      pattern += digits.size() <= 2 ? 'n' : '?';
      consume_any_prefix(text, std::array{"st"sv, "nd"sv, "rd"sv, "th"sv});
    }
  }
  consume_prefix(text, "日");
  if (!text.empty() && text[0] != ' ' && text[0] != 'T' && text[0] != ',') return false;
  constexpr std::array date_patterns{"ynn"sv, "nny"sv, "nmy"sv, "mny"sv, "nmn"sv, "ymn"sv};
  return std::ranges::contains(date_patterns, pattern) || (pattern == "nnn" && !has_dot_or_space);
}

std::optional<double> parse_iso_date(std::string_view text) {
  const int year = consume_integer(text, 4, 4);
  const std::string_view separator = text.starts_with('/') ? "/" : "-";
  const int month = consume_prefix(text, separator) ? consume_integer(text, 1, 2) : -1;
  int day = text.empty() ? 1 : -1;
  if (consume_prefix(text, separator)) day = consume_integer(text, 1, 2);
  if (year < 0 || month < 0 || day < 0) return {};
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  std::optional<double> seconds;
  if (text.empty()) seconds = 0;
  if (consume_prefix(text, "T") || consume_prefix(text, " ")) seconds = parse_time_of_day(text);
  if (!date.ok() || !seconds) return {};
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
         *seconds / 86400;
}

}  // namespace melon::core
