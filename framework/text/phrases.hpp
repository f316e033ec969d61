// Phrase formatting shared by the terminal output and the report.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace melon::core {

// "1 row", "2,500 rows"
std::string format_count(size_t count, std::string_view noun);
// "a, b and c", or "a, b and 7 more"
std::string format_list(const std::vector<std::string>& names, size_t max_item_count);
// "p = 0.031", "p < 0.001"
std::string format_p_value(double p);
// Maps a test identifier in comparison.csv to its display name, such as "the corrected t-test".
std::string get_test_display_name(const std::string& test);

}  // namespace melon::core
