// Reads a file's columns and infers from their cells whether each is numeric or categorical.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "input/formats/cell_reader.hpp"

namespace melon::core {

enum class ColumnTypeHint {
  infer_strict,   // numeric or categorical; a mixture is an error
  infer_lenient,  // for an unused column: a mixture is categorical
  numbers,
  labels,  // like infer_strict, but numbers also become categories and keep their text
  categories,
  verbatim,  // one category per distinct string; no value is missing
};

struct ColumnRequest {
  size_t column;
  double* cells;  // output, one element per source row
  ColumnTypeHint type_hint;
  NumberFormat training_format = {};  // this column's format in the training file
};

struct ParsedColumn {
  size_t column = 0;
  std::span<double> cells = {};  // numbers or category codes
  bool is_categorical = false;
  NumberFormat number_format = {};
  std::vector<std::string> categories = {};
  std::vector<double> label_values = {};  // set only if all labels are numbers
  bool has_ambiguous_na = false;          // NA was read as missing among codes such as EU and AS
};

// Throws an InputError with the location of the invalid cell.
std::vector<ParsedColumn> read_columns(DataSource& source, std::span<const ColumnRequest> requests);

bool is_date_column(const DataSource& source, const ParsedColumn& values);
// Converts the categories to days since 1970-01-01. Throws an InputError unless all are ISO dates.
void convert_dates(const DataSource& source, ParsedColumn& values);

// Returns the first row whose cell equals `value`, a number or a category code.
size_t find_first_row(const ParsedColumn& values, double value);
SourceLocation get_cell_location(const DataSource& source, const ParsedColumn& values,
                                 double value);

}  // namespace melon::core
