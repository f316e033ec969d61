// Dual coordinate ascent with shrinking (Hsieh et al., 2008).
//
// With the columns scaled so that the penalty is ½‖w‖², the dual has w = Σ sample_weight × α y x.
// With the other multipliers fixed, the optimal α for one row is
//
//   clamp(α + (1 − y w·x) / (sample_weight × ‖x‖²), 0, 1).
//
// The intercept is the weight of a constant column. After each sweep its penalty is recentered on
// its current value, so it is unpenalized at convergence.
//
// Sweeps over dense rows use single precision, but only for the change in w since the margin
// violations were last recomputed in double precision. The rounding errors therefore shrink with
// that change.
#include "coordinate_ascent.hpp"

#include <cmath>
#include <melon/parameters.hpp>
#include <numeric>

#include "feature_rows.hpp"

namespace melon::linear_svm {
namespace {

constexpr double initial_kkt_tolerance = 1e-5;
constexpr size_t updates_per_row_between_full_sweeps = 8;

// The factors that scale the columns of `design` to x. The constant column gets the magnitude of a
// typical column, increased to account for the column means.
std::vector<double> compute_column_factors(const DesignMatrix& design) {
  std::vector<double> factors;
  double variance = 0;
  for (const double penalty : design.get_penalties()) {
    factors.push_back(penalty > 0 ? 1 / std::sqrt(2 * penalty) : 0);
    variance += (1 - penalty) * factors.back() * factors.back();
  }
  double squared_intercept_factor = variance / static_cast<double>(factors.size());
  for (size_t j = 0; j + 1 < factors.size(); ++j)
    squared_intercept_factor += std::pow(design.get_means()[j] * factors[j], 2) / 2;
  factors.back() = std::sqrt(std::max(1.0, squared_intercept_factor));
  return factors;
}

template <class FeatureRows>
class DualCoordinateAscent {
 public:
  using Scalar = FeatureRows::Scalar;

  DualCoordinateAscent(Context context, const DesignMatrix& design, FeatureRows x,
                       double cost_budget, size_t max_sweep_count)
      : context_(context),
        design_(design),
        cost_budget_(cost_budget),
        max_sweep_count_(max_sweep_count),
        examples_(design.get_examples()),
        column_factors_(compute_column_factors(design)),
        x_(std::move(x)),
        weight_delta_(x_.get_padded_width(), 0),
        base_margin_violations_(design.get_row_count(), 1),
        solution_{std::vector<double>(design.get_row_count()),
                  std::vector<double>(design.get_column_count())} {}

  DualSolution solve(double tol) {
    for (double kkt_tolerance = initial_kkt_tolerance;;) {
      const bool has_reached_tolerance = sweep_until_tolerance(kkt_tolerance);
      const double duality_gap = recompute_exact_state();
      solution_.has_converged = duality_gap <= tol * solution_.loss;
      if (solution_.has_converged || !has_reached_tolerance) return solution_;
      // The duality gap is roughly proportional to the KKT violation.
      kkt_tolerance *= std::max(initial_kkt_tolerance, 0.3 * tol * solution_.loss / duality_gap);
    }
  }

 private:
  // Sweeps until the KKT violation over all rows is at most `kkt_tolerance`. Returns false if the
  // cost budget or the sweep limit is exhausted first.
  bool sweep_until_tolerance(double kkt_tolerance) {
    std::vector<size_t> active_rows;
    while (can_continue()) {
      // Periodically sweep all rows, in case shrinking removed a row too early.
      active_rows.resize(solution_.alphas.size());
      std::ranges::iota(active_rows, 0);
      run_sweep(active_rows);
      if (solution_.kkt_violation <= kkt_tolerance) return true;
      size_t update_count = 0;
      while (update_count < updates_per_row_between_full_sweeps * design_.get_row_count() &&
             solution_.kkt_violation > kkt_tolerance && can_continue()) {
        update_count += active_rows.size();
        run_sweep(active_rows);
      }
    }
    return false;
  }

  // Recomputes the coefficients and the margin violations in double precision, and returns the
  // duality gap.
  double recompute_exact_state() {
    compute_coefficients();
    const std::vector<double>& v = solution_.coefficients;
    const Matrix sum = sum_over_blocks(
        context_, design_.get_row_count(), design_.estimate_row_cost(1, 0), 2, 1,
        [&](Block block, MatrixView sums) {
          const MatrixView scores = block.scratch.scores.get_zeroed_scratch_view(block.count, 1);
          DesignBlock(context_, design_, block).add_scores(to_row_view(v), scores);
          for (size_t i = block.first; i < block.first + block.count; ++i) {
            const double u = base_margin_violations_[i] =
                1 - examples_.targets[i] * scores(i - block.first, 0);
            sums(0, 0) += examples_.sample_weights[i] * std::max(u, 0.0);
            sums(1, 0) +=
                examples_.sample_weights[i] * (std::max(u, 0.0) - solution_.alphas[i] * u);
          }
        });
    solution_.loss = sum(0, 0);
    for (size_t j = 0; j < v.size(); ++j)
      solution_.loss += design_.get_penalties()[j] * v[j] * v[j];
    return sum(1, 0) + std::abs(equality_residual_) * (1 + std::abs(v.back()));
  }

  bool can_continue() const { return cost_budget_ > 0 && solution_.sweep_count < max_sweep_count_; }

  void compute_coefficients() {
    const size_t intercept_index = design_.get_column_count() - 1;
    const Matrix weighted_row_sum = sum_over_blocks(
        context_, design_.get_row_count(), design_.estimate_row_cost(1, 0), intercept_index + 1, 1,
        [&](Block block, MatrixView sums) {
          const MatrixView signed_alphas = block.scratch.scores.get_scratch_view(block.count, 1);
          for (size_t i = 0; i < block.count; ++i) {
            signed_alphas(i, 0) =
                solution_.alphas[block.first + i] * examples_.targets[block.first + i];
          }
          DesignBlock(context_, design_, block)
              .add_weighted_row_sums(block.get_slice(examples_.sample_weights), signed_alphas,
                                     to_row_view(sums.get_column(0)));
        });
    for (size_t j = 0; j < intercept_index; ++j)
      solution_.coefficients[j] = column_factors_[j] * column_factors_[j] * weighted_row_sum(j, 0);
    solution_.coefficients[intercept_index] +=
        column_factors_[intercept_index] * weight_delta_[intercept_index];
    equality_residual_ = weighted_row_sum(intercept_index, 0);
    std::ranges::fill(weight_delta_, 0);
  }

  // Updates α for each of `active_rows`. Shrinking: removes a row if its α is blocked by a bound
  // and its |u| exceeds the largest violation of the previous sweep.
  void run_sweep(std::vector<size_t>& active_rows) {
    context_.stop_if_cancelled();
    random_.shuffle(active_rows);
    cost_budget_ -= static_cast<double>((active_rows.size() + 1) * x_.estimate_update_cost());
    ++solution_.sweep_count;
    double max_violation = 0;
    double squared_violation_sum = 0;
    size_t updated_count = 0;
    size_t kept_count = 0;
    for (size_t r = 0; r < active_rows.size(); ++r) {
      const size_t i = active_rows[r];
      prefetch_row(active_rows[std::min(r + 2, active_rows.size() - 1)]);
      const double u = compute_margin_violation(i);
      const bool is_blocked_by_bound = solution_.alphas[i] == (u > 0 ? 1 : 0);
      if (!is_blocked_by_bound || std::abs(u) <= previous_max_violation_)
        active_rows[kept_count++] = i;
      if (is_blocked_by_bound) continue;
      max_violation = std::max(max_violation, std::abs(u));
      squared_violation_sum += u * u;
      ++updated_count;
      set_alpha(i, std::clamp(solution_.alphas[i] +
                                  u / (examples_.sample_weights[i] * x_.get_squared_norm(i)),
                              0.0, 1.0));
    }
    active_rows.resize(kept_count);
    previous_max_violation_ = max_violation;
    solution_.kkt_violation =
        std::sqrt(squared_violation_sum / static_cast<double>(updated_count + 1));
    weight_delta_[column_factors_.size() - 1] +=
        static_cast<Scalar>(equality_residual_ * column_factors_.back());
  }

  double compute_margin_violation(size_t i) const {
    return base_margin_violations_[i] - examples_.targets[i] * dot(x_.get_row(i), weight_delta_);
  }

  // The hardware prefetcher loads the rest of a long row.
  void prefetch_row(size_t i) const {
    const auto row_bytes = std::as_bytes(x_.get_row(i));
    for (size_t j = 0; j < std::min<size_t>(row_bytes.size(), 2048); j += 64)
      __builtin_prefetch(&row_bytes[j]);
  }

  void set_alpha(size_t i, double alpha) {
    const double change =
        (alpha - solution_.alphas[i]) * examples_.sample_weights[i] * examples_.targets[i];
    solution_.alphas[i] = alpha;
    equality_residual_ += change;
    add_scaled(static_cast<Scalar>(change), x_.get_row(i), weight_delta_);
  }

  Context context_;
  const DesignMatrix& design_;
  double cost_budget_;
  size_t max_sweep_count_;
  const Examples& examples_;
  std::vector<double> column_factors_;
  FeatureRows x_;
  HugePageVector<Scalar> weight_delta_;  // the change in w since the last recompute_exact_state()
  std::vector<double> base_margin_violations_;  // as of the last recompute_exact_state()
  DualSolution solution_;
  Random random_{0};
  double equality_residual_ = 0;  // Σ sample_weight × α y, which is 0 at the optimum
  double previous_max_violation_ = unbounded;
};

}  // namespace

DualSolution run_coordinate_ascent(Context context, const DesignMatrix& design, double tol,
                                   double cost_budget, size_t max_sweep_count) {
  const std::vector<double> factors = compute_column_factors(design);
  const auto solve_with_rows = [&](auto x) {
    return DualCoordinateAscent(context, design, std::move(x), cost_budget, max_sweep_count)
        .solve(tol);
  };
  const std::optional<SparseRows>& sparse = design.get_sparse_rows();
  return sparse ? solve_with_rows(SparseFeatureRows(*sparse, factors))
                : solve_with_rows(DenseFeatureRows(context, design, factors));
}

}  // namespace melon::linear_svm
