#pragma once

#include "svm/dual.hpp"

namespace melon::svm {

// Minimizes over all variables jointly; all must be free on entry. A variable that reaches a bound
// stays fixed there. `kernel` has the same layout as for run_smo. dual.residual is not updated.
template <class T>
void run_newton(DualProblem& dual, const common::PointArray<T>& kernel);

}  // namespace melon::svm
