// Matrix products. Each function adds to its last argument, and uses the host's thread pool for
// large inputs. The summation order depends only on the matrix shapes.
//
// Use Armadillo unless one of these properties is needed. Its products run on one thread, round a
// row differently depending on the batch that contains it, copy a range of rows before they
// multiply it, and need a scaled copy to apply row weights. tests/benchmarks/kernels.cpp compares
// their speed.
#pragma once

#include <melon/context.hpp>

#include "common/linalg/matrix.hpp"

namespace melon::common {

// C += A B. Row i of the result does not depend on the other rows of A or on their count.
void add_product(Context context, ConstMatrixView a, ConstMatrixView b, MatrixView c);
void add_product(Context context, ConstFloatMatrixView a, ConstFloatMatrixView b,
                 FloatMatrixView c);

// C += A Bᵀ.
void add_outer_product(Context context, ConstMatrixView a, ConstMatrixView b, MatrixView c);
void add_outer_product(Context context, ConstFloatMatrixView a, ConstFloatMatrixView b,
                       FloatMatrixView c);
// C += A Bᵀ for a symmetric result. Only the lower triangle of C is valid afterwards.
void add_outer_product_lower(Context context, ConstMatrixView a, ConstMatrixView b, MatrixView c);
void add_outer_product_lower(Context context, ConstFloatMatrixView a, ConstFloatMatrixView b,
                             FloatMatrixView c);

// C += Aᵀ diag(weights) B. An empty `weights` means all 1.
void add_inner_product(Context context, ConstMatrixView a, std::span<const double> weights,
                       ConstMatrixView b, MatrixView c);
void add_inner_product(Context context, ConstFloatMatrixView a, ConstFloatMatrixView b,
                       FloatMatrixView c);
// C += Aᵀ B for a symmetric result. Only the lower triangle of C is valid afterwards.
void add_inner_product_lower(Context context, ConstMatrixView a, ConstMatrixView b, MatrixView c);
// C += Aᵀ diag(weights) A. Only the lower triangle is valid afterwards.
void add_gram_matrix(Context context, ConstMatrixView a, std::span<const double> weights,
                     MatrixView c);

// Copies the lower triangle over the upper.
void mirror_lower_triangle(MatrixView square);
void mirror_lower_triangle(FloatMatrixView square);

}  // namespace melon::common
