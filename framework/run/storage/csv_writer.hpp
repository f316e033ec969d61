// Buffered writer for the CSV tables of a run directory.
#pragma once

#include <memory>
#include <string>

#include "system/files.hpp"
#include "text/format.hpp"

namespace melon::core {

// The file appears atomically on commit(). It starts with a UTF-8 BOM if it contains non-ASCII
// text.
class CsvWriter {
 public:
  CsvWriter(fs::path path, std::string_view header);

  // User-supplied text in `fields` must already be escaped with escape_csv_field.
  template <class... Fields>
  void add_row(std::format_string<Fields...> format, Fields&&... fields) {
    append_formatted(buffer_, format, std::forward<Fields>(fields)...);
    buffer_ += '\n';
    if (buffer_.size() >= block_bytes) flush_buffer();
  }
  void commit();

 private:
  static constexpr size_t block_bytes = size_t{1} << 16U;

  void flush_buffer();
  void prepend_bom();

  fs::path path_;
  std::unique_ptr<AtomicFile> file_;
  std::string buffer_;
  bool has_bom_ = false;
};

}  // namespace melon::core
