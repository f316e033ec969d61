// Finds a file's columns from the user's references, or from the training file's columns.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "input/formats/file_layout.hpp"

namespace melon::core {

// Looks up columns by name, falling back to a case-insensitive match.
class ColumnLookup {
 public:
  explicit ColumnLookup(const FileLayout& layout);

  std::optional<size_t> find_column(std::string_view name) const;
  // `reference` is a name or a 1-based position. Throws an InputError.
  size_t find_column(const LocatedString& reference) const;

 private:
  const FileLayout& layout_;
  std::map<std::string_view, size_t> index_by_name_;
  // Nullopt if several names fold to the same key.
  std::map<std::string, std::optional<size_t>> index_by_folded_name_;
};

// Maps each training file column to its index in another file.
class ColumnMapping {
 public:
  // When columns are matched by position, the file may omit the target or have only the features.
  ColumnMapping(const TextFile& file, const FileLayout& layout,
                const TrainingFileSchema& training_schema, size_t target,
                std::vector<size_t> features);

  std::optional<size_t> find_column(size_t column) const { return column_indices_[column]; }
  // Returns the index of each of `columns`. Throws an InputError that lists those that are absent.
  std::vector<size_t> require_columns(const std::vector<size_t>& columns) const;

 private:
  const TextFile& file_;
  const FileLayout& layout_;
  const TrainingFileSchema& training_schema_;
  std::vector<std::optional<size_t>> column_indices_;
};

}  // namespace melon::core
