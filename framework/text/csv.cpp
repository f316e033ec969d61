#include "text/csv.hpp"

#include "text/strings.hpp"

namespace melon::core {

std::string escape_csv_field(std::string_view text) {
  const size_t start = text.find_first_not_of(' ');
  const bool is_formula = start != std::string_view::npos && text.size() > start + 1 &&
                          std::string_view("=+-@\t\r").contains(text[start]) &&
                          !parse_number(text.substr(start));
  std::string field = is_formula ? "'" : "";
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos) return field.append(text);
  field.insert(0, 1, '"');
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

}  // namespace melon::core
