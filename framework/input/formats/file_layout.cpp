#include "input/formats/file_layout.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "input/core/cell_parsing.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

void deduplicate_column_names(FileLayout& layout) {
  std::unordered_map<std::string, size_t> name_counts;
  for (const FileColumn& column : layout.columns) name_counts.emplace(column.name, 0);
  std::string example;
  for (FileColumn& column : layout.columns) {
    size_t& count = name_counts.at(column.name);
    if (++count == 1) continue;
    std::string name = format_text("{}_{}", column.name, count);
    while (name_counts.contains(name)) name = format_text("{}_{}", column.name, ++count);
    if (example.empty()) example = quote_text(column.name) + " is renamed to " + quote_text(name);
    name_counts.emplace(name, 1);
    column.name = name;
  }
  if (!example.empty()) layout.notices.push_back("duplicate column names: the second " + example);
}

}  // namespace

const FileColumn& FileLayout::get_column(size_t j) const {
  static const FileColumn weight_column{.name = "{weight}",
                                        .declared_type = FileColumn::DeclaredType::number};
  return j < columns.size() ? columns[j] : weight_column;
}

TrainingFileSchema make_training_schema(const FileLayout& layout) {
  TrainingFileSchema training_schema{layout.has_column_names(), {}};
  for (const FileColumn& column : layout.columns) training_schema.names.push_back(column.name);
  return training_schema;
}

void throw_invalid_utf8_error(const SourceLocation& location) {
  throw InputError(location, "invalid-encoding"_code,
                   "the text is not valid UTF-8; set the file's encoding, such as `encoding: gbk` "
                   "(Chinese Windows) or `encoding: cp1252` (Western Windows); all files of a "
                   "dataset must have the same encoding");
}

void validate_utf8(const TextFile& file, size_t offset, std::string_view text) {
  const size_t invalid_offset = find_invalid_utf8(text);
  if (invalid_offset != std::string_view::npos)
    throw_invalid_utf8_error(file.get_location(offset + invalid_offset));
}

size_t find_line_end(TextFile& file, size_t offset) {
  for (size_t position = offset, read_size = 256; position - offset < max_line_bytes;
       read_size += read_size / 2) {
    const size_t loaded_end = file.load_until(position + read_size);
    if (loaded_end <= position) return loaded_end;
    const std::string text = file.read_range(position, loaded_end);
    const size_t end = std::min(text.find('\n'), text.find('\r'));
    if (end != std::string::npos) {
      position += end + 1;
      const bool is_crlf =
          text[end] == '\r' && file.read_range(position, file.load_until(position + 1)) == "\n";
      return is_crlf ? position + 1 : position;
    }
    position = loaded_end;
  }
  throw InputError(file.get_location(offset), "limit-exceeded"_code,
                   "the line exceeds the maximum length of 64 MB");
}

std::optional<std::string> DetectionLineReader::read_next() {
  constexpr size_t max_line_count = 10'000;
  while (line_count_++ < max_line_count) {
    line_offset_ = std::exchange(next_offset_, find_line_end(file_, next_offset_));
    if (line_offset_ == next_offset_) break;
    const std::string text = file_.read_range(line_offset_, next_offset_);
    const std::string_view line =
        trim_spaces(std::string_view(text).substr(0, text.find_first_of("\r\n")));
    if (!line.empty() && line[0] != '%' && line[0] != '#') return std::string(line);
  }
  return {};
}

FileLayout read_layout(TextFile& file, const FileOptions& options,
                       const TrainingFileSchema* training_schema) {
  constexpr size_t prefix_bytes = 4096;
  FileLayout layout;
  const std::string prefix = file.read_range(0, file.load_until(prefix_bytes));
  reject_unsupported_file_type(file, prefix);
  if (prefix.starts_with(byte_order_mark)) layout.data_offset = byte_order_mark.size();
  for (; layout.skipped_line_count < options.skip_rows.value_or(0); ++layout.skipped_line_count) {
    const size_t end = find_line_end(file, layout.data_offset);
    if (end == layout.data_offset)
      throw InputError({file.get_name()}, "empty-data"_code,
                       format_text("`skip_rows: {}` exceeds the line count of the file, {}",
                                   options.skip_rows.value_or(0), layout.skipped_line_count));
    layout.data_offset = end;
  }

  layout.format = &resolve_file_format(file, layout.data_offset, options, training_schema);
  layout.format->read_layout(file, options, training_schema, layout);
  if (layout.columns.size() > max_column_count) {
    throw InputError({file.get_name()}, "limit-exceeded"_code,
                     format_text("the file has {} columns, but the maximum is {}",
                                 layout.columns.size(), max_column_count));
  }
  deduplicate_column_names(layout);
  const size_t second_row_offset = find_line_end(file, find_line_end(file, layout.data_offset));
  layout.row_bytes =
      std::max<size_t>(2, find_line_end(file, second_row_offset) - second_row_offset);
  return layout;
}

}  // namespace melon::core
