// Finds the records (rows) in a block of text.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "input/core/simd_scan.hpp"
#include "input/formats/file_layout.hpp"

namespace melon::core {

// Marker cells for a value that a sparse row omits, and for ARFF's quoted '?'. They cannot collide
// with real cells, which contain no NUL.
inline constexpr std::string_view omitted_value_marker{"\0_", 2};
inline constexpr std::string_view quoted_question_mark_marker{"\0?", 2};

// Whole lines of a file, in a buffer with padding on both sides. Quoted cells are unquoted in
// place.
class TextBlock {
 public:
  static constexpr uint32_t begin = scan_padding_bytes;
  // The padding before the text stores the implicit cells that a file can omit.
  static constexpr TextSpan zero_cell{16, 17};
  static constexpr TextSpan one_cell{17, 18};
  static constexpr TextSpan omitted_cell{18, 20};

  void load(const TextFile& file, size_t begin_offset, size_t end_offset);
  char* get_text() { return bytes_.data(); }
  uint32_t end() const { return end_; }
  std::string_view operator[](TextSpan span) const { return {&bytes_[span.begin], span.size()}; }
  size_t to_file_offset(uint32_t offset) const { return file_offset_ + (offset - begin); }
  // Returns the line that contains block offset `offset`. Use it only for error messages.
  SourceLocation get_location(uint32_t offset) const;
  [[noreturn]] void throw_parse_error(uint32_t offset, DiagnosticCode code,
                                      const std::string& message) const;

 private:
  const TextFile* file_ = nullptr;
  size_t file_offset_ = 0;
  uint32_t end_ = begin;
  std::vector<char> bytes_;
};

struct Record {
  TextSpan span;
  bool is_plain;                  // has no quote or other character that needs the slow path
  bool is_simply_quoted = false;  // see find_simply_quoted_line_end
};

// Iterates over the records of a block, skipping blank lines, comments and lines that have only
// separators.
class RecordScanner {
 public:
  RecordScanner(TextBlock& block, const FileLayout& layout);

  // Returns nullopt at the end of the block, or at a record whose quote is not closed within the
  // block.
  std::optional<Record> read_next() {
    // Inlined fast path for the common case: a plain record that starts with a number.
    const char* text = block_.get_text();
    const uint32_t begin = position_ + (text[position_] == '\r' ? 2 : 1);
    if (begin < block_.end() && text[begin - 1] == '\n' && is_number_start(text[begin])) {
      const uint32_t stop = find_stop_character(text, begin, stops_);
      if (is_line_end(text[stop])) return Record{{begin, position_ = stop}, true};
    }
    Record record{};
    return find_next_record(record) ? std::optional(record) : std::nullopt;
  }
  // Returns the block offset of the first record that has not been returned.
  uint32_t get_position() const { return position_; }

 private:
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  static bool is_number_start(char c) { return (c >= '0' && c <= '9') || c == '-'; }
  bool find_next_record(Record& record);
  bool consume_line(Record& record);
  bool is_opening_quote(uint32_t line_begin, uint32_t quote_offset) const;
  bool should_skip_line(TextSpan line) const;

  TextBlock& block_;
  const FileLayout& layout_;
  StopCharacters stops_;
  uint32_t position_ = TextBlock::begin;
};

// Returns the offset of the quote that closes the one at `open_offset`, or `end` if there is none.
// A doubled quote is an escaped quote.
uint32_t find_closing_quote(const char* text, uint32_t open_offset, uint32_t end);
void skip_blanks(const TextBlock& block, TextSpan& rest);

}  // namespace melon::core
