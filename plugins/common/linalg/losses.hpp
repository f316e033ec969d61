// Loss functions. `scores` has one row per example. Each function returns the weighted sum of the
// row losses, and overwrites each score with the unweighted derivative of its row's loss.
#pragma once

#include "common/linalg/matrix.hpp"

namespace melon::common {

using LossFunction = double (*)(MatrixView scores, std::span<const double> targets,
                                std::span<const double> weights);

// (score − target)².
double compute_squared_loss(MatrixView scores, std::span<const double> targets,
                            std::span<const double> weights);

// max(0, 1 − target × score), for targets −1 and +1.
double compute_hinge_loss(MatrixView scores, std::span<const double> targets,
                          std::span<const double> weights);

// −ln P(target), with derivative P(k) − [k = target]. `scores` has one column per class or, for two
// classes, a single column with the log odds of class 1.
double compute_log_loss(MatrixView scores, std::span<const double> targets,
                        std::span<const double> weights);

// Converts each row's scores to probabilities in place: exp(s_k) / Σ exp(s). `scores` is
// column-major, with one column of `row_count` elements per class. A score of −∞ gives 0.
void apply_softmax(std::span<double> scores, size_t row_count);

}  // namespace melon::common
