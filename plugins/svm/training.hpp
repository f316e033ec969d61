#pragma once

#include <optional>

#include "svm/decision_functions.hpp"

namespace melon::svm {

struct SvmOptions {
  double c = 1;
  KernelType kernel = KernelType::rbf;
  std::optional<double> gamma;  // empty means "scale"
  uint32_t degree = 3;
  double coef0 = 0;
  double epsilon = 0.1;
  bool probability = false;
  double tolerance = 1e-3;
  std::optional<size_t> max_iter;
  bool shrinking = true;
  double cache_mb = 200;
};

struct FittedSvm {
  // Regression has one decision function. Classification has one for each pair of `classes`, in the
  // order (0, 1), (0, 2), ..., (1, 2), ...; it is positive for the second class of the pair.
  DecisionFunctionSet model;
  std::vector<size_t> classes;  // the classes in the training rows
  std::vector<size_t> support_rows;
  double dual_objective = 0;  // in the book's maximization form, summed over the decision functions

  template <class Archive>
  void serialize(Archive& archive) {
    archive(model, classes, support_rows, dual_objective);
  }
};

FittedSvm train_svm(Context context, const Training& training, const SvmOptions& options);

}  // namespace melon::svm
