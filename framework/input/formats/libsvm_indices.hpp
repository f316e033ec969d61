// LIBSVM's own tools use 1-based feature indices and scikit-learn uses 0-based ones. A file does
// not declare its index base, and a sparse 0-based file may have no value at index 0.
#pragma once

#include <span>

#include "input/formats/data_source.hpp"

namespace melon::core {

// The feature indices that the training file uses.
struct TrainingIndexRange {
  size_t first_index = 1;
  size_t last_index = 0;
  double index_0_row_fraction = 0;  // fraction of rows that have index 0
};

double compute_index_0_row_fraction(const DataSource& source);

// Throws an InputError if the `row_count` rows scanned from `other` appear to use a different index
// base from `training`. Does nothing if `renumber` is set.
void validate_index_base(const TrainingIndexRange& training, const DataSource& other,
                         size_t row_count);

// Gives all LIBSVM files of a dataset the same columns: an index that only one file uses is a
// column of zeros in the others. Each file's index base is validated against sources[0]. Throws an
// InputError.
void unify_libsvm_columns(std::span<DataSource* const> sources);

}  // namespace melon::core
