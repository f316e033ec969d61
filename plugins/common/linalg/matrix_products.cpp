// Partitions the result of a product into panels, which threads compute independently.
#include "common/linalg/matrix_products.hpp"

#include "common/linalg/product_kernels.hpp"

namespace melon::common {
namespace {

// In multiplications; smaller products use one thread.
constexpr size_t min_parallel_cost = 2'000'000;

enum class ResultRegion { full, lower };

struct Panel {
  size_t first_row, row_count, first_column, column_count;
  bool on_diagonal;  // true only if the lower triangle alone is computed

  template <class T>
  BasicMatrixView<T> get_view(BasicMatrixView<T> c) const {
    return c.slice_rows(first_row, row_count).slice_columns(first_column, column_count);
  }
};

template <class T, class ComputePanel>
void for_each_panel(Context context, BasicMatrixView<T> c, size_t depth, ResultRegion region,
                    const ComputePanel& compute_panel) {
  const bool lower_only = region == ResultRegion::lower;
  if (c.row_count * c.column_count * depth == 0) return;
  if (c.row_count * c.column_count * depth < min_parallel_cost) {
    compute_panel(Panel{0, c.row_count, 0, c.column_count, lower_only});
    return;
  }
  // A triangular result uses square panels.
  const size_t square_size = c.row_count > 1500 ? 384 : 192;
  const size_t height = lower_only ? square_size : 128;
  const size_t width = lower_only ? square_size : 120;
  const size_t row_panel_count = (c.row_count + height - 1) / height;
  const size_t panel_count = row_panel_count * ((c.column_count + width - 1) / width);
  context.parallel_for(panel_count, [&](size_t index) {
    const size_t first_column = index / row_panel_count * width;
    const size_t first_row = index % row_panel_count * height;
    if (lower_only && first_row < first_column) return;
    compute_panel(Panel{first_row, std::min(height, c.row_count - first_row), first_column,
                        std::min(width, c.column_count - first_column),
                        lower_only && first_row == first_column});
  });
}

template <class T>
void add_broadcast_product(Context context, BasicMatrixView<const T> a, StridedMatrix<T> b,
                           BasicMatrixView<T> c, ResultRegion region) {
  for_each_panel(context, c, a.column_count, region, [&](const Panel& panel) {
    multiply_by_broadcast(a.slice_rows(panel.first_row, panel.row_count),
                          b.get_submatrix(0, panel.first_column), panel.get_view(c),
                          panel.on_diagonal);
  });
}

template <class T>
void add_dot_products(Context context, BasicMatrixView<const T> a, std::span<const T> weights,
                      BasicMatrixView<const T> b, BasicMatrixView<T> c, ResultRegion region) {
  for_each_panel(context, c, a.row_count, region, [&](const Panel& panel) {
    multiply_by_dot_products(a.slice_columns(panel.first_row, panel.row_count), weights,
                             b.slice_columns(panel.first_column, panel.column_count),
                             panel.get_view(c), panel.on_diagonal);
  });
}

// Processes `square_size` columns at a time, so that the written elements share cache lines.
template <class T>
void mirror_triangle(BasicMatrixView<T> square) {
  constexpr size_t square_size = 16;
  for (size_t first_column = 0; first_column < square.column_count; first_column += square_size) {
    for (size_t i = first_column + 1; i < square.row_count; ++i) {
      for (size_t j = first_column; j < std::min(first_column + square_size, i); ++j)
        square(j, i) = square(i, j);
    }
  }
}

}  // namespace

void add_product(Context context, ConstMatrixView a, ConstMatrixView b, MatrixView c) {
  add_broadcast_product(context, a, {b.data, 1, b.stride}, c, ResultRegion::full);
}

void add_product(Context context, ConstFloatMatrixView a, ConstFloatMatrixView b,
                 FloatMatrixView c) {
  add_broadcast_product(context, a, {b.data, 1, b.stride}, c, ResultRegion::full);
}

void add_outer_product(Context context, ConstMatrixView a, ConstMatrixView b, MatrixView c) {
  add_broadcast_product(context, a, {b.data, b.stride, 1}, c, ResultRegion::full);
}

void add_outer_product(Context context, ConstFloatMatrixView a, ConstFloatMatrixView b,
                       FloatMatrixView c) {
  add_broadcast_product(context, a, {b.data, b.stride, 1}, c, ResultRegion::full);
}

void add_outer_product_lower(Context context, ConstMatrixView a, ConstMatrixView b, MatrixView c) {
  add_broadcast_product(context, a, {b.data, b.stride, 1}, c, ResultRegion::lower);
}

void add_outer_product_lower(Context context, ConstFloatMatrixView a, ConstFloatMatrixView b,
                             FloatMatrixView c) {
  add_broadcast_product(context, a, {b.data, b.stride, 1}, c, ResultRegion::lower);
}

void add_inner_product(Context context, ConstMatrixView a, std::span<const double> weights,
                       ConstMatrixView b, MatrixView c) {
  add_dot_products(context, a, weights, b, c, ResultRegion::full);
}

void add_inner_product(Context context, ConstFloatMatrixView a, ConstFloatMatrixView b,
                       FloatMatrixView c) {
  add_dot_products(context, a, {}, b, c, ResultRegion::full);
}

void add_inner_product_lower(Context context, ConstMatrixView a, ConstMatrixView b, MatrixView c) {
  add_dot_products(context, a, {}, b, c, ResultRegion::lower);
}

void add_gram_matrix(Context context, ConstMatrixView a, std::span<const double> weights,
                     MatrixView c) {
  add_dot_products(context, a, weights, a, c, ResultRegion::lower);
}

void mirror_lower_triangle(MatrixView square) { mirror_triangle(square); }
void mirror_lower_triangle(FloatMatrixView square) { mirror_triangle(square); }

}  // namespace melon::common
