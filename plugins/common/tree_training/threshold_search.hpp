// The inner loops of the split search. A threshold is a code in one column: it separates the rows
// with a higher code from the others.
#pragma once

#include <hwy/contrib/sort/vqsort.h>

#include <array>

#include "common/tree_training/binning.hpp"
#include "common/tree_training/node_targets.hpp"

namespace melon::common {

// The codes of a node's rows by node-local index, followed by simd_padding elements.
struct NodeCodes {
  int64_t* values = nullptr;
  int64_t min_code = 0;
  int64_t max_code = 0;

  size_t get_code_span() const { return max_code - min_code; }
};

// A row in a sorted list: its code in the high 32 bits and its index in the low 32 bits.
using SortedEntry = uint64_t;
inline SortedEntry make_sorted_entry(uint64_t code, uint64_t index) { return code << 32U | index; }
inline int64_t get_entry_code(SortedEntry entry) { return static_cast<int64_t>(entry >> 32U); }
inline uint32_t get_entry_index(SortedEntry entry) { return static_cast<uint32_t>(entry); }

// The thresholds to evaluate: first <= threshold < end.
struct ThresholdRange {
  int64_t first = 0;
  int64_t end = 0;
};

struct ScoredThreshold {
  double gain = -1;  // negative until a threshold is found
  int64_t code = 0;
  double fraction_above = 0;  // of the node's weight
};

// One class's weight as a fraction of the node's weight.
struct ClassFractions {
  double above;  // in the rows above the threshold
  double total;
};

struct ThresholdScratch {
  ScratchBuffer<SortedEntry> entries;
  ScratchBuffer<ClassFractions> class_fractions;  // by label
  std::optional<hwy::Sorter> sorter;

  void sort_descending(SortedEntry* keys, size_t count) {
    if (!sorter) sorter.emplace();
    (*sorter)(keys, count, hwy::SortDescending());
  }
};

// Copies the codes of the node's rows to `buffer`. Returns false if they are all equal.
inline bool copy_codes(const BinnedColumn& column, const NodeRows& node, int64_t* buffer) {
  const auto gather_codes = [buffer, rows = node.rows, size = node.size](const auto* codes) {
    const uint64_t first_code = codes[rows[0]];
    uint64_t differences = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < size; ++i) {
      const uint64_t code = codes[rows[i]];
      buffer[i] = static_cast<int64_t>(code);
      differences |= code ^ first_code;
      HWY_FENCE;  // prevents auto-vectorization, which is slower here
    }
    return differences != 0;
  };
  return column.byte_codes != nullptr ? gather_codes(column.byte_codes)
                                      : gather_codes(column.wide_codes);
}

NodeCodes compute_code_range(int64_t* codes, size_t size);

// Copies `codes` to `output`, which may alias it, with `code` changed to `replacement`. Returns the
// number of replacements.
size_t replace_code(const int64_t* codes, size_t size, int64_t code, int64_t replacement,
                    int64_t* output);

// Each search function replaces `best` if it finds a threshold with a higher gain, and returns
// whether it did. Ties go to the lowest threshold.

bool search_codes(const NodeTargets& targets, const NodeCodes& codes, ThresholdRange range,
                  ThresholdScratch& scratch, ScoredThreshold& best);

// `list` is in descending order and indexes `split_terms`. Omitted rows are below every threshold.
bool search_sorted_list(const NodeTargets& targets, const SplitTerms* split_terms,
                        std::span<const SortedEntry> list, ThresholdRange range,
                        ThresholdScratch& scratch, ScoredThreshold& best);

// Evaluates every binary partition of a few categories. Here the threshold is a bitmask of the
// categories on the upper side. Overwrites `categories`.
inline constexpr size_t max_subset_category_count = 6;
bool search_category_subsets(const NodeTargets& targets, int64_t* categories,
                             ScoredThreshold& best);

// Most nodes are very small, and their cost is the latency of short dependent steps. The codes of
// several columns are therefore gathered first, and all their thresholds are evaluated together.
struct ColumnBatch {
  static constexpr size_t max_row_count = 32;
  static constexpr size_t max_column_count = 16;

  size_t column_count = 0;
  alignas(64) std::array<std::array<int64_t, max_row_count + simd_padding>, max_column_count> codes;
};

// Returns the index of the batch column that improved `best` (the first on a tie), or nullopt.
std::optional<size_t> search_column_batch(const NodeTargets& targets, ColumnBatch& batch,
                                          ScoredThreshold& best);

// Replaces each category with a code that increases with Σ term / Σ fraction over the category's
// rows. That ratio must be in [-2, 2], and `size` at most ColumnBatch::max_row_count.
void encode_by_mean(const SplitTerms* split_terms, size_t size, int64_t* categories);

// The rows adjacent to a threshold, and the number of rows above it.
struct ThresholdNeighbors {
  size_t above_count = 0;
  size_t nearest_below_index = 0;  // node-local index of a row with the highest code <= threshold
  size_t nearest_above_index = 0;
};
ThresholdNeighbors find_threshold_neighbors(const int64_t* codes, size_t size, int64_t threshold);

}  // namespace melon::common
