// Backtracking line search with the Armijo sufficient decrease condition.
#pragma once

#include "likelihood.hpp"

namespace melon::logistic_regression {

struct SearchDirection {
  Matrix ascent;             // H⁻¹ g; the full step subtracts it from the coefficients
  double squared_decrement;  // gᵀ H⁻¹ g, twice the decrease in the loss that the full step predicts
};

// Tries the full step first, then shorter ones. Returns the first point with a sufficient decrease
// in the loss, evaluated with `hessian_kind`, or nullopt if there is none.
std::optional<Iterate> run_line_search(const Likelihood& likelihood, const Iterate& start,
                                       const SearchDirection& direction, HessianKind hessian_kind);

}  // namespace melon::logistic_regression
