// A column-major matrix and non-owning views of submatrices.
#pragma once

#include <melon/archive.hpp>
#include <melon/table.hpp>
#include <span>
#include <vector>

#include "common/memory/huge_page_vector.hpp"

namespace melon::common {

template <class T>
struct BasicMatrixView {
  T* data = nullptr;
  size_t row_count = 0;
  size_t column_count = 0;
  size_t stride = row_count;  // distance between consecutive columns, in elements

  T& operator()(size_t i, size_t j) const { return data[j * stride + i]; }
  std::span<T> get_column(size_t j) const { return {data + j * stride, row_count}; }
  BasicMatrixView slice_rows(size_t first, size_t count) const {
    return {data + first, count, column_count, stride};
  }
  BasicMatrixView slice_columns(size_t first, size_t count) const {
    return {data + first * stride, row_count, count, stride};
  }
  operator BasicMatrixView<const T>() const { return {data, row_count, column_count, stride}; }
};

using MatrixView = BasicMatrixView<double>;
using ConstMatrixView = BasicMatrixView<const double>;
using FloatMatrixView = BasicMatrixView<float>;
using ConstFloatMatrixView = BasicMatrixView<const float>;

inline ConstMatrixView to_matrix_view(Table table) {
  return {table.cells(), table.rows(), table.columns()};
}

template <class Range>
auto to_column_view(Range&& values) {
  return BasicMatrixView<std::remove_pointer_t<decltype(values.data())>>{values.data(),
                                                                         values.size(), 1};
}

template <class Range>
auto to_row_view(Range&& values) {
  return BasicMatrixView<std::remove_pointer_t<decltype(values.data())>>{values.data(), 1,
                                                                         values.size()};
}

// destination += sourceᵀ, over the shape of `destination`.
template <class Source>
void add_transposed(BasicMatrixView<Source> source, MatrixView destination) {
  for (size_t j = 0; j < destination.column_count; ++j) {
    for (size_t i = 0; i < destination.row_count; ++i) destination(i, j) += source(j, i);
  }
}

// Copies `source` to the top left corner of `destination`.
template <class Source, class Destination>
void copy_elements(BasicMatrixView<Source> source, BasicMatrixView<Destination> destination) {
  for (size_t j = 0; j < source.column_count; ++j) {
    std::copy_n(source.get_column(j).begin(), source.row_count, destination.get_column(j).begin());
  }
}

// Copies row i of `source` to the start of column i of `destination`.
template <class Source, class Destination>
void copy_transposed(BasicMatrixView<Source> source, BasicMatrixView<Destination> destination) {
  // Copying this many columns at a time writes whole cache lines of `destination`.
  constexpr size_t elements_per_cache_line = 16;
  for (size_t first = 0; first < source.column_count; first += elements_per_cache_line) {
    const size_t count = std::min(elements_per_cache_line, source.column_count - first);
    for (size_t i = 0; i < source.row_count; ++i) {
#pragma GCC unroll 16
      for (size_t j = 0; j < count; ++j)
        destination(first + j, i) = static_cast<Destination>(source(i, first + j));
    }
  }
}

template <class T>
class BasicMatrix {
 public:
  BasicMatrix() = default;
  BasicMatrix(size_t row_count, size_t column_count)
      : row_count_(row_count),
        column_count_(column_count),
        elements_(row_count * column_count, T{0}) {}

  static BasicMatrix make_uninitialized(size_t row_count, size_t column_count) {
    BasicMatrix matrix;
    matrix.row_count_ = row_count;
    matrix.column_count_ = column_count;
    matrix.elements_.resize(row_count * column_count);
    return matrix;
  }

  // Copies `source`, converting its elements to T.
  template <class U>
  static BasicMatrix make_copy(BasicMatrixView<U> source) {
    BasicMatrix copy = make_uninitialized(source.row_count, source.column_count);
    copy_elements(source, copy.get_view());
    return copy;
  }

  size_t get_row_count() const { return row_count_; }
  size_t get_column_count() const { return column_count_; }
  T& operator()(size_t i, size_t j) { return elements_[j * row_count_ + i]; }
  T operator()(size_t i, size_t j) const { return elements_[j * row_count_ + i]; }
  std::span<T> get_elements() { return elements_; }
  std::span<const T> get_elements() const { return elements_; }
  std::span<T> get_column(size_t j) { return get_view().get_column(j); }
  std::span<const T> get_column(size_t j) const { return get_view().get_column(j); }

  BasicMatrixView<T> get_view() { return {elements_.data(), row_count_, column_count_}; }
  BasicMatrixView<const T> get_view() const {
    return {elements_.data(), row_count_, column_count_};
  }
  operator BasicMatrixView<T>() { return get_view(); }
  operator BasicMatrixView<const T>() const { return get_view(); }

  // Resizes the matrix for use as a scratch buffer and returns an uninitialized view. Columns are
  // aligned to cache lines, and the stride is an odd number of lines so that they map to different
  // cache sets.
  BasicMatrixView<T> get_scratch_view(size_t row_count, size_t column_count) {
    constexpr size_t elements_per_cache_line = 64 / sizeof(T);
    row_count_ = (((row_count + elements_per_cache_line - 1) / elements_per_cache_line) | 1U) *
                 elements_per_cache_line;
    column_count_ = column_count;
    elements_.resize(row_count_ * column_count);
    return get_view().slice_rows(0, row_count);
  }

  BasicMatrixView<T> get_zeroed_scratch_view(size_t row_count, size_t column_count) {
    const BasicMatrixView<T> result = get_scratch_view(row_count, column_count);
    std::ranges::fill(elements_, T{0});
    return result;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(row_count_, column_count_, elements_);
    size_t element_count = 0;
    require_intact(!__builtin_mul_overflow(row_count_, column_count_, &element_count) &&
                   element_count == elements_.size());
  }

 private:
  size_t row_count_ = 0;
  size_t column_count_ = 0;
  HugePageVector<T> elements_;
};

using Matrix = BasicMatrix<double>;
using FloatMatrix = BasicMatrix<float>;

}  // namespace melon::common
