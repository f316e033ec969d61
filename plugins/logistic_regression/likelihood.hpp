// The penalized log loss and its derivatives, computed in one pass over the rows.
#pragma once

#include <memory>

#include "common/linalg/cholesky.hpp"
#include "common/linear/float_design_matrix.hpp"

namespace melon::logistic_regression {

using namespace common;

// Which blocks of the Hessian to compute. The block for classes k and l is
// Σ sample_weight × p_k ([k = l] − p_l) z zᵀ.
enum class HessianKind { none, block_diagonal, full };

struct Iterate {
  Matrix coefficients;  // one column per score
  double loss = 0;
  Matrix gradient = {};
  HessianKind hessian_kind = HessianKind::none;
  Matrix hessian_data = {};  // the accumulated sums or, in single precision, each row's p (1 − p)
};

// Replaces a gradient g with H⁻¹ g.
using HessianSolver = std::function<void(std::span<double>)>;

class Likelihood {
 public:
  Likelihood(Context context, const DesignMatrix& design, size_t output_count);

  // If single precision is faster, iterates without a full Hessian are evaluated in it until
  // switch_to_double_precision() is called.
  bool is_single_precision() const { return float_design_ != nullptr; }
  void switch_to_double_precision() { float_design_.reset(); }
  // The relative rounding error of the loss at the current precision.
  double get_loss_rounding_error() const { return is_single_precision() ? 1e-6 : 1e-13; }

  Iterate evaluate(Matrix coefficients, HessianKind hessian_kind) const;
  // Returns one solver per class, or a single solver for a full Hessian. A `point` that was
  // evaluated in single precision must be factorized before switch_to_double_precision().
  std::vector<HessianSolver> factorize_hessian(const Iterate& point) const;
  // A solver for a heuristic Hessian that needs no pass over the rows.
  HessianSolver make_heuristic_solver(const Iterate& point) const;

  // The approximate multiplications for evaluate() plus factorize_hessian().
  double estimate_cost(HessianKind hessian_kind) const;
  double estimate_hessian_bytes(HessianKind hessian_kind) const;

 private:
  using ClassPair = std::pair<size_t, size_t>;

  size_t count_class_pairs(HessianKind hessian_kind) const;
  size_t estimate_row_cost(HessianKind hessian_kind) const;
  std::vector<ClassPair> list_class_pairs(HessianKind hessian_kind) const;
  bool is_single_precision(HessianKind hessian_kind) const {
    return is_single_precision() && hessian_kind != HessianKind::full;
  }
  MatrixView get_gradient_view(MatrixView sums) const;
  Matrix compute_float_sums(const Matrix& coefficients, MatrixView variances) const;
  Matrix compute_double_sums(const Matrix& coefficients, HessianKind hessian_kind) const;
  void add_hessian_block(Block block, const DesignBlock& z, ConstMatrixView score_gradients,
                         ClassPair pair, MatrixView sum) const;
  ConstMatrixView get_hessian_block(const Iterate& point, size_t pair_index) const;
  Matrix compute_class_hessian(const Iterate& point, size_t k) const;
  Matrix assemble_full_hessian(const Iterate& point) const;

  Context context_;
  const DesignMatrix& design_;
  size_t output_count_;
  std::unique_ptr<const FloatDesignMatrix> float_design_;  // null in double precision
};

}  // namespace melon::logistic_regression
