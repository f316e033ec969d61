// Fitted decision functions, one per pair of classes, with shared support vectors.
#pragma once

#include <functional>

#include "svm/dual.hpp"
#include "svm/kernel.hpp"
#include "svm/probability.hpp"

namespace melon::svm {

// f(x) = sum_t coefficients[t] K(support vector vector_indices[t], x) + intercept.
struct DecisionFunction {
  std::vector<Index> vector_indices;  // ascending
  std::vector<double> coefficients;
  double intercept = 0;
  Sigmoid sigmoid;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(vector_indices, coefficients, intercept, sigmoid);
  }
};

struct DecisionFunctionSet {
  common::CoordinateFrame frame;
  Kernel kernel;
  // The support vectors; only one of the two arrays is used. For the linear kernel, the weight
  // vector w of each function.
  common::PointArray<float> float_vectors;
  common::PointArray<double> double_vectors;
  std::vector<DecisionFunction> functions;

  // Receives the decision values of rows [first, last). The value of function m for row i is
  // decisions[m * panel_width + i - first].
  using DecisionCallback = std::function<void(size_t first, size_t last, const double* decisions)>;

  // Calls `callback` for each block of rows of `table`, possibly from several threads.
  void compute_decision_values(Context context, Table table,
                               const DecisionCallback& callback) const;

  // Stores the elements of `points` that the functions refer to, and renumbers their
  // vector_indices.
  template <class T>
  void store_support_vectors(Context context, const common::PointArray<T>& points);

  void check_loaded(size_t column_count) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(frame, kernel, float_vectors, double_vectors, functions);
  }
};

}  // namespace melon::svm
