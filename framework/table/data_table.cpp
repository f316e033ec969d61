#include "table/data_table.hpp"

#include <algorithm>

#include "system/parallel.hpp"
#include "table/table_cache.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

Buffer allocate_cells(size_t row_count, size_t column_count) {
  const double bytes =
      static_cast<double>(row_count) * static_cast<double>(column_count) * sizeof(double);
  check_memory(bytes, format_text("a table of {} rows and {} columns", row_count, column_count));
  return Buffer(row_count * column_count * sizeof(double));
}

}  // namespace

Schema::Schema(std::vector<Column> columns)
    : columns_(std::move(columns)), category_names_(columns_.size()) {
  for (size_t j = 0; j < columns_.size(); ++j)
    abi_columns_.push_back(columns_[j].abi(category_names_[j]));
  for (const melon_column& column : abi_columns_) abi_column_pointers_.push_back(&column);
}

bool Schema::has_categorical_columns() const {
  return std::ranges::any_of(columns_, &Column::categorical);
}

SchemaPtr make_schema(std::vector<Column> columns) {
  return std::make_shared<const Schema>(std::move(columns));
}

struct DataTable::AbiState {
  melon_cache cache;
  melon_table table{};
};

DataTable::DataTable() : DataTable(make_schema({}), 0) {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the last argument also reads `schema`.
DataTable::DataTable(SchemaPtr schema, size_t row_count)
    : DataTable(schema, row_count, allocate_cells(row_count, schema->get_columns().size())) {}

DataTable::DataTable(SchemaPtr schema, size_t row_count, Buffer cells)
    : schema_(std::move(schema)),
      row_count_(row_count),
      cells_(std::move(cells)),
      abi_(std::make_unique<AbiState>()) {
  abi_->table = {sizeof(melon_table),
                 0,
                 row_count_,
                 get_column_count(),
                 cells_.get_data<double>(),
                 schema_->get_abi_columns(),
                 &abi_->cache};
}

DataTable::DataTable(DataTable&& other) noexcept = default;
DataTable& DataTable::operator=(DataTable&& other) noexcept = default;
DataTable::~DataTable() = default;

Table DataTable::get_view() const { return Table(abi_->table); }

void DataTable::clear_cache() { abi_->cache.entries.clear(); }

void DataTable::mark_reused() { abi_->table.reused = 1; }

DataTable select_rows(Table table, std::span<const RowIndex> rows, SchemaPtr schema) {
  constexpr size_t cells_per_block = 1U << 16U;
  DataTable selected(std::move(schema), rows.size());
  const size_t columns_per_block =
      std::max<size_t>(1, cells_per_block / std::max<size_t>(1, rows.size()));
  parallel_for_blocks(table.columns(), columns_per_block, [&](size_t begin, size_t end) {
    for (size_t j = begin; j < end; ++j) {
      const double* source = table.column(j).data();
      double* destination = selected.get_column(j).data();
      for (size_t i = 0; i < rows.size(); ++i) destination[i] = source[rows[i]];
    }
  });
  return selected;
}

SchemaPtr copy_schema(Table table) {
  std::vector<Column> columns;
  columns.reserve(table.columns());
  for (size_t j = 0; j < table.columns(); ++j) columns.push_back(table.header(j));
  return make_schema(std::move(columns));
}

DataTable copy_table(Table table, SchemaPtr schema) {
  DataTable copy(std::move(schema), table.rows());
  std::copy_n(table.cells(), table.rows() * table.columns(), copy.get_cells());
  return copy;
}

}  // namespace melon::core
