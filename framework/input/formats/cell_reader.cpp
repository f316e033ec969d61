#include "input/formats/cell_reader.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "input/formats/row_splitter.hpp"
#include "system/parallel.hpp"

namespace melon::core {
namespace {

// Rows are split one tile at a time, and the tile is then converted column by column. The tile
// stays in the CPU cache, and the column-major table is written in contiguous runs.
size_t compute_rows_per_tile(size_t cells_per_row) {
  constexpr size_t target_cell_count = 4096;
  constexpr size_t max_cell_count = size_t{1} << 20U;
  constexpr size_t row_multiple = 32;
  if (cells_per_row * row_multiple > max_cell_count)
    return std::max<size_t>(1, max_cell_count / cells_per_row);
  return std::max(row_multiple, target_cell_count / cells_per_row / row_multiple * row_multiple);
}

// The hardware prefetcher cannot predict writes that jump from column to column.
void prefetch_for_write(const double* cells, size_t count) {
  constexpr size_t cells_per_cache_line = 8;
  constexpr size_t max_cell_count = 128;
  for (size_t i = 0; i < std::min(count, max_cell_count); i += cells_per_cache_line)
    __builtin_prefetch(cells + i, 1);
}

struct ChunkResult {
  std::vector<StringDictionary> dictionaries;      // one per text request, in order
  std::map<size_t, ParseFailures> parse_failures;  // keyed by request index
};

struct TileColumn {
  TextBlock& block;
  TextSpan* cells;
  size_t stride;
  size_t first_row;
  size_t row_count;

  std::string_view operator[](size_t i) const { return block[cells[i * stride]]; }
};

class ChunkReader {
 public:
  ChunkReader(const DataSource& source, std::span<const CellRequest> requests)
      : source_(source), requests_(requests), missing_matcher_(source) {
    for (size_t k = 0; k < requests.size(); ++k) {
      if (!requests[k].number_format) text_request_indices_.push_back(k);
    }
  }

  const std::vector<size_t>& get_text_request_indices() const { return text_request_indices_; }

  ChunkResult read_chunk(FileChunk& chunk, ParseBuffers& buffers) const {
    TextBlock& block = buffers.block;
    block.load(source_.file, chunk.begin, chunk.end);
    const Hash hash = Hash::from_bytes(block[{TextBlock::begin, block.end()}]);
    if (std::exchange(chunk.hash, hash).value_or(hash) != hash) source_.file.throw_file_changed();

    const size_t cells_per_row = source_.layout.get_cells_per_row();
    const size_t stride = cells_per_row | 1U;  // a power of two would cause cache set conflicts
    const size_t rows_per_tile = std::min(compute_rows_per_tile(cells_per_row), chunk.row_count);
    buffers.cells.resize(
        std::max(buffers.cells.size(), rows_per_tile * stride + scan_padding_bytes + 1));
    TextSpan* cells = buffers.cells.data();
    RecordScanner records(block, source_.layout);
    const auto splitter = source_.layout.format->make_row_splitter(block, source_.layout);
    ChunkResult result{std::vector<StringDictionary>(text_request_indices_.size()), {}};
    for (size_t tile_begin = 0; tile_begin < chunk.row_count; tile_begin += rows_per_tile) {
      const size_t row_count = std::min(rows_per_tile, chunk.row_count - tile_begin);
      for (size_t i = 0; i < row_count; ++i) {
        const std::optional<Record> record = records.read_next();
        if (!record) source_.file.throw_file_changed();
        splitter->split(*record, cells + i * stride);
      }
      convert_tile({block, cells, stride, chunk.first_row + tile_begin, row_count}, result);
    }
    if (records.read_next()) source_.file.throw_file_changed();
    return result;
  }

 private:
  void convert_tile(const TileColumn& first_column, ChunkResult& result) const {
    StringDictionary* dictionary = result.dictionaries.data();
    for (size_t k = 0; k < requests_.size(); ++k) {
      const CellRequest& request = requests_[k];
      TileColumn column = first_column;
      column.cells += request.column;
      double* output = request.cells + column.first_row;
      if (k + 2 < requests_.size())
        prefetch_for_write(requests_[k + 2].cells + column.first_row, column.row_count);
      if (request.number_format) {
        const ParseFailures parse_failures =
            convert_numbers(column, *request.number_format, output);
        if (parse_failures.count == 0) continue;
        const auto [entry, is_new] = result.parse_failures.emplace(k, parse_failures);
        if (!is_new) entry->second.count += parse_failures.count;
      } else {
        for (size_t i = 0; i < column.row_count; ++i) output[i] = dictionary->add(column[i]);
        ++dictionary;
      }
    }
  }

  ParseFailures convert_numbers(const TileColumn& column, NumberFormat number_format,
                                double* output) const {
    // Skip leading spaces, which would force every cell onto the slow path.
    for (size_t i = 0; i < column.row_count && column[i].starts_with(' '); ++i) {
      skip_blanks(column.block, column.cells[i * column.stride]);
    }
    ParseFailures parse_failures;
    const bool all_parsed =
        parse_short_numbers(column.block.get_text(), column.cells, column.stride, column.row_count,
                            number_format.decimal_mark, output);
    for (size_t i = 0; !all_parsed && i < column.row_count; ++i) {
      if (!std::isnan(output[i])) continue;
      const std::string_view cell = trim_spaces(column[i]);
      if (const std::optional<double> number = parse_formatted_number(cell, number_format)) {
        output[i] = *number;
      } else if (!missing_matcher_.is_missing_in_numeric_column(cell) &&
                 parse_failures.count++ == 0) {
        parse_failures = {1, column.first_row + i, std::string(cell)};
      }
    }
    for (const double number : missing_matcher_.get_sentinel_numbers()) {
      std::replace(output, output + column.row_count, number, missing_value);
    }
    return parse_failures;
  }

  const DataSource& source_;
  std::span<const CellRequest> requests_;
  MissingValueMatcher missing_matcher_;
  std::vector<size_t> text_request_indices_;
};

// Each chunk assigned its own codes. Merging the dictionaries in chunk order gives the codes for
// the whole file.
StringDictionary merge_dictionaries(const DataSource& source,
                                    std::vector<ChunkResult>& chunk_results,
                                    size_t dictionary_index, double* cells) {
  if (chunk_results.size() == 1) return std::move(chunk_results[0].dictionaries[dictionary_index]);
  StringDictionary merged;
  std::vector<std::vector<double>> codes(chunk_results.size());
  for (size_t chunk_index = 0; chunk_index < chunk_results.size(); ++chunk_index) {
    const StringDictionary chunk_dictionary =
        std::move(chunk_results[chunk_index].dictionaries[dictionary_index]);
    for (size_t code = 0; code < chunk_dictionary.size(); ++code)
      codes[chunk_index].push_back(
          merged.add(chunk_dictionary[code], chunk_dictionary.get_count(code)));
  }
  parallel_for(chunk_results.size(), [&](size_t chunk_index) {
    remap_codes(
        {cells + source.chunks[chunk_index].first_row, source.chunks[chunk_index].row_count},
        codes[chunk_index]);
  });
  return merged;
}

}  // namespace

MissingValueMatcher::MissingValueMatcher(const DataSource& source)
    : format_token_(source.layout.format->missing_token),
      exempt_tokens_(source.options.not_missing) {
  for (const std::string& token : source.options.missing) {
    user_tokens_.push_back(normalize_text(trim_spaces(token)));
    if (const auto number = parse_formatted_number(user_tokens_.back(), {}))
      sentinel_numbers_.push_back(*number);
    if (const auto number = parse_formatted_number(user_tokens_.back(), {','}))
      sentinel_numbers_.push_back(*number);
  }
}

bool MissingValueMatcher::is_missing_in_text_column(std::string_view cell) const {
  if (cell == omitted_value_marker) return true;
  const bool is_default_token =
      format_token_.empty() ? is_missing_token(cell) : cell == format_token_;
  if (is_default_token && !std::ranges::contains(exempt_tokens_, cell)) return true;
  return std::ranges::any_of(user_tokens_, [&](const std::string& token) {
    return token == cell ||
           (!sentinel_numbers_.empty() && canonicalize_label(token) == canonicalize_label(cell));
  });
}

bool MissingValueMatcher::is_missing_in_numeric_column(std::string_view cell) const {
  return is_missing_in_text_column(cell) ||
         (format_token_.empty() ? is_numeric_missing_token(cell) : cell == format_token_);
}

std::vector<CellResult> read_cells(DataSource& source, std::span<const CellRequest> requests) {
  const ChunkReader reader(source, requests);
  std::vector<ChunkResult> chunk_results(source.chunks.size());
  parallel_for_with_buffers(chunk_results.size(), [&](size_t chunk_index, ParseBuffers& buffers) {
    chunk_results[chunk_index] = reader.read_chunk(source.chunks[chunk_index], buffers);
  });

  std::vector<CellResult> results(requests.size());
  for (const ChunkResult& chunk_result : chunk_results) {
    for (const auto& [k, parse_failures] : chunk_result.parse_failures) {
      const size_t previous_count = results[k].parse_failures.count;
      if (previous_count == 0) results[k].parse_failures = parse_failures;
      results[k].parse_failures.count = previous_count + parse_failures.count;
    }
  }
  for_each_column(source, reader.get_text_request_indices().size(), [&](size_t dictionary_index) {
    const size_t k = reader.get_text_request_indices()[dictionary_index];
    results[k].dictionary =
        merge_dictionaries(source, chunk_results, dictionary_index, requests[k].cells);
  });
  return results;
}

void remap_codes(std::span<double> cells, const std::vector<double>& mapping) {
  bool is_identity = true;
  for (size_t code = 0; code < mapping.size(); ++code) {
    is_identity = is_identity && mapping[code] == static_cast<double>(code);
  }
  if (is_identity) return;
  for (double& cell : cells) {
    if (!std::isnan(cell)) cell = mapping[static_cast<uint32_t>(cell)];
  }
}

void for_each_column(const DataSource& source, size_t column_count,
                     const std::function<void(size_t)>& body) {
  if (source.chunks.size() > 1) {
    parallel_for(column_count, body);
    return;
  }
  for (size_t j = 0; j < column_count; ++j) body(j);
}

}  // namespace melon::core
