// SIMD inner loops of the file reader. They read up to `scan_padding_bytes` before and after the
// text that they are given.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace melon::core {

inline constexpr size_t scan_padding_bytes = 64;

// A half-open range of offsets into a text buffer.
struct TextSpan {
  uint32_t begin;
  uint32_t end;

  uint32_t size() const { return end - begin; }
};

using StopCharacters = std::array<char, 4>;

// Returns the offset of the first line ending or character in `stops` at or after `offset`. One
// must exist.
uint32_t find_stop_character(const char* text, uint32_t offset, StopCharacters stops);

// Splits `line` at each `separator` and returns the cell count. Stops early once the count exceeds
// `max_cell_count`. `cells` must have capacity for max_cell_count + scan_padding_bytes + 1 spans.
size_t split_line(const char* text, TextSpan line, char separator, TextSpan* cells,
                  size_t max_cell_count);

// Returns the end of the line that starts at `offset` if it is simply quoted, otherwise 0. In a
// simply quoted line, every quote is one of a pair that encloses a whole cell without a line
// ending.
uint32_t find_simply_quoted_line_end(const char* text, uint32_t offset, char separator);
// Like split_line, for a simply quoted line. The returned spans exclude the quotes.
size_t split_simply_quoted_line(const char* text, TextSpan line, char separator, TextSpan* cells,
                                size_t max_cell_count);

// Parses cells[i * stride] into numbers[i], correctly rounded, if it is an optional minus sign
// followed by at most 8 characters: digits and an optional decimal mark. Any other cell gives NaN.
// Returns true if every cell was parsed.
bool parse_short_numbers(const char* text, const TextSpan* cells, size_t stride, size_t count,
                         char decimal_mark, double* numbers);

}  // namespace melon::core
