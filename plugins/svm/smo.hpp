#pragma once

#include "svm/dual.hpp"

namespace melon::svm {

// Optimizes dual.beta until the violation is below `tolerance` or `max_step_count` is reached, and
// returns the step count. kernel[i] is row i of the kernel matrix, padded to whole panels.
// dual.residual is not updated.
template <class T>
size_t run_smo(DualProblem& dual, const common::PointArray<T>& kernel, double tolerance,
               size_t max_step_count);

}  // namespace melon::svm
