#include "dataset/file_loading.hpp"

#include <algorithm>
#include <utility>

#include "input/formats/libsvm_indices.hpp"
#include "input/inference/class_labels.hpp"
#include "input/inference/column_matching.hpp"
#include "input/inference/row_validation.hpp"
#include "table/data_table.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

void open_files(const DatasetSpec& spec, LoadedFiles& loaded_files) {
  std::deque<InputFile>& files = loaded_files.files;
  const FileLayout& layout =
      files.emplace_back(InputFile::Purpose::training, spec.path, spec.file, nullptr).source.layout;
  if (spec.validation || spec.test) {
    const TrainingFileSchema training_schema = make_training_schema(layout);
    if (spec.validation)
      files.emplace_back(InputFile::Purpose::validation, *spec.validation, spec.file,
                         &training_schema);
    if (spec.test)
      files.emplace_back(InputFile::Purpose::test, *spec.test, spec.file, &training_schema);
  }
  const size_t column_count = layout.columns.size();
  const size_t stored_column_count =
      spec.features.empty() ? column_count - std::min(column_count - 1, spec.drop.size())
                            : spec.features.size() + 1;
  std::vector<DataSource*> libsvm_sources;
  for (InputFile& input_file : files) {
    input_file.source.scan_file(stored_column_count);
    input_file.first_row =
        std::exchange(loaded_files.row_count, loaded_files.row_count + input_file.source.row_count);
    if (input_file.source.row_statistics.has_weights)
      input_file.row_weights.resize(input_file.source.row_count);
    if (input_file.source.layout.format->has_indexed_columns)
      libsvm_sources.push_back(&input_file.source);
  }
  if (loaded_files.row_count > std::numeric_limits<RowIndex>::max()) {
    throw InputError({spec.path.string()}, "limit-exceeded"_code,
                     format_text("the dataset has {} rows, but the maximum is {}",
                                 loaded_files.row_count, std::numeric_limits<RowIndex>::max()));
  }
  if (!libsvm_sources.empty()) unify_libsvm_columns(libsvm_sources);
}

void allocate_column_buffers(const TablePlan& plan, LoadedFiles& loaded_files) {
  const size_t column_count = plan.features.size();
  validate_memory_available(loaded_files.get_training_source().file, loaded_files.row_count,
                            column_count);
  loaded_files.features = Buffer(loaded_files.row_count * column_count * sizeof(double));
  loaded_files.column_buffers.resize(loaded_files.get_training_source().layout.get_cells_per_row());
  for (size_t k = 0; k < column_count; ++k) {
    loaded_files.column_buffers[plan.features[k]] =
        loaded_files.features.get_data<double>() + k * loaded_files.row_count;
  }
  const auto allocate_buffer = [&](std::optional<size_t> column, std::vector<double>& buffer) {
    if (!column) return;
    resize_with_huge_pages(buffer, loaded_files.row_count);
    loaded_files.column_buffers[*column] = buffer.data();
  };
  allocate_buffer(plan.target, loaded_files.targets);
  allocate_buffer(plan.weight, loaded_files.weights);
  allocate_buffer(plan.order, loaded_files.order);
  allocate_buffer(plan.group, loaded_files.groups);
  if (loaded_files.get_training_source().row_statistics.has_weights)
    loaded_files.column_buffers.back() = loaded_files.files[0].row_weights.data();
}

void validate_no_missing_values(const DataSource& source, const ParsedColumn& values,
                                std::string_view usage) {
  if (std::ranges::none_of(values.cells, is_missing)) return;
  throw InputError(get_cell_location(source, values, missing_value), "missing-value"_code,
                   format_text("column {} has a missing value, but every row needs a value {}",
                               quote_text(source.layout.get_column(values.column).name), usage));
}

void validate_weights(const DataSource& source, const ParsedColumn& weights) {
  constexpr double max_weight = 1e100;  // so that products and sums stay finite
  validate_no_missing_values(source, weights, "as its weight");
  for (const double weight : weights.cells) {
    if (weight >= 0 && weight <= max_weight) continue;
    throw InputError(get_cell_location(source, weights, weight), "invalid-weight"_code,
                     format_text("a row weight must be from 0 to {}, got {}", max_weight, weight));
  }
}

void resolve_order_column(size_t column, LoadedFiles& loaded_files) {
  const TablePlan& plan = loaded_files.schema.plan;
  ParsedColumn order = loaded_files.schema.columns[column];
  if (column == plan.group || plan.columns[column].is_categorical) {
    const ColumnRequest request{column, loaded_files.order.data(), ColumnTypeHint::infer_strict};
    order = read_columns(loaded_files.get_training_source(), {&request, 1}).front();
  }
  if (order.is_categorical) convert_dates(loaded_files.get_training_source(), order);
  validate_no_missing_values(loaded_files.get_training_source(), order, "to order the rows");
}

// Returns the type hint for column j of a validation or test file, from its type in the training
// file.
ColumnTypeHint choose_type_hint(const InferredSchema& schema, size_t j) {
  const ParsedColumn& training_column = schema.columns[j];
  if (j == schema.plan.target && !training_column.label_values.empty())
    return ColumnTypeHint::labels;
  const bool is_date = j != schema.plan.target && schema.is_date[j];
  return training_column.is_categorical || is_date ? ColumnTypeHint::categories
                                                   : ColumnTypeHint::numbers;
}

// Recodes `values` to the codes of `known_categories`, appending any new categories to it.
void merge_categories(std::vector<std::string>& known_categories, const ParsedColumn& values) {
  CategoryEncoder merged(known_categories);
  std::vector<double> codes;
  codes.reserve(values.categories.size());
  for (const std::string& category : values.categories) codes.push_back(merged.add(category));
  remap_codes(values.cells, codes);
  known_categories = merged.release_names();
}

// Labels that are absent from the training file are usually known labels written differently.
void validate_labels(const DataSource& other, const ParsedColumn& labels, InferredSchema& schema) {
  const std::vector<std::string>& classes = schema.columns[schema.plan.target].categories;
  if (!schema.plan.columns[schema.plan.target].is_categorical)
    reject_near_duplicate_labels(other, labels, classes);
  const CategoryEncoder known_classes(classes);
  std::vector<std::string> unknown_labels;
  for (const std::string& label : labels.categories) {
    if (!known_classes.find(label)) unknown_labels.push_back(label);
  }
  if (unknown_labels.empty()) return;
  if (unknown_labels.size() > 1 && unknown_labels.size() == labels.categories.size()) {
    throw InputError(
        get_cell_location(other, labels, 0), "unknown-class"_code,
        format_text("no label of this file occurs in the training file: this file has {} and the "
                    "training file has {}; use the same labels in both files",
                    quote_text(unknown_labels[0]), quote_text(classes[0])));
  }
  schema.notices.push_back(format_text(
      "{} has labels that are not in the training file, such as {}",
      replace_control_characters(other.file.get_name()), quote_text(unknown_labels[0])));
}

void load_additional_file(const DatasetSpec& spec, InputFile& input_file,
                          LoadedFiles& loaded_files) {
  DataSource& other = input_file.source;
  InferredSchema& schema = loaded_files.schema;
  const TablePlan& plan = schema.plan;
  std::vector<size_t> columns = plan.features;
  columns.push_back(plan.target);
  if (plan.weight) columns.push_back(*plan.weight);
  const TrainingFileSchema training_schema =
      make_training_schema(loaded_files.get_training_source().layout);
  const std::vector<size_t> column_indices =
      ColumnMapping(other.file, other.layout, training_schema, plan.target, plan.features)
          .require_columns(columns);
  std::vector<ColumnRequest> requests;
  for (size_t k = 0; k < columns.size(); ++k) {
    const size_t j = columns[k];
    requests.push_back({column_indices[k], loaded_files.column_buffers[j] + input_file.first_row,
                        choose_type_hint(schema, j), schema.columns[j].number_format});
  }
  if (other.row_statistics.has_weights) {
    requests.push_back(
        {other.layout.columns.size(), input_file.row_weights.data(), ColumnTypeHint::numbers});
  }
  std::vector<ParsedColumn> parsed_columns = read_columns(other, requests);
  validate_no_repeated_header(other, parsed_columns);
  validate_no_summary_row(other, spec, parsed_columns);
  if (other.row_statistics.has_weights) validate_weights(other, parsed_columns.back());
  for (size_t k = 0; k < columns.size(); ++k) {
    ParsedColumn& training_column = schema.columns[columns[k]];
    if (columns[k] == plan.target) validate_labels(other, parsed_columns[k], schema);
    if (columns[k] == plan.weight) validate_weights(other, parsed_columns[k]);
    if (training_column.is_categorical) {
      merge_categories(training_column.categories, parsed_columns[k]);
    } else if (parsed_columns[k].is_categorical) {
      convert_dates(other, parsed_columns[k]);
    }
  }
  for (const std::string& notice : other.layout.notices) {
    schema.notices.push_back(
        format_text("in {}, {}", replace_control_characters(other.file.get_name()), notice));
  }
}

void apply_row_weights(LoadedFiles& loaded_files) {
  std::vector<double>& weights = loaded_files.weights;
  for (const InputFile& input_file : loaded_files.files) {
    if (!input_file.row_weights.empty()) weights.resize(loaded_files.row_count, 1);
    for (size_t i = 0; i < input_file.row_weights.size(); ++i) {
      weights[input_file.first_row + i] *= input_file.row_weights[i];
    }
  }
  if (std::ranges::all_of(weights, [](double weight) { return weight == 1; })) weights.clear();
}

}  // namespace

LoadedFiles load_files(const DatasetSpec& spec, const ProtocolColumns& protocol,
                       bool prefer_classification) {
  LoadedFiles loaded_files;
  open_files(spec, loaded_files);
  DataSource& source = loaded_files.get_training_source();
  TablePlan plan = plan_columns(source.layout, spec, protocol);
  allocate_column_buffers(plan, loaded_files);
  loaded_files.schema = infer_schema(source, spec, std::move(plan), loaded_files.column_buffers,
                                     prefer_classification);

  const InferredSchema& schema = loaded_files.schema;
  if (!schema.errors.empty()) throw InputError(schema.errors);
  if (source.row_statistics.has_weights) validate_weights(source, schema.columns.back());
  if (const auto j = schema.plan.weight) validate_weights(source, schema.columns[*j]);
  if (const auto j = schema.plan.group)
    validate_no_missing_values(source, schema.columns[*j], "to assign it to a fold");
  if (const auto j = schema.plan.order) resolve_order_column(*j, loaded_files);
  for (size_t file_index = 1; file_index < loaded_files.files.size(); ++file_index)
    load_additional_file(spec, loaded_files.files[file_index], loaded_files);
  apply_row_weights(loaded_files);
  return loaded_files;
}

}  // namespace melon::core
