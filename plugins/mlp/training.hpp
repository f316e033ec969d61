// Trains a network epoch by epoch until its loss stops decreasing.
#pragma once

#include "common/linear/solver_options.hpp"
#include "mlp/propagation.hpp"

namespace melon::mlp {

// Standardized training rows. `inputs` has one column per row, so that a shuffled batch reads whole
// cache lines.
template <class T>
struct TrainingData {
  BasicMatrix<T> inputs;
  std::vector<double> targets;
  std::vector<double> weights;  // normalized to mean 1

  size_t size() const { return targets.size(); }
};

struct OptimizerOptions {
  enum class Method { adam, sgd, gd };

  Method method = Method::adam;
  std::optional<double> learning_rate;
  std::optional<size_t> batch_size;
  double alpha = 0;
  size_t max_iter = 0;
  double tol = 0;
  size_t n_iter_no_change = 0;
};

// If `validation` is not empty, monitors its loss and restores the weights of the best epoch.
LinearSolverResult train_network(Context context, Network& network, LossFunction loss_function,
                                 const TrainingData<float>& data,
                                 const TrainingData<double>& validation,
                                 const OptimizerOptions& options);

}  // namespace melon::mlp
