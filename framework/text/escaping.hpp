// Makes user-supplied text safe to write into markup and file names.
#pragma once

#include <string>
#include <string_view>

namespace melon::core {

// Replaces control characters, line breaks and invalid UTF-8 bytes with spaces.
std::string to_single_line(std::string_view text);

// Each applies to_single_line() and escapes the special characters of its markup language.
std::string escape_html(std::string_view text);
std::string escape_markdown(std::string_view text);
std::string escape_latex(std::string_view text);

// Keeps letters, digits and '_', and replaces each run of other characters with '-'.
std::string sanitize_file_stem(std::string_view text);

}  // namespace melon::core
