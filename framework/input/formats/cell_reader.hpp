// The second pass over a file: converts its cells to doubles, writing directly into the table.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "input/core/cell_parsing.hpp"
#include "input/core/string_dictionary.hpp"
#include "input/formats/data_source.hpp"

namespace melon::core {

inline constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();
inline constexpr auto is_missing = [](double cell) { return std::isnan(cell); };

// Recognizes a file's missing-value tokens: the format's defaults and those in `missing`.
class MissingValueMatcher {
 public:
  explicit MissingValueMatcher(const DataSource& source);

  bool is_missing_in_text_column(std::string_view cell) const;
  bool is_missing_in_numeric_column(std::string_view cell) const;
  // Returns the entries of `missing` that are numbers, such as -999.
  const std::vector<double>& get_sentinel_numbers() const { return sentinel_numbers_; }

 private:
  std::string_view format_token_;  // FileFormat::missing_token
  std::vector<std::string> user_tokens_;
  std::vector<std::string> exempt_tokens_;  // from `not_missing`
  std::vector<double> sentinel_numbers_;
};

struct CellRequest {
  size_t column;
  double* cells;  // output, one element per source row
  // The cells are parsed as numbers in this format. If it is empty, they are dictionary-encoded.
  std::optional<NumberFormat> number_format;
};

// Cells of a numeric column that are neither numbers nor missing values. They are stored as NaN.
struct ParseFailures {
  size_t count = 0;
  size_t first_row = 0;
  std::string first_text = {};
};

struct CellResult {
  StringDictionary dictionary;  // raw text, not trimmed
  ParseFailures parse_failures;
};

// Also computes each chunk's hash. Throws an InputError for a malformed row.
std::vector<CellResult> read_cells(DataSource& source, std::span<const CellRequest> requests);

// Replaces each non-missing code in `cells` with mapping[code].
void remap_codes(std::span<double> cells, const std::vector<double>& mapping);

// Like parallel_for, but runs on the calling thread if the file has only one chunk.
void for_each_column(const DataSource& source, size_t column_count,
                     const std::function<void(size_t)>& body);

}  // namespace melon::core
