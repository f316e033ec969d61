#include "dataset/batch_reader.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "dataset/spec_parser.hpp"
#include "dataset/stored_read_options.hpp"
#include "input/formats/libsvm.hpp"
#include "input/formats/libsvm_indices.hpp"
#include "input/inference/column_matching.hpp"
#include "input/inference/column_reader.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

FileOptions apply_overrides(FileOptions options, const YamlNode& overrides) {
  parse_file_options(overrides, options);
  return options;
}

// The state of one model feature while the new file is read.
struct FeatureState {
  size_t column = 0;
  bool is_date = false;
  NumberFormat number_format;
  CategoryEncoder categories;
  size_t unknown_cell_count = 0;
  std::string first_unknown_category;
};

// Returns the entry in read_options.features for each column of `schema`.
std::vector<StoredReadOptions::Feature> find_feature_entries(
    const Schema& schema, const StoredReadOptions& read_options) {
  std::map<std::string_view, StoredReadOptions::Feature> entries_by_name;
  for (const StoredReadOptions::Feature& entry : read_options.features) {
    entries_by_name.emplace(read_options.columns.names[entry.column], entry);
  }
  std::vector<StoredReadOptions::Feature> entries;
  for (const Column& column : schema.get_columns()) {
    const auto found = entries_by_name.find(column.name);
    if (found == entries_by_name.end()) throw_corrupt_read_options();
    entries.push_back(found->second);
  }
  return entries;
}

void remap_to_training_codes(const ParsedColumn& values, FeatureState& feature) {
  std::vector<double> codes;
  for (const std::string& category : values.categories) {
    const std::optional<uint32_t> code = feature.categories.find(category);
    codes.push_back(code ? *code : missing_value);
  }
  for (double& cell : values.cells) {
    if (std::isnan(cell)) continue;
    const auto file_code = static_cast<uint32_t>(cell);
    cell = codes[file_code];
    if (std::isnan(cell) && feature.unknown_cell_count++ == 0) {
      feature.first_unknown_category = values.categories[file_code];
    }
  }
}

std::vector<std::string> decode_strings(const ParsedColumn& values) {
  std::vector<std::string> texts;
  texts.reserve(values.cells.size());
  for (const double code : values.cells) {
    texts.push_back(values.categories[static_cast<uint32_t>(code)]);
  }
  return texts;
}

}  // namespace

struct BatchReader::State {
  State(const fs::path& path, const std::string& serialized_options, SchemaPtr feature_schema,
        const YamlNode& overrides)
      : read_options(parse_read_options(serialized_options)),
        schema(std::move(feature_schema)),
        source(path, apply_overrides(read_options.options, overrides), &read_options.columns) {}

  void find_columns(const std::optional<std::vector<std::string>>& kept_names);
  size_t get_last_index() const {
    return read_options.first_index + read_options.columns.names.size() - 2;
  }
  void align_indices();
  RowBatch read_batch();

  StoredReadOptions read_options;
  SchemaPtr schema;
  DataSource source;
  std::vector<FeatureState> features;
  std::vector<size_t> kept_columns;
  std::vector<std::string> kept_column_names;
  size_t read_row_count = 0;
};

void BatchReader::State::find_columns(const std::optional<std::vector<std::string>>& kept_names) {
  FileLayout& layout = source.layout;
  if (layout.format->has_indexed_columns && read_options.columns.names.size() > 1) {
    set_libsvm_columns(layout, read_options.first_index, get_last_index());
  }
  const std::vector<StoredReadOptions::Feature> entries =
      find_feature_entries(*schema, read_options);
  std::vector<size_t> required_columns;
  required_columns.reserve(entries.size());
  for (const StoredReadOptions::Feature& entry : entries) required_columns.push_back(entry.column);
  const ColumnMapping mapping(source.file, layout, read_options.columns, read_options.target,
                              required_columns);
  const std::vector<size_t> column_indices = mapping.require_columns(required_columns);
  for (size_t k = 0; k < entries.size(); ++k) {
    features.push_back({column_indices[k], entries[k].is_date, entries[k].number_format,
                        CategoryEncoder(schema->get_columns()[k].categories), 0, ""});
  }
  if (kept_names) {
    const ColumnLookup lookup(layout);
    for (const std::string& name : *kept_names)
      kept_columns.push_back(lookup.find_column(LocatedString{name, {"--keep"}}));
  } else {
    for (const size_t id_column : read_options.id_columns) {
      if (const std::optional<size_t> column_index = mapping.find_column(id_column))
        kept_columns.push_back(*column_index);
    }
  }
  for (const size_t j : kept_columns) kept_column_names.push_back(layout.columns[j].name);
}

// Predictions are printed as rows are read, so the first batch must determine the index base.
void BatchReader::State::align_indices() {
  validate_index_base(
      {read_options.first_index, get_last_index(), read_options.index_0_row_fraction}, source,
      read_row_count + source.row_count);
  if (source.options.renumber != true) return;
  if (read_row_count == 0) source.layout.first_index = source.row_statistics.get_index_base();
  if (source.layout.first_index == source.row_statistics.get_index_base()) return;
  throw InputError(source.file.get_location(source.row_statistics.first_index_0_offset),
                   "index-base-mismatch"_code,
                   "this is the first row with index 0, but the preceding rows were read as "
                   "1-based; put a row with index 0, such as `0 0:0`, at the start of the file");
}

RowBatch BatchReader::State::read_batch() {
  if (source.layout.format->has_indexed_columns) align_indices();
  validate_memory_available(source.file, source.row_count, features.size());
  RowBatch batch{read_row_count + 1, DataTable(schema, source.row_count), {}};
  std::vector<ColumnRequest> requests;
  for (size_t k = 0; k < features.size(); ++k) {
    const bool is_text = schema->get_columns()[k].categorical || features[k].is_date;
    requests.push_back({features[k].column, batch.features.get_column(k).data(),
                        is_text ? ColumnTypeHint::categories : ColumnTypeHint::numbers,
                        features[k].number_format});
  }
  std::vector<double> kept_codes(kept_columns.size() * source.row_count);
  for (size_t k = 0; k < kept_columns.size(); ++k) {
    requests.push_back(
        {kept_columns[k], &kept_codes[k * source.row_count], ColumnTypeHint::verbatim});
  }
  std::vector<ParsedColumn> parsed_columns = read_columns(source, requests);
  for_each_column(source, features.size(), [&](size_t k) {
    if (schema->get_columns()[k].categorical) {
      remap_to_training_codes(parsed_columns[k], features[k]);
    } else if (features[k].is_date) {
      convert_dates(source, parsed_columns[k]);
    } else if (parsed_columns[k].number_format != NumberFormat()) {
      features[k].number_format = parsed_columns[k].number_format;
    }
  });
  for (size_t k = features.size(); k < parsed_columns.size(); ++k)
    batch.kept_columns.push_back(decode_strings(parsed_columns[k]));
  read_row_count += source.row_count;
  return batch;
}

BatchReader::BatchReader(const fs::path& path, const std::string& read_options, SchemaPtr features,
                         const YamlNode& overrides,
                         const std::optional<std::vector<std::string>>& kept_names)
    : state_(std::make_unique<State>(path, read_options, std::move(features), overrides)) {
  state_->find_columns(kept_names);
}

BatchReader::~BatchReader() = default;

const std::vector<std::string>& BatchReader::get_kept_names() const {
  return state_->kept_column_names;
}

std::optional<RowBatch> BatchReader::read_next() {
  constexpr size_t max_batch_bytes = size_t{8} << 20U;
  constexpr size_t max_batch_cell_count = size_t{4} << 20U;
  DataSource& source = state_->source;
  const size_t bytes =
      std::min(max_batch_bytes, source.layout.estimate_text_bytes(max_batch_cell_count));
  source.discard_chunks();
  while (source.row_count == 0) {
    if (!source.scan_chunks(bytes)) return {};
  }
  return state_->read_batch();
}

std::vector<std::string> BatchReader::get_notices() const {
  const DataSource& source = state_->source;
  std::vector<std::string> notices = source.layout.notices;
  for (size_t k = 0; k < state_->features.size(); ++k) {
    const FeatureState& feature = state_->features[k];
    if (feature.unknown_cell_count == 0) continue;
    notices.push_back(
        format_text("column {} has categories that were not seen in training, such as {}; they are "
                    "treated as missing values in {} of {} rows",
                    quote_text(state_->schema->get_columns()[k].name),
                    quote_text(feature.first_unknown_category), feature.unknown_cell_count,
                    state_->read_row_count));
  }
  if (source.row_statistics.last_index + 1 >=
          source.layout.first_index + source.layout.columns.size() &&
      source.layout.format->has_indexed_columns) {
    notices.push_back(format_text("feature indices above the training range, up to {}, are ignored",
                                  source.row_statistics.last_index));
  }
  if (source.row_statistics.get_index_base() < source.layout.first_index) {
    notices.emplace_back("feature index 0 was not seen in training and is ignored");
  }
  return notices;
}

}  // namespace melon::core
