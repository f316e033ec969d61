// Random access to a data file's text by offset. An uncompressed UTF-8 file is read directly; any
// other file is decoded into memory on demand.
#pragma once

#include <cstdio>
#include <deque>
#include <memory>
#include <string>

#include "system/files.hpp"
#include "text/diagnostics.hpp"

namespace melon::core {

class TextDecoder;

// All methods throw an InputError on failure. The const methods are thread-safe.
class TextFile {
 public:
  TextFile(const fs::path& path, const std::string& encoding);
  ~TextFile();

  const std::string& get_name() const { return name_; }
  // Makes the text up to `offset` readable. Returns min(offset, size of the text).
  size_t load_until(size_t offset);
  // Frees the decoded text before `offset`, which must not be read again.
  void discard_before(size_t offset);
  // Returns the size of the whole text. For a compressed file, it is extrapolated from the part
  // decoded so far. A pipe is assumed to be half read.
  double estimate_size() const;
  bool is_in_memory() const { return decoder_ != nullptr; }

  void copy_range(size_t begin, size_t end, char* destination) const;
  std::string read_range(size_t begin, size_t end) const;
  // Returns the line that contains `offset`. It scans from the start of the file, so use it only
  // for error messages.
  SourceLocation get_location(size_t offset) const;
  [[noreturn]] void throw_file_changed() const;

 private:
  std::string name_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  size_t file_size_ = 0;
  size_t size_ = 0;  // bytes of text loaded so far

  struct Page {
    size_t begin;
    std::string text;
  };
  struct LineCounter {
    size_t line_end_count = 0;
    char last_character = 0;
    void add(std::string_view text);
  };
  std::unique_ptr<TextDecoder> decoder_;
  std::deque<Page> pages_;
  bool is_at_end_ = false;
  LineCounter discarded_lines_;
};

// Throws an InputError that names `file` if `bytes` exceeds the available memory.
void validate_memory_available(const TextFile& file, double bytes, std::string_view description);
// The same check for a table of doubles with these dimensions.
void validate_memory_available(const TextFile& file, size_t row_count, size_t column_count);

}  // namespace melon::core
