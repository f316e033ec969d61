#include "dataset/dataset.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "dataset/file_loading.hpp"
#include "dataset/positive_class.hpp"
#include "dataset/resolved_settings.hpp"
#include "input/inference/class_labels.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

bool is_nominal(const LoadedFiles& loaded_files, size_t j) {
  return loaded_files.get_training_source().layout.columns[j].declared_type ==
         FileColumn::DeclaredType::nominal;
}

bool should_keep_row(const LoadedFiles& loaded_files, size_t row) {
  return !is_missing(loaded_files.targets[row]) &&
         (loaded_files.weights.empty() || loaded_files.weights[row] > 0);
}

void report_dropped_rows(const LoadedFiles& loaded_files, const InputFile& input_file,
                         size_t kept_row_count, Dataset& dataset) {
  const DataSource& source = input_file.source;
  if (kept_row_count == source.row_count) return;
  if (kept_row_count == 0)
    throw InputError({source.file.get_name()}, "empty-data"_code,
                     "no rows remain: every row has a missing target or a weight of 0");
  const auto targets =
      std::span(loaded_files.targets).subspan(input_file.first_row, source.row_count);
  const size_t unlabeled_count = std::ranges::count_if(targets, is_missing);
  const auto add_notice = [&](size_t count, const char* cause) {
    if (count == 0) return;
    dataset.notices.push_back(
        format_text("dropped {} of the {} rows of {} because {}", count, source.row_count,
                    replace_control_characters(source.file.get_name()), cause));
  };
  add_notice(unlabeled_count, "the target is missing");
  add_notice(source.row_count - kept_row_count - unlabeled_count, "the weight is 0");
}

void assign_row_numbers(const LoadedFiles& loaded_files, Dataset& dataset) {
  resize_with_huge_pages(dataset.row_numbers, loaded_files.row_count);
  size_t kept_row_count = 0;
  for (const InputFile& input_file : loaded_files.files) {
    const size_t first_row = kept_row_count;
    for (size_t i = 0; i < input_file.source.row_count; ++i) {
      if (should_keep_row(loaded_files, input_file.first_row + i))
        dataset.row_numbers[kept_row_count++] = i + 1;
    }
    report_dropped_rows(loaded_files, input_file, kept_row_count - first_row, dataset);
    const std::array row_lists{&dataset.training_rows, &dataset.validation_rows,
                               &dataset.test_rows};
    std::vector<RowIndex>& row_list = *row_lists.at(std::to_underlying(input_file.purpose));
    resize_with_huge_pages(row_list, kept_row_count - first_row);
    std::ranges::iota(row_list, first_row);
  }
  dataset.row_numbers.resize(kept_row_count);
}

// Removes the dropped rows and excluded columns in place. Cells move only toward the front.
void compact_table(LoadedFiles& loaded_files, size_t row_count) {
  std::vector<RowIndex> kept_rows;
  for (RowIndex row = 0; row_count < loaded_files.row_count && row < loaded_files.row_count;
       ++row) {
    if (should_keep_row(loaded_files, row)) kept_rows.push_back(row);
  }
  const auto move_kept_rows = [&](const double* input, double* output) {
    for (size_t i = 0; i < kept_rows.size(); ++i) output[i] = input[kept_rows[i]];
    if (kept_rows.empty() && output != input)
      std::memcpy(output, input, row_count * sizeof(double));
  };
  const std::vector<size_t>& features = loaded_files.schema.plan.features;
  for (size_t k = 0; k < features.size(); ++k) {
    move_kept_rows(loaded_files.column_buffers[features[k]],
                   loaded_files.features.get_data<double>() + k * row_count);
  }
  loaded_files.features.shrink(features.size() * row_count * sizeof(double));
  for (auto* values :
       {&loaded_files.targets, &loaded_files.weights, &loaded_files.groups, &loaded_files.order}) {
    if (values->empty()) continue;
    move_kept_rows(values->data(), values->data());
    values->resize(row_count);
  }
}

DataTable extract_features(LoadedFiles& loaded_files, size_t row_count) {
  const std::vector<size_t>& features = loaded_files.schema.plan.features;
  std::vector<Column> columns(features.size());
  for_each_column(loaded_files.get_training_source(), features.size(), [&](size_t k) {
    const size_t j = features[k];
    ParsedColumn& values = loaded_files.schema.columns[j];
    if (values.is_categorical && !is_nominal(loaded_files, j)) {
      sort_categories(values.categories,
                      {loaded_files.features.get_data<double>() + k * row_count, row_count}, false);
    }
    columns[k] = {loaded_files.get_training_source().layout.columns[j].name, values.is_categorical,
                  std::move(values.categories)};
  });
  return {make_schema(std::move(columns)), row_count, std::move(loaded_files.features)};
}

// Only the first `grouped_row_count` rows, those of the training file, have a group.
std::vector<uint32_t> extract_groups(LoadedFiles& loaded_files, size_t column,
                                     size_t grouped_row_count) {
  const std::span<double> codes(loaded_files.groups.data(), grouped_row_count);
  sort_categories(loaded_files.schema.columns[column].categories, codes, false);
  std::vector<uint32_t> groups;
  resize_with_huge_pages(groups, loaded_files.groups.size());
  std::ranges::copy(codes, groups.begin());
  return groups;
}

void split_validation_rows(const DatasetSpec& spec, size_t file_row_count, Dataset& dataset) {
  const std::vector<size_t>& validation_numbers = spec.validation_rows;
  if (validation_numbers.back() > file_row_count) {
    throw InputError(spec.validation_location, "invalid-value"_code,
                     format_text("validation row {} is out of range: the file has {} rows",
                                 validation_numbers.back(), file_row_count));
  }
  for (const RowIndex row : std::exchange(dataset.training_rows, {})) {
    const bool is_validation_row =
        std::ranges::binary_search(validation_numbers, dataset.row_numbers[row]);
    (is_validation_row ? dataset.validation_rows : dataset.training_rows).push_back(row);
  }
  if (dataset.training_rows.empty() || dataset.validation_rows.empty()) {
    throw InputError(spec.validation_location, "empty-data"_code,
                     format_text("`validation.rows` leaves the {} set empty",
                                 dataset.training_rows.empty() ? "training" : "validation"));
  }
}

// Hashes the resolved settings and not the spec's keys, so a key that states a default does not
// change the hash.
Hash compute_dataset_hash(const DatasetSpec& spec, const LoadedFiles& loaded_files,
                          const Dataset& dataset) {
  const TablePlan& plan = loaded_files.schema.plan;
  StoredReadOptions read_options =
      make_stored_read_options(loaded_files.get_training_source(), loaded_files.schema);
  // ID columns are not features, so the reason for ignoring them must not affect the hash.
  read_options.id_columns.clear();
  Hash hash = Hash::from_bytes(serialize_read_options(read_options))
                  .combine(dataset.task_type)
                  .combine(dataset.positive_class)
                  .combine(dataset.test_rows.size());
  for (const std::optional<size_t>& column : {plan.weight, plan.group, plan.order}) {
    hash = hash.combine(column.value_or(max_column_count));
  }
  std::string column_kinds;
  for (size_t j = 0; j < plan.columns.size(); ++j) {
    const ParsedColumn& values = loaded_files.schema.columns[j];
    if (plan.columns[j].role != ColumnRole::ignored)
      column_kinds += values.is_categorical ? 'c' : values.number_format.decimal_mark;
  }
  hash = hash.combine(column_kinds);
  for (const size_t row : spec.validation_rows) hash = hash.combine(row);
  for (size_t file_index = 0; file_index < dataset.files.size(); ++file_index) {
    const FileLayout& layout = loaded_files.files[file_index].source.layout;
    hash = hash.combine(dataset.files[file_index].hash)
               .combine(layout.data_offset)
               .combine(layout.separator)
               .combine(layout.first_index);
  }
  return hash;
}

}  // namespace

Dataset load_dataset(const DatasetSpec& spec, const ProtocolColumns& columns,
                     bool prefer_classification) {
  LoadedFiles loaded_files = load_files(spec, columns, prefer_classification);
  const InferredSchema& schema = loaded_files.schema;
  const size_t target = schema.plan.target;
  Dataset dataset;
  dataset.task_type = schema.task_type;
  dataset.target_name = loaded_files.get_training_source().layout.columns[target].name;
  dataset.notices = schema.notices;

  assign_row_numbers(loaded_files, dataset);
  compact_table(loaded_files, dataset.row_numbers.size());
  dataset.features = extract_features(loaded_files, dataset.row_numbers.size());
  dataset.targets = std::move(loaded_files.targets);
  dataset.weights = std::move(loaded_files.weights);
  dataset.order = std::move(loaded_files.order);
  if (const auto j = schema.plan.group)
    dataset.groups = extract_groups(loaded_files, *j, dataset.training_rows.size());
  if (!spec.validation_rows.empty())
    split_validation_rows(spec, loaded_files.get_training_source().row_count, dataset);
  if (dataset.task_type == MELON_CLASSIFICATION) {
    dataset.classes = schema.columns[target].categories;
    sort_categories(dataset.classes, dataset.targets, is_nominal(loaded_files, target));
  }
  resolve_positive_class(spec.positive, dataset);

  for (const InputFile& input_file : loaded_files.files) {
    dataset.files.push_back({fs::absolute(input_file.source.file.get_name()).lexically_normal(),
                             input_file.source.compute_hash()});
  }
  dataset.stored_read_options =
      serialize_read_options(make_stored_read_options(loaded_files.get_training_source(), schema));
  dataset.resolved_spec = resolve_dataset_spec(spec, loaded_files.get_training_source(), schema,
                                               loaded_files.files.size() == 1);
  if (dataset.classes.size() == 2)
    dataset.resolved_spec.positive = {dataset.classes[dataset.positive_class]};
  dataset.hash = compute_dataset_hash(spec, loaded_files, dataset);
  return dataset;
}

std::string format_resolved_yaml(const DatasetSpec& spec, const Dataset& dataset,
                                 const fs::path& directory) {
  std::string yaml = "{name: " + format_yaml_scalar(spec.name);
  for (const auto& [key, value] :
       format_spec_entries(dataset.resolved_spec, fs::absolute(directory / "."))) {
    yaml += format_text(", {}: {}", key, value);
  }
  return yaml + "}";
}

}  // namespace melon::core
