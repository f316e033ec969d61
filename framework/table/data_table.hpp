// The host's table type. Plugins, and most of the host, access it through the SDK view
// melon::Table.
#pragma once

#include <cstdint>
#include <melon/table.hpp>
#include <memory>
#include <span>
#include <vector>

#include "system/memory.hpp"

namespace melon::core {

// A row index. A dataset has fewer than 2^32 rows.
using RowIndex = uint32_t;

// The column descriptions of a table. Tables with the same columns share one Schema.
class Schema {
 public:
  explicit Schema(std::vector<Column> columns);
  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;

  const std::vector<Column>& get_columns() const { return columns_; }
  bool has_categorical_columns() const;
  const melon_column* const* get_abi_columns() const { return abi_column_pointers_.data(); }

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<const char*>> category_names_;
  std::vector<melon_column> abi_columns_;
  std::vector<const melon_column*> abi_column_pointers_;
};

using SchemaPtr = std::shared_ptr<const Schema>;

SchemaPtr make_schema(std::vector<Column> columns);

// Owns a column-major matrix and the cache that plugins use for data derived from it.
class DataTable {
 public:
  DataTable();
  // Leaves the cells uninitialized. Throws an Error that states the size if they do not fit in
  // memory.
  DataTable(SchemaPtr schema, size_t row_count);
  // Takes ownership of `cells`, which is column-major.
  DataTable(SchemaPtr schema, size_t row_count, Buffer cells);
  DataTable(DataTable&& other) noexcept;
  DataTable& operator=(DataTable&& other) noexcept;
  ~DataTable();

  const SchemaPtr& get_schema() const { return schema_; }
  size_t get_row_count() const { return row_count_; }
  size_t get_column_count() const { return schema_->get_columns().size(); }
  size_t get_byte_count() const { return cells_.size(); }
  // The view stays valid when the table is moved.
  Table get_view() const;

  // Write only before the table is shared. Call clear_cache after writing if a plugin has already
  // used the table.
  double* get_cells() { return cells_.get_data<double>(); }
  std::span<double> get_column(size_t j) { return {get_cells() + j * row_count_, row_count_}; }
  void clear_cache();
  // Tells plugins that several fits will use this table.
  void mark_reused();

 private:
  struct AbiState;
  SchemaPtr schema_;
  size_t row_count_ = 0;
  Buffer cells_;
  std::unique_ptr<AbiState> abi_;
};

// Copies the given `rows` of `table`, in that order, into a new table with `schema`.
DataTable select_rows(Table table, std::span<const RowIndex> rows, SchemaPtr schema);

// Returns a schema with the columns of `table`.
SchemaPtr copy_schema(Table table);
// `schema` must have as many columns as `table`.
DataTable copy_table(Table table, SchemaPtr schema);

template <class Range>
auto gather_rows(const Range& values, std::span<const RowIndex> rows) {
  std::vector<std::remove_cvref_t<decltype(values[0])>> selected_values;
  if (values.empty()) return selected_values;
  selected_values.reserve(rows.size());
  for (const RowIndex row : rows) selected_values.push_back(values[row]);
  return selected_values;
}

}  // namespace melon::core
