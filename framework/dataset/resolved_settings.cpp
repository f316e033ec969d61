#include "dataset/resolved_settings.hpp"

#include "input/formats/delimited.hpp"
#include "input/formats/libsvm_indices.hpp"

namespace melon::core {

StoredReadOptions make_stored_read_options(const DataSource& source, const InferredSchema& schema) {
  StoredReadOptions read_options;
  read_options.options.encoding = source.options.encoding;
  read_options.options.missing = source.options.missing;
  read_options.options.not_missing = source.options.not_missing;
  if (!is_detectable_separator(source.layout.separator)) {
    read_options.options.separator = source.layout.separator;
  }
  read_options.columns = make_training_schema(source.layout);
  read_options.target = schema.plan.target;
  read_options.first_index = source.layout.first_index;
  read_options.index_0_row_fraction = compute_index_0_row_fraction(source);
  for (const size_t j : schema.plan.features) {
    read_options.features.push_back({j, schema.is_date[j], schema.columns[j].number_format});
  }
  for (size_t j = 0; j < schema.plan.columns.size(); ++j) {
    if (schema.plan.columns[j].is_identifier) read_options.id_columns.push_back(j);
  }
  return read_options;
}

DatasetSpec resolve_dataset_spec(DatasetSpec spec, const DataSource& source,
                                 const InferredSchema& schema, bool is_only_file) {
  const FileLayout& layout = source.layout;
  spec.target = {layout.columns[schema.plan.target].name};
  spec.task_type = schema.task_type;
  for (size_t j = 0; j < layout.columns.size(); ++j) {
    if (!schema.plan.columns[j].exclusion_reason.empty())
      spec.drop.push_back({layout.columns[j].name});
  }
  if (!is_only_file) return spec;
  spec.file.format = layout.format->name;
  if (layout.format->supports_option("separator")) spec.file.separator = layout.separator;
  if (layout.format->supports_option("header")) {
    spec.file.header = layout.has_header;
    if (layout.skipped_line_count > 0) spec.file.skip_rows = layout.skipped_line_count;
  }
  return spec;
}

}  // namespace melon::core
