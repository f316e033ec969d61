// Infers the type of a column that was read as text: numeric, categorical, or an invalid mixture.
#pragma once

#include "input/core/number_format_detection.hpp"
#include "input/inference/column_reader.hpp"

namespace melon::core {

// State shared by all columns of one file.
struct TypeInferenceContext {
  const DataSource& source;
  MissingValueMatcher missing_matcher;
  bool has_decimal_commas = false;
  bool has_decimal_points = false;

  const FileColumn& get_column(const ColumnRequest& request) const {
    return source.layout.get_column(request.column);
  }
  NumberFormatHints get_number_format_hints(const ColumnRequest& request) const;
  // Returns request.type_hint, narrowed by the type that the file declares.
  ColumnTypeHint resolve_type_hint(const ColumnRequest& request) const;
};

// On entry, request.cells holds codes into `dictionary`. They are replaced by numbers or category
// codes. Throws an InputError.
ParsedColumn infer_column_type(const TypeInferenceContext& context, const ColumnRequest& request,
                               const StringDictionary& dictionary);

// Throws the InputError for a non-numeric `token` at `row` of a numeric column.
[[noreturn]] void throw_non_numeric_error(const TypeInferenceContext& context,
                                          const ColumnRequest& request, size_t row,
                                          std::string_view token);

}  // namespace melon::core
