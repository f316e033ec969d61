#include "estimator/plugin_arguments.hpp"

#include <algorithm>
#include <span>

namespace melon::core {

PluginTable::PluginTable(const melon_table* source)
    : table_(read_plugin_struct(source, &melon_table::columns, "melon_table.columns")) {
  const std::span columns(table_.columns, table_.column_count);
  const auto is_complete = [](const melon_column* column) {
    return column->size >= sizeof(melon_column);
  };
  if (std::ranges::all_of(columns, is_complete)) return;
  columns_.reserve(columns.size());
  for (const melon_column* column : columns) {
    column_pointers_.push_back(&columns_.emplace_back(
        read_plugin_struct(column, &melon_column::name, "melon_column.name")));
  }
  table_.columns = column_pointers_.data();
}

}  // namespace melon::core
