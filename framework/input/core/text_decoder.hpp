// Streams a file's content as UTF-8, decompressing gzip and converting from another encoding as
// needed.
#pragma once

#include <iconv.h>
#include <zlib.h>

#include <memory>
#include <string>

namespace melon::core {

bool is_utf8_encoding(std::string_view encoding);

// All methods throw an InputError on failure.
class TextDecoder {
 public:
  // Reads from a duplicate of `descriptor`. `name` is used in error messages.
  TextDecoder(int descriptor, std::string name, const std::string& encoding);

  // Appends up to `max_bytes` to `text`. Appends nothing only at the end of the file.
  void append(std::string& text, size_t max_bytes);
  // Returns the number of raw (compressed) file bytes read so far.
  size_t get_consumed_bytes() const;

 private:
  void append_raw(std::string& bytes, size_t max_bytes);

  std::string name_;
  std::string encoding_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_;
  std::string unconverted_;
  size_t line_count_ = 0;
};

}  // namespace melon::core
