// Block Lanczos with thick restarts. A block has at least as many vectors as are requested, so that
// a repeated eigenvalue is found with its full multiplicity.
//
// Mixed precision: when the approximate products reach their accuracy limit, the images A v are
// recomputed exactly (a correction). Later approximate products make only small changes to the
// vectors, so their errors are proportionally smaller. Convergence is always confirmed with exact
// images.
#include "lanczos.hpp"

#include <ranges>

#include "common/linalg/armadillo_conversion.hpp"

namespace melon::pca {
namespace {

constexpr double target_digits = 10;      // decimal digits of ‖A v − λ v‖ / λ
constexpr double approximate_digits = 5;  // digits that single precision reliably gains
constexpr size_t max_correction_count = 6;
// The expected number of products when the leading eigenvalues are well separated.
constexpr double initial_product_estimate = 12;
// The product kernel processes this many vectors at a time.
constexpr size_t block_size_multiple = 6;

using Multiply = std::function<arma::mat(const arma::mat&)>;

arma::rowvec compute_column_norms(const arma::mat& columns) {
  return arma::sqrt(arma::sum(arma::square(columns)));
}

// Modified Gram-Schmidt, which is faster than arma::qr_econ for a few long columns.
void orthonormalize(arma::mat& columns) {
  for (size_t k = 0; k < columns.n_cols; ++k) {
    arma::vec column = columns.unsafe_col(k);  // a view
    for (size_t l = 0; l < k; ++l)
      column -= arma::dot(columns.col(l), column) * columns.unsafe_col(l);
    column *= 1 / std::sqrt(arma::dot(column, column));
  }
}

// For each unit vector v: the Rayleigh quotient λ = vᵀ A v and the residual A v − λ v.
struct Residuals {
  arma::rowvec values;
  arma::mat vectors;
};

// The Chebyshev polynomial T, rescaled so that it stays within ±1 on [0, cutoff] and grows fast
// above `cutoff`. For clustered eigenvalues, one step with T(A) gains as much as `degree` steps
// with A, with `degree` times fewer vectors to orthogonalize.
struct ChebyshevFilter {
  size_t degree = 1;
  double cutoff = 1;

  // Limits the degree so that T(max_eigenvalue) does not dominate the other eigenvalues.
  static ChebyshevFilter make_for_spectrum(double cutoff, double max_eigenvalue) {
    constexpr double max_log_growth = 6;
    constexpr double max_degree = 5;
    if (cutoff <= 0) return {};
    const double log_growth = std::acosh(2 * max_eigenvalue / cutoff - 1);
    return {static_cast<size_t>(std::clamp(max_log_growth / log_growth, 1.0, max_degree)), cutoff};
  }

  // Returns a multiple of T(A) v − T(λ) v. It is computed from the residuals, so its relative
  // accuracy does not depend on how small they are.
  arma::mat apply(const Residuals& residuals, const Multiply& multiply) const {
    arma::mat current = residuals.vectors;
    arma::mat previous(arma::size(current), arma::fill::zeros);
    for (size_t order = 1; order < degree; ++order) {
      arma::rowvec factors = residuals.values;
      factors.transform([&](double value) { return 2 * evaluate_polynomial(value, order); });
      arma::mat next = 4 / cutoff * multiply(current) - 2 * current - previous +
                       residuals.vectors * arma::diagmat(factors);
      previous = std::exchange(current, std::move(next));
    }
    return current;
  }

  double evaluate_polynomial(double value, size_t order) const {
    const double x = 2 * value / cutoff - 1;
    const auto n = static_cast<double>(order);
    return x > 1 ? std::cosh(n * std::acosh(x)) : std::cos(n * std::acos(x));
  }
};

// A contiguous, nonempty range of basis vectors.
struct ColumnRange {
  size_t first, count;

  template <class Columns>
  auto get_columns(Columns& vectors) const {
    return vectors.cols(first, first + count - 1);
  }
};

// An orthonormal basis V with its images A V, which grows a block of vectors at a time.
class KrylovSpace {
 public:
  KrylovSpace(Context context, size_t dimension, size_t capacity)
      : context_(context),
        basis_(dimension, capacity, arma::fill::zeros),
        images_(dimension, capacity, arma::fill::zeros) {}

  size_t get_basis_size() const { return basis_size_; }
  arma::mat copy_basis_vectors(ColumnRange range) const { return range.get_columns(basis_); }

  Residuals compute_residuals(ColumnRange range) const {
    const arma::mat vectors = range.get_columns(basis_);
    const arma::mat images = range.get_columns(images_);
    arma::rowvec values = arma::sum(vectors % images);
    values.clamp(0, arma::datum::inf);
    return {values, images - vectors * arma::diagmat(values)};
  }

  // Orthonormalizes `block` against the basis, appends it, and returns its range.
  ColumnRange extend(arma::mat block, const Multiply& multiply) {
    add_noise(block);
    for (int pass = 0; pass < 2; ++pass) {
      if (basis_size_ > 0) {
        const arma::mat projections = basis_.head_cols(basis_size_).t() * block;
        block -= basis_.head_cols(basis_size_) * projections;
      }
      orthonormalize(block);
    }
    const ColumnRange added{basis_size_, block.n_cols};
    basis_size_ += added.count;
    added.get_columns(basis_) = block;
    added.get_columns(images_) = multiply(block);
    return added;
  }

  void recompute_images(ColumnRange range, const Multiply& multiply) {
    range.get_columns(images_) = multiply(copy_basis_vectors(range));
  }

  // Thick restart: reduces the basis to the `kept_count` leading Ritz vectors and returns their
  // Ritz values.
  std::vector<double> restart(size_t kept_count) {
    const auto basis = basis_.head_cols(basis_size_);
    const auto images = images_.head_cols(basis_size_);
    const Eigenpairs ritz_pairs =
        compute_largest_eigenpairs(context_, copy_from_armadillo(basis.t() * images), kept_count);
    const arma::mat rotation = copy_to_armadillo(ritz_pairs.vectors);
    basis_.head_cols(kept_count) = arma::mat(basis * rotation);
    images_.head_cols(kept_count) = arma::mat(images * rotation);
    basis_size_ = kept_count;
    return ritz_pairs.values;
  }

 private:
  // Adds noise at the level of rounding error, so that each vector has a component outside the span
  // of the basis.
  void add_noise(arma::mat& block) {
    const arma::rowvec norms = compute_column_norms(block);
    for (size_t k = 0; k < block.n_cols; ++k) {
      const double noise = norms[k] > 0 ? 1e-14 * norms[k] / std::sqrt(block.n_rows) : 1;
      for (double& element : block.unsafe_col(k)) element += noise * (random_.uniform() - 0.5);
    }
  }

  Context context_;
  arma::mat basis_, images_;
  size_t basis_size_ = 0;
  Random random_{0};
};

// The digits by which each residual misses `target_digits`. The scale includes a fraction of the
// largest eigenvalue, because rounding errors are proportional to that eigenvalue.
arma::rowvec compute_missing_digits(const Residuals& residuals) {
  const arma::rowvec scales = residuals.values + 1e-4 * residuals.values[0] + 1e-290;
  return target_digits + arma::log10(compute_column_norms(residuals.vectors) / scales);
}

size_t round_up_to_block(size_t count) {
  return (count + block_size_multiple - 1) / block_size_multiple * block_size_multiple;
}

}  // namespace

std::optional<Eigenpairs> compute_lanczos_eigenpairs(Context context, size_t dimension,
                                                     size_t eigenpair_count,
                                                     const LinearOperator& linear_operator) {
  const ColumnRange requested_range{0, eigenpair_count};
  const size_t kept_count = 2 * round_up_to_block(eigenpair_count) + 12;
  const size_t capacity = kept_count + 3 * round_up_to_block(eigenpair_count);
  if (eigenpair_count == 0 || 2 * capacity > dimension) return {};

  size_t multiplied_vector_count = 0;
  double remaining_product_estimate = initial_product_estimate;
  const Multiply multiply = [&](const arma::mat& vectors) {
    context.stop_if_cancelled();
    multiplied_vector_count += vectors.n_cols;
    return copy_to_armadillo(
        linear_operator.multiply_approximate(to_matrix_view(vectors), remaining_product_estimate));
  };
  const Multiply multiply_exact = [&](const arma::mat& vectors) {
    return copy_to_armadillo(linear_operator.multiply_exact(to_matrix_view(vectors)));
  };
  KrylovSpace space(context, dimension, capacity);
  ChebyshevFilter filter;
  size_t converged_count = 0;  // leading vectors that have reached missing_digits_goal
  double missing_digits_goal = target_digits - approximate_digits;
  double max_missing_digits = target_digits;
  for (size_t correction_count = 0;
       correction_count < max_correction_count && multiplied_vector_count < 4 * dimension;) {
    ColumnRange block{converged_count, round_up_to_block(eigenpair_count - converged_count)};
    while (space.get_basis_size() < kept_count + 2 * block.count) {
      block = space.extend(filter.apply(space.compute_residuals(block), multiply), multiply);
    }
    const std::vector<double> values = space.restart(kept_count);
    filter = ChebyshevFilter::make_for_spectrum(values.back(), values.front());

    arma::rowvec missing_digits = compute_missing_digits(space.compute_residuals(requested_range));
    const double previous_missing_digits =
        std::exchange(max_missing_digits, std::ranges::max(missing_digits));
    const bool is_stalled =
        max_missing_digits > previous_missing_digits && previous_missing_digits < target_digits - 3;
    if (max_missing_digits <= missing_digits_goal || is_stalled) {
      space.recompute_images(requested_range, multiply_exact);
      const Residuals exact_residuals = space.compute_residuals(requested_range);
      missing_digits = compute_missing_digits(exact_residuals);
      max_missing_digits = std::ranges::max(missing_digits);
      if (max_missing_digits <= 0) {
        return Eigenpairs{std::ranges::to<std::vector>(exact_residuals.values),
                          copy_from_armadillo(space.copy_basis_vectors(requested_range))};
      }
      missing_digits_goal = std::max(0.0, max_missing_digits - approximate_digits);
      ++correction_count;
    }
    converged_count =
        std::ranges::find_if(missing_digits,
                             [&](double digits) { return digits > missing_digits_goal; }) -
        missing_digits.begin();
    const double block_product_count = static_cast<double>(multiplied_vector_count) /
                                       static_cast<double>(round_up_to_block(eigenpair_count));
    remaining_product_estimate = block_product_count * max_missing_digits /
                                 std::max(0.1, target_digits - max_missing_digits);
  }
  return {};
}

}  // namespace melon::pca
