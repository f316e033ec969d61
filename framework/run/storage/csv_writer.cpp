#include "run/storage/csv_writer.hpp"

#include <algorithm>
#include <fstream>

#include "text/strings.hpp"

namespace melon::core {

CsvWriter::CsvWriter(fs::path path, std::string_view header)
    : path_(std::move(path)), file_(std::make_unique<AtomicFile>(path_)) {
  add_row("{}", header);
}

void CsvWriter::commit() {
  flush_buffer();
  file_->commit();
}

void CsvWriter::flush_buffer() {
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  if (!has_bom_ && !std::ranges::all_of(buffer_, is_ascii)) prepend_bom();
  file_->write(buffer_);
  buffer_.clear();
}

void CsvWriter::prepend_bom() {
  std::ifstream partial_file;
  partial_file.exceptions(std::ios::badbit);
  partial_file.open(file_->get_temporary_path(), std::ios::binary);
  if (!partial_file) throw std::system_error(errno, std::generic_category(), path_.string());
  file_.reset();  // removes the temporary file, whose path the new one reuses
  file_ = std::make_unique<AtomicFile>(path_);
  file_->write(byte_order_mark);
  for (std::string block(block_bytes, '\0'); partial_file;) {
    partial_file.read(block.data(), block_bytes);
    file_->write({block.data(), static_cast<size_t>(partial_file.gcount())});
  }
  has_bom_ = true;
}

}  // namespace melon::core
