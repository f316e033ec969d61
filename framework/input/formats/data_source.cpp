#include "input/formats/data_source.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <utility>

#include "input/core/cell_parsing.hpp"
#include "input/formats/libsvm.hpp"
#include "input/formats/row_splitter.hpp"
#include "system/parallel.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr size_t max_quoted_row_bytes = size_t{4} << 20U;

// A chunk fits in one core's cache, unless the rows are so long that it would have too few of them.
size_t compute_chunk_bytes(const FileLayout& layout) {
  const size_t default_bytes =
      std::min(size_t{1} << 18U, layout.estimate_text_bytes(size_t{1} << 20U));
  return std::clamp(32 * layout.row_bytes, default_bytes, size_t{1} << 22U);
}

struct ChunkScanResult {
  size_t row_count = 0;
  size_t end = 0;  // less than the chunk's end if a quoted cell continues past it
  RowStatistics row_statistics;
};

ChunkScanResult scan_chunk(const DataSource& source, const FileChunk& chunk, TextBlock& block) {
  block.load(source.file, chunk.begin, chunk.end);
  RecordScanner records(block, source.layout);
  const auto update_statistics = source.layout.format->update_row_statistics;
  ChunkScanResult result;
  for (; const std::optional<Record> record = records.read_next(); ++result.row_count) {
    if (update_statistics != nullptr) update_statistics(block, *record, result.row_statistics);
  }
  result.end = block.to_file_offset(records.get_position());
  return result;
}

std::vector<FileChunk> partition_at_line_ends(DataSource& source, size_t bytes) {
  std::vector<FileChunk> new_chunks;
  for (const size_t start_offset = source.partitioned_offset;
       source.partitioned_offset - start_offset < bytes;) {
    const size_t end =
        find_line_end(source.file, source.partitioned_offset + compute_chunk_bytes(source.layout));
    if (end == source.partitioned_offset) break;
    new_chunks.push_back({std::exchange(source.partitioned_offset, end), end});
  }
  return new_chunks;
}

void validate_table_size(const DataSource& source, size_t stored_column_count) {
  const FileLayout& layout = source.layout;
  const size_t column_count = layout.format->has_indexed_columns
                                  ? source.row_statistics.last_index + 1
                                  : stored_column_count;
  const double text_bytes = source.file.estimate_size();
  const auto scanned_bytes = static_cast<double>(source.scanned_offset);
  const double estimated_row_count =
      static_cast<double>(source.row_count) * std::max(1.0, text_bytes / scanned_bytes);
  const double undecoded_bytes = source.file.is_in_memory() ? text_bytes - scanned_bytes : 0;
  constexpr double row_overhead_bytes = 8;  // the row number and the row's entry in an index list
  const double bytes = estimated_row_count * (static_cast<double>(column_count) * sizeof(double) +
                                              row_overhead_bytes) +
                       undecoded_bytes;
  validate_memory_available(
      source.file, bytes,
      format_text("{}a table of {}{:.0f} rows and {} columns",
                  undecoded_bytes > 0 ? "decoding the file into " : "",
                  text_bytes > scanned_bytes ? "about " : "", estimated_row_count, column_count));
  if (layout.format->has_indexed_columns && column_count > max_column_count) {
    throw InputError(
        {source.file.get_name()}, "limit-exceeded"_code,
        format_text("feature index {} exceeds the limit of {} columns; tables are dense, so this "
                    "one would need {} of memory",
                    source.row_statistics.last_index, max_column_count, format_byte_size(bytes)));
  }
}

}  // namespace

DataSource::DataSource(const fs::path& path, FileOptions file_options,
                       const TrainingFileSchema* training_schema)
    : options(std::move(file_options)),
      file(path, options.encoding),
      layout(read_layout(file, options, training_schema)),
      scanned_offset(layout.data_offset),
      partitioned_offset(scanned_offset) {}

// Chunks are scanned in parallel, assuming that each starts outside quotes. A chunk for which that
// is false is scanned again.
bool DataSource::scan_chunks(size_t bytes) {
  std::vector<FileChunk> new_chunks = partition_at_line_ends(*this, bytes);
  std::vector<ChunkScanResult> results(new_chunks.size());
  parallel_for_with_buffers(new_chunks.size(), [&](size_t i, ParseBuffers& buffers) {
    results[i] = scan_chunk(*this, new_chunks[i], buffers.block);
  });
  TextBlock block;
  for (size_t i = 0; i < new_chunks.size(); ++i) {
    const size_t end = new_chunks[i].end;
    const ChunkScanResult result = new_chunks[i].begin == scanned_offset
                                       ? results[i]
                                       : scan_chunk(*this, {scanned_offset, end}, block);
    if (result.end < end &&
        (end - result.end > max_quoted_row_bytes || file.load_until(end + 1) == end)) {
      throw InputError(file.get_location(result.end), "invalid-quoting"_code,
                       "unclosed quote: no closing quote was found within 4 MB; add it, or write a "
                       "cell that is a literal quote as \"\"\"\"");
    }
    chunks.push_back(
        {std::exchange(scanned_offset, result.end), result.end, row_count, result.row_count});
    row_count += result.row_count;
    row_statistics.merge(result.row_statistics);
  }
  return !new_chunks.empty();
}

void DataSource::scan_file(size_t stored_column_count) {
  constexpr size_t bytes_per_size_check = size_t{32} << 20U;
  while (scan_chunks(bytes_per_size_check)) validate_table_size(*this, stored_column_count);
  if (row_count == 0)
    throw InputError({file.get_name()}, "empty-data"_code, "the file has no data rows");
  if (layout.format->has_indexed_columns) {
    set_libsvm_columns(layout, row_statistics.get_index_base(), row_statistics.last_index);
  }
}

void DataSource::discard_chunks() {
  file.discard_before(scanned_offset);
  chunks.clear();
  row_count = 0;
}

SourceLocation DataSource::get_cell_location(size_t row, size_t column) const {
  const FileChunk& chunk = *std::ranges::partition_point(
      chunks, [&](const FileChunk& other) { return other.first_row + other.row_count <= row; });
  TextBlock block;
  block.load(file, chunk.begin, chunk.end);
  RecordScanner records(block, layout);
  std::optional<Record> record;
  for (size_t i = chunk.first_row; i <= row; ++i) record = records.read_next();
  if (!record) file.throw_file_changed();
  SourceLocation location = file.get_location(block.to_file_offset(record->span.begin));
  location.column = column + 1;
  return location;
}

Hash DataSource::compute_hash() const {
  Hash file_hash = Hash::from_bytes(file.read_range(0, layout.data_offset));
  for (const FileChunk& chunk : chunks) file_hash = file_hash.combine(chunk.hash.value_or(Hash()));
  return file_hash;
}

RowSample::RowSample(const DataSource& source, End end, size_t max_row_count)
    : cells_per_row_(source.layout.get_cells_per_row()) {
  constexpr size_t max_cell_count = 1U << 18U;
  max_row_count = std::clamp<size_t>(max_cell_count / cells_per_row_, 1, max_row_count);
  const auto has_rows = [](const FileChunk& chunk) { return chunk.row_count > 0; };
  const std::vector<FileChunk>& chunks = source.chunks;
  const FileChunk& chunk = end == End::first
                               ? *std::ranges::find_if(chunks, has_rows)
                               : *std::find_if(chunks.rbegin(), chunks.rend(), has_rows);
  row_count_ = std::min(max_row_count, chunk.row_count);
  cells_.resize(row_count_ * cells_per_row_ + scan_padding_bytes + 1);
  block_.load(source.file, chunk.begin, chunk.end);
  RecordScanner records(block_, source.layout);
  const auto splitter = source.layout.format->make_row_splitter(block_, source.layout);
  for (size_t i = row_count_; end == End::last && i < chunk.row_count; ++i) records.read_next();
  for (size_t i = 0; i < row_count_; ++i) {
    const std::optional<Record> record = records.read_next();
    if (!record) source.file.throw_file_changed();
    splitter->split(*record, &cells_[i * cells_per_row_]);
  }
}

std::string_view RowSample::get_cell(size_t row, size_t column) const {
  return trim_spaces(block_[cells_[row * cells_per_row_ + column]]);
}

void parallel_for_with_buffers(size_t count,
                               const std::function<void(size_t, ParseBuffers&)>& body) {
  std::mutex mutex;
  std::list<ParseBuffers> free_buffers;
  parallel_for(count, [&](size_t i) {
    std::list<ParseBuffers> acquired_buffers;
    std::unique_lock lock(mutex);
    if (free_buffers.empty()) free_buffers.emplace_back();
    acquired_buffers.splice(acquired_buffers.end(), free_buffers, free_buffers.begin());
    lock.unlock();
    body(i, acquired_buffers.front());
    lock.lock();
    free_buffers.splice(free_buffers.begin(), acquired_buffers);
  });
}

}  // namespace melon::core
