// Train/test splits. They depend only on the seed, the protocol and the rows' labels and groups.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "dataset/dataset.hpp"
#include "protocols/protocol.hpp"
#include "protocols/row_assignment.hpp"

namespace melon::core {

// Row indices into the dataset, in ascending order.
struct Split {
  std::vector<RowIndex> training;
  std::vector<double> draw_counts;  // bootstrap count per training row; empty: all 1
  std::vector<RowIndex> test;
};

// Both numbers are 1-based.
struct SplitId {
  size_t repeat = 1;
  size_t fold = 1;
};

struct SplitCounts {
  size_t fold_count = 1;  // per repeat
  size_t repeat_count = 1;
};

// The const methods are thread-safe.
class Splitter {
 public:
  // Splits `rows` of `dataset`, which must outlive the splitter. Throws Error if there are too few
  // rows.
  Splitter(const Dataset& dataset, std::vector<RowIndex> rows, Protocol protocol, uint64_t seed);

  size_t get_split_count() const { return counts_.fold_count * counts_.repeat_count; }
  size_t get_fold_count() const { return counts_.fold_count; }
  size_t get_repeat_count() const { return counts_.repeat_count; }
  SplitId get_split_id(size_t index) const {
    return {index / counts_.fold_count + 1, index % counts_.fold_count + 1};
  }
  Split make_split(size_t index) const;
  // Returns, for example, "stratified 10-fold cross-validation, repeated 5 times".
  std::string describe_protocol() const;

  // The inputs of a SplitMethod.
  const Dataset& get_dataset() const { return *dataset_; }
  const std::vector<RowIndex>& get_rows() const { return rows_; }
  const Protocol& get_protocol() const { return protocol_; }
  uint64_t get_seed() const { return seed_; }
  // Parallel to get_rows().
  std::shared_ptr<const Assignment> get_assignment(size_t repeat_index) const;

 private:
  const Dataset* dataset_;
  std::vector<RowIndex> rows_;
  Protocol protocol_;
  uint64_t seed_;
  SplitCounts counts_;
  // Caches the latest repeat's assignment, because its folds are requested consecutively.
  mutable std::mutex mutex_;
  mutable size_t cached_repeat_index_ = 0;
  mutable std::shared_ptr<const Assignment> cached_assignment_;
};

// Keeps a stratified `fraction` of the training rows. Subsets are nested: for one `seed`, a larger
// fraction includes the rows of a smaller one.
Split subsample_training_rows(const Dataset& dataset, Split split, double fraction, uint64_t seed);

}  // namespace melon::core
