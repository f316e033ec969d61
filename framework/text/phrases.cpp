#include "text/phrases.hpp"

#include <map>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {

std::string format_count(size_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  const char* plural_suffix = noun.ends_with('s') ? "es" : "s";
  return format_text("{} {}{}", digits, noun, count == 1 ? "" : plural_suffix);
}

std::string format_list(const std::vector<std::string>& names, size_t max_item_count) {
  if (names.size() < 2) return join_strings(names);
  const size_t shown_count = names.size() <= max_item_count ? names.size() - 1 : max_item_count - 1;
  const std::string last_item = names.size() <= max_item_count
                                    ? names.back()
                                    : format_text("{} more", names.size() - shown_count);
  return join_strings({names.begin(), names.begin() + static_cast<ptrdiff_t>(shown_count)}) +
         " and " + last_item;
}

std::string format_p_value(double p) {
  return p < 0.001 ? "p < 0.001" : format_text("p = {:.3f}", p);
}

std::string get_test_display_name(const std::string& test_name) {
  const std::map<std::string, std::string> names{{"corrected_t", "the corrected t-test"},
                                                 {"5x2cv_t", "the 5x2cv t-test"},
                                                 {"mcnemar", "McNemar's test"},
                                                 {"wilcoxon", "Wilcoxon's signed-rank test"}};
  return names.contains(test_name) ? names.at(test_name) : test_name;
}

}  // namespace melon::core
