#include "input/inference/column_matching.hpp"

#include <algorithm>
#include <cmath>

#include "input/core/cell_parsing.hpp"
#include "text/format.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

std::string format_missing_column_hint(const TrainingFileSchema& training, size_t j,
                                       const FileLayout& layout) {
  const TrainingFileSchema file_schema = make_training_schema(layout);
  if (!training.has_names || !file_schema.has_names) {
    return format_text(
        "; columns are matched by position unless both files have a header, and this file has {} "
        "columns while the training file has {}",
        file_schema.names.size(), training.names.size());
  }
  const auto has_non_ascii = [](const std::string& name) {
    return std::ranges::any_of(name, [](unsigned char c) { return c >= 0x80; });
  };
  std::string hint =
      replace_control_characters(format_spelling_hint(training.names[j], file_schema.names));
  if (!hint.empty() || !has_non_ascii(training.names[j])) return hint;
  const bool has_encoding_mismatch =
      std::ranges::any_of(file_schema.names, [&](const std::string& name) {
        return has_non_ascii(name) && !std::ranges::contains(training.names, name);
      });
  return has_encoding_mismatch ? "; if the file has this column, check its `encoding`: all files "
                                 "of a dataset must have the same encoding"
                               : "";
}

std::vector<std::optional<size_t>> match_columns_by_name(const FileLayout& layout,
                                                         const std::vector<std::string>& names) {
  const ColumnLookup lookup(layout);
  std::vector<std::optional<size_t>> column_indices;
  std::vector<bool> has_exact_match(layout.columns.size());
  for (const std::string& name : names) {
    const std::optional<size_t> column_index =
        column_indices.emplace_back(lookup.find_column(name));
    if (column_index && layout.columns[*column_index].name == name)
      has_exact_match[*column_index] = true;
  }
  // One column must not match both x and X, so an exact match takes precedence.
  for (size_t j = 0; j < names.size(); ++j) {
    const std::optional<size_t> column_index = column_indices[j];
    if (column_index && has_exact_match[*column_index] &&
        layout.columns[*column_index].name != names[j])
      column_indices[j].reset();
  }
  return column_indices;
}

}  // namespace

ColumnLookup::ColumnLookup(const FileLayout& layout) : layout_(layout) {
  for (size_t j = 0; j < layout.columns.size(); ++j) {
    index_by_name_.emplace(layout.columns[j].name, j);
    const auto [entry, is_new] =
        index_by_folded_name_.emplace(fold_case(layout.columns[j].name), j);
    if (!is_new) entry->second.reset();
  }
}

std::optional<size_t> ColumnLookup::find_column(std::string_view name) const {
  const std::string normalized_name = normalize_text(trim_spaces(name));
  if (const auto found = index_by_name_.find(normalized_name); found != index_by_name_.end())
    return found->second;
  const auto found = index_by_folded_name_.find(fold_case(normalized_name));
  return found != index_by_folded_name_.end() ? found->second : std::nullopt;
}

size_t ColumnLookup::find_column(const LocatedString& reference) const {
  if (const std::optional<size_t> j = find_column(reference.text)) return *j;
  const size_t column_count = layout_.columns.size();
  const std::optional<double> position = parse_number(reference.text);
  if (position && *position == std::floor(*position)) {
    if (*position >= 1 && *position <= static_cast<double>(column_count)) {
      return static_cast<size_t>(*position) - 1;
    }
    throw InputError(reference.location, "unknown-column"_code,
                     format_text("column position {} is out of range: expected 1 to {}",
                                 reference.text, column_count));
  }
  const TrainingFileSchema file_schema = make_training_schema(layout_);
  const std::string hint =
      file_schema.has_names
          ? replace_control_characters(format_suggestion(reference.text, file_schema.names))
          : "; the file was read as having no header, so specify a 1-based position or set "
            "`header: true`";
  throw InputError(reference.location, "unknown-column"_code,
                   "unknown column " + quote_text(reference.text) + hint);
}

ColumnMapping::ColumnMapping(const TextFile& file, const FileLayout& layout,
                             const TrainingFileSchema& training_schema, size_t target,
                             std::vector<size_t> features)
    : file_(file),
      layout_(layout),
      training_schema_(training_schema),
      column_indices_(training_schema.names.size()) {
  const size_t column_count = layout.columns.size();
  if (training_schema.has_names && layout.has_column_names()) {
    column_indices_ = match_columns_by_name(layout, training_schema.names);
  } else if (column_count == column_indices_.size() || column_count + 1 == column_indices_.size()) {
    for (size_t j = 0, next = 0; j < column_indices_.size(); ++j) {
      if (j != target || column_count == column_indices_.size()) column_indices_[j] = next++;
    }
  } else if (column_count == features.size()) {
    std::ranges::sort(features);
    for (size_t k = 0; k < column_count; ++k) column_indices_[features[k]] = k;
  } else {
    throw InputError(
        {file.get_name()}, "missing-column"_code,
        format_text("this file has {} columns, but the training file has {}; unless both files "
                    "have a header, they must have the same columns in the same order",
                    column_count, column_indices_.size()));
  }
}

std::vector<size_t> ColumnMapping::require_columns(const std::vector<size_t>& columns) const {
  constexpr size_t max_listed_count = 10;
  std::vector<size_t> column_indices;
  std::vector<std::string> missing_names;
  std::string hint;
  for (const size_t j : columns) {
    if (const std::optional<size_t> column_index = column_indices_[j]) {
      column_indices.push_back(*column_index);
    } else {
      if (missing_names.empty()) hint = format_missing_column_hint(training_schema_, j, layout_);
      missing_names.push_back(quote_text(training_schema_.names[j]));
    }
  }
  if (missing_names.empty()) return column_indices;
  throw InputError(
      {file_.get_name()}, "missing-column"_code,
      format_text("this file does not have the training file's column{} {}{}",
                  missing_names.size() > 1 ? "s" : "", format_list(missing_names, max_listed_count),
                  missing_names.size() == 1 || !hint.ends_with('?') ? hint : ""));
}

}  // namespace melon::core
