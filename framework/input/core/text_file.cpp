#include "input/core/text_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <melon/status.hpp>

#include "input/core/text_decoder.hpp"
#include "system/memory.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr size_t min_page_bytes = size_t{1} << 16U;
constexpr size_t max_page_bytes = size_t{1} << 20U;

}  // namespace

TextFile::TextFile(const fs::path& path, const std::string& encoding)
    : name_(path.string()), file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
  struct stat status{};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) throw_read_error(name_);
  if (S_ISREG(status.st_mode)) file_size_ = status.st_size;
  const std::string prefix = read_range(0, std::min(file_size_, byte_order_mark.size()));
  const bool is_utf8 = is_utf8_encoding(encoding) || prefix == byte_order_mark;
  if (is_utf8 && file_size_ > 0 && !prefix.starts_with("\x1F\x8B")) {
    size_ = file_size_;
    is_at_end_ = true;
  } else {
    decoder_ = std::make_unique<TextDecoder>(fileno(file_.get()), name_, is_utf8 ? "" : encoding);
  }
}

TextFile::~TextFile() = default;

size_t TextFile::load_until(size_t offset) {
  while (size_ < offset && !is_at_end_) {
    Page& page = pages_.emplace_back(Page{size_, {}});
    decoder_->append(page.text, std::clamp(size_, min_page_bytes, max_page_bytes));
    page.text.shrink_to_fit();
    size_ += page.text.size();
    is_at_end_ = page.text.empty();
  }
  return std::min(offset, size_);
}

void TextFile::discard_before(size_t offset) {
  while (pages_.size() > 1 && pages_[1].begin <= offset) {
    discarded_lines_.add(pages_.front().text);
    pages_.pop_front();
  }
}

double TextFile::estimate_size() const {
  const auto size = static_cast<double>(size_);
  if (is_at_end_) return size;
  if (file_size_ == 0 || decoder_->get_consumed_bytes() == 0) return 2 * size;
  return size * static_cast<double>(file_size_) /
         static_cast<double>(decoder_->get_consumed_bytes());
}

void TextFile::copy_range(size_t begin, size_t end, char* destination) const {
  while (begin < end) {
    size_t bytes_read = 0;
    if (decoder_) {
      const Page& page = *std::prev(std::ranges::partition_point(
          pages_, [&](const Page& other) { return other.begin <= begin; }));
      bytes_read = page.text.copy(destination, end - begin, begin - page.begin);
    } else {
      const ssize_t result =
          pread(fileno(file_.get()), destination, end - begin, static_cast<off_t>(begin));
      if (result < 0) throw_read_error(name_);
      bytes_read = result;
    }
    if (bytes_read == 0) throw_file_changed();
    begin += bytes_read;
    destination += bytes_read;
  }
}

std::string TextFile::read_range(size_t begin, size_t end) const {
  std::string text(end - begin, '\0');
  copy_range(begin, end, text.data());
  return text;
}

void TextFile::LineCounter::add(std::string_view text) {
  if (text.empty()) return;
  const auto is_line_end = [](char previous, char c) {
    return static_cast<unsigned>(c == '\r') |
           (static_cast<unsigned>(c == '\n') & static_cast<unsigned>(previous != '\r'));
  };
  unsigned count = is_line_end(last_character, text[0]);
  for (size_t i = 1; i < text.size(); ++i) count += is_line_end(text[i - 1], text[i]);
  line_end_count += count;
  last_character = text.back();
}

SourceLocation TextFile::get_location(size_t offset) const {
  LineCounter counter = discarded_lines_;
  for (size_t page_offset = pages_.empty() ? 0 : pages_.front().begin; page_offset < offset;
       page_offset += max_page_bytes) {
    counter.add(read_range(page_offset, std::min(offset, page_offset + max_page_bytes)));
  }
  return {name_, counter.line_end_count + 1};
}

void TextFile::throw_file_changed() const {
  throw InputError(
      {name_}, "file-changed"_code,
      "the file was modified while it was being read; try again after it is completely written");
}

void validate_memory_available(const TextFile& file, double bytes, std::string_view description) {
  try {
    check_memory(bytes, description);
  } catch (const Error& error) {
    throw InputError({file.get_name()}, "insufficient-memory"_code, error.what());
  }
}

void validate_memory_available(const TextFile& file, size_t row_count, size_t column_count) {
  validate_memory_available(
      file, static_cast<double>(row_count) * static_cast<double>(column_count) * sizeof(double),
      format_text("a table of {} rows and {} columns", row_count, column_count));
}

}  // namespace melon::core
