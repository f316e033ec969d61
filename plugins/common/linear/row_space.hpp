// Reduces a problem with more columns than rows to one with at most as many columns as rows.
//
// Weight components outside the span of the centered rows change no training score and only
// increase ‖w‖². A solver can therefore use the coordinates of the rows in an orthonormal basis of
// that span, which are the Cholesky factor of X Xᵀ. Norms and angles are preserved, and so is the
// penalty.
#pragma once

#include "common/linear/examples.hpp"
#include "common/linear/linear_model.hpp"

namespace melon::common {

using LinearSolver = std::function<LinearModel(const Examples&)>;

inline bool is_wide(const Examples& examples) {
  return examples.x.column_count > examples.x.row_count;
}

// Calls `solve` on `examples`, reduced first if they are wide, and returns a model of the original
// columns. If `column_scales` is not empty, it multiplies the columns of a wide table before the
// reduction.
LinearModel solve_in_row_space(Context context, const Examples& examples, const LinearSolver& solve,
                               std::span<const double> column_scales = {});

}  // namespace melon::common
