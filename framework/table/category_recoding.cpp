#include "table/category_recoding.hpp"

#include <cmath>
#include <utility>

namespace melon::core {

SchemaPtr restrict_schema_to_rows(const DataTable& features, std::span<const RowIndex> rows) {
  const std::vector<Column>& all_columns = features.get_schema()->get_columns();
  std::vector<Column> restricted_columns;
  for (size_t j = 0; j < all_columns.size(); ++j) {
    if (!all_columns[j].categorical) continue;
    std::vector<char> is_present(all_columns[j].categories.size());
    size_t absent_count = is_present.size();
    const std::span<const double> cells = features.get_view().column(j);
    for (size_t i = 0; i < rows.size() && absent_count > 0; ++i) {
      if (std::isnan(cells[rows[i]])) continue;
      absent_count -=
          std::exchange(is_present[static_cast<size_t>(cells[rows[i]])], 1) == 0 ? 1 : 0;
    }
    if (absent_count == 0) continue;
    if (restricted_columns.empty()) restricted_columns = all_columns;
    restricted_columns[j].categories.clear();
    for (size_t c = 0; c < is_present.size(); ++c) {
      if (is_present[c] != 0)
        restricted_columns[j].categories.push_back(all_columns[j].categories[c]);
    }
  }
  return restricted_columns.empty() ? features.get_schema()
                                    : make_schema(std::move(restricted_columns));
}

DataTable select_and_recode_rows(const DataTable& features, std::span<const RowIndex> rows,
                                 const SchemaPtr& schema,
                                 std::set<std::string>* unseen_category_columns) {
  DataTable table = select_rows(features.get_view(), rows, schema);
  if (schema == features.get_schema()) return table;
  for (size_t j = 0; j < table.get_column_count(); ++j) {
    const std::vector<std::string>& all_categories =
        features.get_schema()->get_columns()[j].categories;
    const Column& column = schema->get_columns()[j];
    if (column.categories.size() == all_categories.size()) continue;
    // The retained categories keep their original order.
    std::vector<double> new_codes(all_categories.size(), NAN);
    for (size_t c = 0, kept_count = 0;
         c < all_categories.size() && kept_count < column.categories.size(); ++c) {
      if (all_categories[c] == column.categories[kept_count])
        new_codes[c] = static_cast<double>(kept_count++);
    }
    bool has_unseen_category = false;
    for (double& cell : table.get_column(j)) {
      if (std::isnan(cell)) continue;
      cell = new_codes[static_cast<size_t>(cell)];
      has_unseen_category = has_unseen_category || std::isnan(cell);
    }
    if (has_unseen_category && unseen_category_columns != nullptr)
      unseen_category_columns->insert(column.name);
  }
  return table;
}

}  // namespace melon::core
