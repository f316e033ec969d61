// The deduplicated training rows, and the numerical parameters derived from them.
#pragma once

#include "svm/dual.hpp"
#include "svm/kernel.hpp"

namespace melon::svm {

// The distinct rows with positive weight, each with the total weight of its duplicates. For
// classification they are sorted by class.
struct TrainingExamples {
  explicit TrainingExamples(const Training& training);

  std::vector<Index> rows;  // row indices in the table
  std::vector<double> targets, weights;
  std::vector<Index> first_duplicates;  // for each table row, the first row equal to it
};

// Returns the value of `gamma: scale`, in the units of `frame`.
double compute_default_gamma(Context context, const Training& training,
                             const common::CoordinateFrame& frame, KernelType type);

// Returns the maximum squared distance of `rows` from the origin of `frame`.
double compute_squared_radius(Table table, Indices rows, const common::CoordinateFrame& frame);

}  // namespace melon::svm
