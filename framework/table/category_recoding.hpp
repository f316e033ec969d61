// Restricts a table's categories to those of its training rows.
#pragma once

#include <set>
#include <string>

#include "table/data_table.hpp"

namespace melon::core {

// Returns the schema of `features` with only the categories that occur in `rows`.
SchemaPtr restrict_schema_to_rows(const DataTable& features, std::span<const RowIndex> rows);

// Copies `rows` of `features` and recodes their categories to match `schema`. A category not in
// `schema` becomes a missing value, and the column's name is added to `unseen_category_columns`.
DataTable select_and_recode_rows(const DataTable& features, std::span<const RowIndex> rows,
                                 const SchemaPtr& schema,
                                 std::set<std::string>* unseen_category_columns = nullptr);

}  // namespace melon::core
