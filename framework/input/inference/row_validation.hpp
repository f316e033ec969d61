// Rejects rows that are not data: spreadsheet summary rows, and headers repeated by concatenating
// files.
#pragma once

#include <span>

#include "input/inference/column_reader.hpp"

namespace melon::core {

// Throws an InputError if a row of an all-text table repeats the header.
void validate_no_repeated_header(const DataSource& source, std::span<const ParsedColumn> columns);
// Throws an InputError if the last row holds totals or means of the other rows.
void validate_no_summary_row(const DataSource& source, const DatasetSpec& spec,
                             std::span<const ParsedColumn> columns);

}  // namespace melon::core
