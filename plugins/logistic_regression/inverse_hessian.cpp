#include "inverse_hessian.hpp"

namespace melon::logistic_regression {

void center_across_classes(Matrix& coefficients) {
  const size_t class_count = coefficients.get_column_count();
  if (class_count == 1) return;
  std::vector<double> sum(coefficients.get_row_count());
  for (size_t k = 0; k < class_count; ++k) add_scaled(1, coefficients.get_column(k), sum);
  for (size_t k = 0; k < class_count; ++k) {
    add_scaled(-1 / static_cast<double>(class_count), sum, coefficients.get_column(k));
  }
}

Matrix compute_displaced(Matrix origin, double step_length, const Matrix& direction) {
  add_scaled(step_length, direction.get_elements(), origin.get_elements());
  return origin;
}

void InverseHessian::update_base_hessian(const Likelihood& likelihood, Iterate& point) {
  if (point.hessian_kind == HessianKind::none) {
    if (hessian_kind_ == HessianKind::none)
      solvers_.assign(point.gradient.get_column_count(), likelihood.make_heuristic_solver(point));
    return;
  }
  solvers_.clear();  // reduces peak memory use
  solvers_ = likelihood.factorize_hessian(point);
  hessian_kind_ = std::exchange(point.hessian_kind, HessianKind::none);
  point.hessian_data = {};
}

void InverseHessian::record_step(const Iterate& previous, const Iterate& current) {
  // With very many coefficients, a long history would cost more to apply than the gradient costs to
  // compute.
  const size_t max_history_size =
      std::clamp<size_t>((1 << 18) / current.gradient.get_elements().size(), 6, 30);
  CorrectionPair step{compute_displaced(current.coefficients, -1, previous.coefficients),
                      compute_displaced(current.gradient, -1, previous.gradient)};
  step.curvature = dot(step.coefficient_change.get_elements(), step.gradient_change.get_elements());
  if (!std::isnormal(step.curvature) || step.curvature < 0) return;
  if (history_.size() == max_history_size) history_.pop_front();
  history_.push_back(std::move(step));
}

// The two-loop recursion.
Matrix InverseHessian::multiply(Matrix vector) const {
  std::vector<double> alphas(history_.size());
  for (size_t s = history_.size(); s-- > 0;) {
    alphas[s] = dot(history_[s].coefficient_change.get_elements(), vector.get_elements()) /
                history_[s].curvature;
    add_scaled(-alphas[s], history_[s].gradient_change.get_elements(), vector.get_elements());
  }
  vector = solve_base_hessian(std::move(vector));
  if (hessian_kind_ != HessianKind::full && !history_.empty()) {
    // A Hessian that is not full is scaled to match the curvature of the latest step.
    const CorrectionPair& last = history_.back();
    const double scale =
        last.curvature / dot(last.gradient_change.get_elements(),
                             solve_base_hessian(last.gradient_change).get_elements());
    scale_in_place(scale, vector.get_elements());
  }
  for (size_t s = 0; s < history_.size(); ++s) {
    const double beta = dot(history_[s].gradient_change.get_elements(), vector.get_elements()) /
                        history_[s].curvature;
    add_scaled(alphas[s] - beta, history_[s].coefficient_change.get_elements(),
               vector.get_elements());
  }
  return vector;
}

Matrix InverseHessian::solve_base_hessian(Matrix vector) const {
  constexpr size_t elements_per_task = 1 << 18;
  const size_t classes_per_task =
      elements_per_task / (vector.get_row_count() * vector.get_row_count()) + 1;
  context_.parallel_blocks(solvers_.size(), classes_per_task, [&](size_t begin, size_t end) {
    for (size_t k = begin; k < end; ++k)
      solvers_[k](hessian_kind_ == HessianKind::full ? vector.get_elements()
                                                     : vector.get_column(k));
  });
  center_across_classes(vector);
  return vector;
}

}  // namespace melon::logistic_regression
