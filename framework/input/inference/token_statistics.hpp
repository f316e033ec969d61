// Token counts that distinguish a categorical column from a numeric column with a few invalid
// cells.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace melon::core {

// Non-numeric tokens in fewer than 1 of this many cells are treated as invalid numbers, however
// many distinct tokens there are.
inline constexpr size_t cells_per_rare_token = 10;

class TokenStatistics {
 public:
  // Call once per distinct non-missing token. `cell_count` is its number of occurrences.
  void add_token(const std::string& token, size_t code, size_t cell_count);

  std::optional<size_t> get_first_non_numeric_code() const { return first_non_numeric_code_; }
  // True for a few repeated labels, which are classes even if each is a number with a unit.
  bool has_class_labels() const;
  // True for labels such as "<=30" and ">40", or a short scale such as 2, 3, 4, 5more.
  bool has_range_labels() const;
  bool is_mostly_numeric() const;

 private:
  struct TokenCounts {
    size_t cell_count = 0;
    size_t token_count = 0;
  };
  TokenCounts find_most_frequent_unit() const;

  TokenCounts numeric_counts_;
  TokenCounts non_numeric_counts_;  // includes numbers with units
  std::map<std::string, TokenCounts> counts_by_unit_;
  std::optional<size_t> first_non_numeric_code_;
  bool has_fractions_ = false;
  // Counts of distinct tokens.
  size_t inequality_count_ = 0;
  size_t open_ended_count_ = 0;
  size_t serial_number_count_ = 0;  // such as "PC 17599"
};

}  // namespace melon::core
