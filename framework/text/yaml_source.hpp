// Validates and normalizes YAML text before parsing, because yaml-cpp does little validation.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "text/diagnostics.hpp"

namespace melon::core {

class YamlSource {
 public:
  // Accepts UTF-8 with an optional BOM and any line endings. Throws an InputError for invalid UTF-8
  // or control characters.
  YamlSource(std::string_view bytes, std::string file);

  const std::string& get_text() const { return text_; }
  // The column counts characters, not bytes.
  SourceLocation get_location(size_t offset) const;
  // Returns likely causes of a syntax error at `offset` that yaml-cpp does not diagnose.
  std::vector<Diagnostic> find_syntax_hints(size_t offset) const;

 private:
  std::string_view get_line(size_t index) const;

  std::string file_;
  std::string text_;
  std::vector<uint32_t> line_starts_{0};
  // The column of each byte, plus one entry for the end of the text.
  std::vector<uint32_t> columns_;
};

// True for text such as "C:10", which YAML reads as one scalar instead of a key and a value.
bool is_missing_space_after_colon(std::string_view text);

}  // namespace melon::core
