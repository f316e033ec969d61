// Dates in cells. Many formats are recognized, but only ISO 8601 is parsed.
#pragma once

#include <optional>
#include <string_view>

namespace melon::core {

bool is_date_like(std::string_view text);
// Parses a date such as 2024-01-31, with optional time and UTC offset, as days since 1970-01-01.
std::optional<double> parse_iso_date(std::string_view text);

}  // namespace melon::core
