// With a large C or unscaled columns the objective is ill-conditioned, and SMO needs millions of
// steps. While no variable is at a bound the objective is quadratic, so one linear system gives its
// minimum.
#include "svm/newton.hpp"

#include <limits>
#include <numeric>

#include "common/linalg/vector_operations.hpp"

namespace melon::svm {
namespace {

double sum_values(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// The upper triangular factor R of A = R'R. Unlike the Cholesky factorization in common/linalg, it
// can remove a variable cheaply.
class UpdatableCholesky {
 public:
  // A is the kernel matrix plus a small diagonal term that compensates for rounding error.
  template <class T>
  explicit UpdatableCholesky(const common::PointArray<T>& kernel)
      : size_(kernel.size()), r_(size_, size_) {
    double trace = 0;
    for (size_t i = 0; i < size_; ++i) trace += kernel[i][i];
    for (size_t i = 0; i < size_; ++i) {
      std::copy_n(kernel[i], size_, r_[i]);
      r_[i][i] += 64 * std::numeric_limits<T>::epsilon() * (r_[i][i] + trace / size_);
      for (size_t k = 0; k < i; ++k)
        common::add_scaled(-r_[k][i], get_row_suffix(k, i), get_row_suffix(i, i));
      // This gives NaN if the kernel is not positive definite, and then no step is taken.
      common::center_and_scale(get_row_suffix(i, i), 0, 1 / std::sqrt(r_[i][i]),
                               get_row_suffix(i, i));
    }
  }

  // Solves A x = b, and overwrites b with x.
  void solve(std::span<double> b) {
    for (size_t i = 0; i < size_; ++i) {
      b[i] /= r_[i][i];
      if (b[i] != 0) common::add_scaled(-b[i], get_row_suffix(i, i + 1), b.subspan(i + 1));
    }
    for (size_t i = size_; i-- > 0;) {
      b[i] = (b[i] - common::dot(get_row_suffix(i, i + 1), b.subspan(i + 1))) / r_[i][i];
    }
  }

  // Sets row and column k to those of the identity, using Givens rotations of row k into the later
  // rows.
  void remove_variable(size_t k) {
    double* removed_row = r_[k];
    for (size_t i = 0; i < k; ++i) r_[i][k] = 0;
    removed_row[k] = 1;
    for (size_t i = k + 1; i < size_; ++i) {
      if (removed_row[i] == 0) continue;
      double* row = r_[i];
      const double length = std::sqrt(row[i] * row[i] + removed_row[i] * removed_row[i]);
      const double cosine = row[i] / length;
      const double sine = removed_row[i] / length;
      for (size_t j = i; j < size_; ++j) {
        const double rotated = cosine * row[j] + sine * removed_row[j];
        removed_row[j] = cosine * removed_row[j] - sine * row[j];
        row[j] = rotated;
      }
      removed_row[i] = 0;
    }
  }

 private:
  std::span<double> get_row_suffix(size_t row, size_t first) {
    return {r_[row] + first, size_ - first};
  }

  size_t size_;
  common::PointArray<double> r_;
};

// Returns the d that satisfies A d = up_slopes - b and sum d = 0. `free_mask` is 1 for free
// variables and 0 for the others.
std::vector<double> compute_newton_direction(UpdatableCholesky& factor,
                                             std::vector<double> up_slopes,
                                             const std::vector<double>& free_mask) {
  const auto subtract_mean = [&](std::span<double> values) {
    common::add_scaled(-sum_values(values) / sum_values(free_mask), free_mask, values);
  };
  std::vector<double> intercept_direction = free_mask;
  subtract_mean(up_slopes);
  factor.solve(up_slopes);
  factor.solve(intercept_direction);
  common::add_scaled(-sum_values(up_slopes) / sum_values(intercept_direction), intercept_direction,
                     up_slopes);
  subtract_mean(up_slopes);  // repeated to remove rounding error
  return up_slopes;
}

template <class T>
bool is_objective_improved(const DualProblem& dual, std::span<const double> beta,
                           const common::PointArray<T>& kernel) {
  double gain = 0;
  for (size_t i = 0; i < beta.size(); ++i) {
    double curvature_term = 0;
    for (size_t j = 0; j < beta.size(); ++j)
      curvature_term += kernel[i][j] * (beta[j] - dual.beta[j]);
    gain += (beta[i] - dual.beta[i]) *
            (dual.get_up_slope(i) - dual.get_up_slope(0) - curvature_term / 2);
  }
  return gain > 0;
}

}  // namespace

template <class T>
void run_newton(DualProblem& dual, const common::PointArray<T>& kernel) {
  const size_t count = dual.size();
  UpdatableCholesky factor(kernel);
  std::vector<double> beta = dual.beta;
  std::vector<double> free_mask(count, 1);
  std::vector<double> up_slopes(count);
  for (size_t i = 0; i < count; ++i) up_slopes[i] = dual.get_up_slope(i);

  for (size_t free_count = count; free_count >= 2; --free_count) {
    const std::vector<double> d = compute_newton_direction(factor, up_slopes, free_mask);
    const auto get_limit = [&](size_t i) {
      return d[i] > 0 ? dual.get_upper_limit(i) : dual.get_lower_limit(i);
    };
    double step = 1;
    size_t blocking_index = count;
    for (size_t i = 0; i < count; ++i) {
      if (d[i] == 0 || !((get_limit(i) - beta[i]) / d[i] < step)) continue;
      step = (get_limit(i) - beta[i]) / d[i];
      blocking_index = i;
    }
    for (size_t i = 0; i < count; ++i) {
      beta[i] = std::clamp(beta[i] + step * d[i], dual.get_lower_limit(i), dual.get_upper_limit(i));
      up_slopes[i] *= 1 - step;
    }
    if (blocking_index == count) break;
    beta[blocking_index] = get_limit(blocking_index);
    up_slopes[blocking_index] = free_mask[blocking_index] = 0;
    factor.remove_variable(blocking_index);
  }
  if (is_objective_improved(dual, beta, kernel)) dual.beta = beta;
}

template void run_newton(DualProblem&, const common::PointArray<float>&);
template void run_newton(DualProblem&, const common::PointArray<double>&);

}  // namespace melon::svm
