// Writing CSV that is safe to open in a spreadsheet.
#pragma once

#include <string>
#include <string_view>

namespace melon::core {

// Returns `text` as a CSV field, quoted if necessary. To prevent formula injection, text that a
// spreadsheet would evaluate is prefixed with an apostrophe. Numbers such as -1 are not changed.
std::string escape_csv_field(std::string_view text);

}  // namespace melon::core
