// Reads the structs that a plugin passes to the host's services. A plugin may have been compiled
// with fewer or more fields than the host.
#pragma once

#include <melon/status.hpp>
#include <melon/table.hpp>
#include <melon/versioned_struct.hpp>
#include <string>
#include <vector>

namespace melon::core {

// Returns a copy with all of the host's fields. Throws an Error that names `field_name` if
// `source` ends before the field `required_field`, or if that field is null.
template <class Struct, class Field>
Struct read_plugin_struct(const Struct* source, Field Struct::* required_field,
                          const char* field_name) {
  const Struct copy = source != nullptr ? detail::copy_versioned_struct(*source) : Struct{};
  if (copy.*required_field == nullptr) {
    throw Error(std::string(field_name) + " is NULL or lies beyond the struct's `size`; set both");
  }
  return copy;
}

// A plugin's melon_table, completed to the host's version so that another plugin can read it.
class PluginTable {
 public:
  explicit PluginTable(const melon_table* source);
  PluginTable(const PluginTable&) = delete;
  PluginTable& operator=(const PluginTable&) = delete;

  melon_table& get_abi() { return table_; }
  Table get_view() const { return Table(table_); }

 private:
  melon_table table_;
  // Empty unless a column of the source is shorter than the host's melon_column.
  std::vector<melon_column> columns_;
  std::vector<const melon_column*> column_pointers_;
};

// A plugin's melon_rows, completed in the same way.
class PluginRows {
 public:
  explicit PluginRows(const melon_rows* source)
      : rows_(read_plugin_struct(source, &melon_rows::targets, "melon_rows.targets")),
        table_(rows_.table) {
    rows_.table = &table_.get_abi();
  }

  const melon_rows& get_abi() const { return rows_; }
  PluginTable& get_table() { return table_; }

 private:
  melon_rows rows_;
  PluginTable table_;
};

}  // namespace melon::core
