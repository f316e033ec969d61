#include "common/linalg/product_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/linalg/product_kernels.cpp"
#include <hwy/foreach_target.h>

#include "common/linalg/simd_loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

// Tile sizes are the largest that fit in the 32 vector registers of AVX-512, or the 16 of other
// CPUs.
template <class T>
constexpr size_t lane_count = hn::MaxLanes(VectorTag<T>());
// The height of a broadcast tile, in vectors.
constexpr size_t broadcast_tile_vector_count = lane_count<double> == 8 ? 4 : 2;
constexpr size_t broadcast_tile_column_count = 6;
constexpr size_t broadcast_depth = 128;  // small enough for a strip of A to stay in the L1 cache
constexpr size_t dot_tile_row_count = lane_count<double> == 8 ? 4 : 3;
constexpr size_t dot_tile_column_count = 4;
// Float matrices hold long vectors that are streamed from main memory, where long sequential reads
// are fastest.
template <class T>
constexpr size_t dot_depth = std::is_same_v<T, float> ? 2048 : 256;

// A horizontal strip of A, with the offset in elements of the strip that is read next.
template <class T>
struct Strip : BasicMatrixView<const T> {
  size_t next_strip_offset = 0;

  // Prefetches column k of the next strip into the L2 cache.
  template <size_t RowCount>
  HWY_INLINE void prefetch(size_t k) const {
    for (size_t i = 0; i < RowCount; i += 64 / sizeof(T))
      __builtin_prefetch(&(*this)(next_strip_offset + i, k), 0, 2);
  }
};

// The first `skipped_row_count` rows of C are not modified.
template <size_t VectorCount, size_t ColumnCount, class Tag, class T>
HWY_NOINLINE void multiply_broadcast_tile(Tag tag, Strip<T> a, StridedMatrix<T> b,
                                          BasicMatrixView<T> c, size_t skipped_row_count) {
  constexpr size_t vector_size = hn::MaxLanes(Tag());
  hn::Vec<Tag> sums[ColumnCount][VectorCount];
#pragma GCC unroll 24
  for (size_t t = 0; t < ColumnCount * VectorCount; ++t) {
    __builtin_prefetch(&c(t % VectorCount * vector_size, t / VectorCount));
    sums[t / VectorCount][t % VectorCount] = hn::Zero(tag);
  }
  for (size_t k = 0; k < a.column_count; ++k) {
    hn::Vec<Tag> left[VectorCount];
    for (size_t v = 0; v < VectorCount; ++v) left[v] = hn::LoadU(tag, &a(v * vector_size, k));
    if constexpr (ColumnCount == broadcast_tile_column_count)
      a.template prefetch<VectorCount * vector_size>(k);
#pragma GCC unroll 6
    for (size_t j = 0; j < ColumnCount; ++j) {
      const auto right = hn::Set(tag, *b.get_submatrix(k, j).data);
      for (size_t v = 0; v < VectorCount; ++v) sums[j][v] = hn::MulAdd(left[v], right, sums[j][v]);
    }
  }
#pragma GCC unroll 24
  for (size_t t = 0; t < ColumnCount * VectorCount; ++t) {
    auto sum = sums[t / VectorCount][t % VectorCount];
    if constexpr (VectorCount == 1)
      sum = hn::IfThenZeroElse(hn::FirstN(tag, skipped_row_count), sum);
    T* c_elements = &c(t % VectorCount * vector_size, t / VectorCount);
    hn::StoreU(hn::Add(hn::LoadU(tag, c_elements), sum), tag, c_elements);
  }
}

template <size_t VectorCount, class Tag, class T>
void multiply_broadcast_strip(Tag tag, Strip<T> a, StridedMatrix<T> b, BasicMatrixView<T> c,
                              size_t skipped_row_count = 0) {
  size_t j = 0;
  for (; j + broadcast_tile_column_count <= c.column_count; j += broadcast_tile_column_count) {
    multiply_broadcast_tile<VectorCount, broadcast_tile_column_count>(
        tag, a, b.get_submatrix(0, j), c.slice_columns(j, broadcast_tile_column_count),
        skipped_row_count);
  }
  for (; j + 2 <= c.column_count; j += 2) {
    multiply_broadcast_tile<VectorCount, 2>(tag, a, b.get_submatrix(0, j), c.slice_columns(j, 2),
                                            skipped_row_count);
  }
  if (j < c.column_count)
    multiply_broadcast_tile<VectorCount, 1>(tag, a, b.get_submatrix(0, j), c.slice_columns(j, 1),
                                            skipped_row_count);
}

// A strip that many tiles read is first packed into aligned, contiguous memory. Each tile then
// prefetches a proportional part of the next strip.
template <class T>
void multiply_full_height_strip(Strip<T> a, StridedMatrix<T> b, BasicMatrixView<T> c) {
  const VectorTag<T> tag;
  if (c.column_count <= 4 * broadcast_tile_column_count) {
    multiply_broadcast_strip<broadcast_tile_vector_count>(tag, a, b, c);
    return;
  }
  HWY_ALIGN T packed[broadcast_tile_vector_count * lane_count<T> * broadcast_depth];
  for (size_t k = 0; k < a.column_count; ++k) {
    for (size_t v = 0; v < broadcast_tile_vector_count; ++v) {
      hn::Store(hn::LoadU(tag, &a(v * lane_count<T>, k)), tag,
                &packed[(k * broadcast_tile_vector_count + v) * lane_count<T>]);
    }
  }
  for (size_t j = 0, k = 0; j < c.column_count; j += broadcast_tile_column_count) {
    for (; k * c.column_count < j * a.column_count; ++k)
      a.template prefetch<broadcast_tile_vector_count * lane_count<T>>(k);
    multiply_broadcast_strip<broadcast_tile_vector_count>(
        tag, Strip<T>{{packed, a.row_count, a.column_count}}, b.get_submatrix(0, j),
        c.slice_columns(j, std::min(broadcast_tile_column_count, c.column_count - j)));
  }
}

// The offset of vector v in a column of `row_count` elements. The last vector may overlap the
// previous one.
size_t get_vector_offset(size_t v, size_t vector_size, size_t row_count) {
  return std::min(v * vector_size, row_count - vector_size);
}

// Packs the weighted columns of B with their vectors interleaved. Lanes of the last vector that
// overlap the previous one are set to 0.
template <class Tag, class T>
void pack_weighted(Tag tag, BasicMatrixView<const T> b, const T* weights, T* packed) {
  constexpr size_t vector_size = hn::MaxLanes(Tag());
  for (size_t v = 0; v * vector_size < b.row_count; ++v) {
    const size_t i = get_vector_offset(v, vector_size, b.row_count);
    auto weight = weights != nullptr ? hn::LoadU(tag, weights + i) : hn::Set(tag, T{1});
    if (i < v * vector_size)
      weight = hn::IfThenZeroElse(hn::FirstN(tag, v * vector_size - i), weight);
    for (size_t j = 0; j < b.column_count; ++j, packed += vector_size) {
      hn::Store(hn::Mul(weight, hn::LoadU(tag, &b(i, j))), tag, packed);
    }
  }
}

// If A has fewer columns than the tile has rows, its last column is repeated and the extra results
// are discarded.
template <size_t ColumnCount, class Tag, class T>
HWY_NOINLINE void multiply_dot_tile(Tag tag, BasicMatrixView<const T> a, const T* packed,
                                    BasicMatrixView<T> c) {
  constexpr size_t vector_size = hn::MaxLanes(Tag());
  const T* a_columns[dot_tile_row_count];
  hn::Vec<Tag> sums[dot_tile_row_count][ColumnCount];
  for (size_t r = 0; r < dot_tile_row_count; ++r) {
    a_columns[r] = &a(0, std::min(r, a.column_count - 1));
    for (size_t j = 0; j < ColumnCount; ++j) sums[r][j] = hn::Zero(tag);
  }
  for (size_t v = 0; v * vector_size < a.row_count; ++v, packed += ColumnCount * vector_size) {
    const size_t i = get_vector_offset(v, vector_size, a.row_count);
    hn::Vec<Tag> left[dot_tile_row_count];
    for (size_t r = 0; r < dot_tile_row_count; ++r) left[r] = hn::LoadU(tag, a_columns[r] + i);
#pragma GCC unroll 4
    for (size_t j = 0; j < ColumnCount; ++j) {
      const auto right = hn::Load(tag, packed + j * vector_size);
      for (size_t r = 0; r < dot_tile_row_count; ++r)
        sums[r][j] = hn::MulAdd(left[r], right, sums[r][j]);
    }
  }
#pragma GCC unroll 16
  for (size_t t = 0; t < dot_tile_row_count * ColumnCount; ++t) {
    const size_t r = t / ColumnCount;
    if (r < a.column_count) c(r, t % ColumnCount) += reduce_sum(tag, sums[r][t % ColumnCount]);
  }
}

template <class Tag, class T>
void multiply_dot_block(Tag tag, BasicMatrixView<const T> a, const T* weights,
                        BasicMatrixView<const T> b, BasicMatrixView<T> c, bool lower_only) {
  HWY_ALIGN T packed[dot_depth<T> * dot_tile_column_count];
  for (size_t j = 0, width = 0; j < b.column_count; j += width) {
    const size_t remaining_column_count = b.column_count - j;
    width = remaining_column_count >= dot_tile_column_count
                ? dot_tile_column_count
                : std::min<size_t>(remaining_column_count, 2);
    pack_weighted(tag, b.slice_columns(j, width), weights, packed);
    for (size_t i = lower_only ? j : 0; i < a.column_count; i += dot_tile_row_count) {
      const BasicMatrixView<const T> a_columns =
          a.slice_columns(i, std::min(dot_tile_row_count, a.column_count - i));
      const BasicMatrixView<T> tile =
          c.slice_rows(i, a_columns.column_count).slice_columns(j, width);
      if (width == dot_tile_column_count)
        multiply_dot_tile<dot_tile_column_count>(tag, a_columns, packed, tile);
      if (width == 2) multiply_dot_tile<2>(tag, a_columns, packed, tile);
      if (width == 1) multiply_dot_tile<1>(tag, a_columns, packed, tile);
    }
  }
}

template <class T>
void multiply_broadcast_block(BasicMatrixView<const T> a, StridedMatrix<T> b, BasicMatrixView<T> c,
                              bool lower_only) {
  constexpr size_t height = broadcast_tile_vector_count * lane_count<T>;
  size_t i = 0;
  for (; i + height <= c.row_count; i += height) {
    const size_t column_count = lower_only ? std::min(c.column_count, i + height) : c.column_count;
    const size_t next_strip_offset =
        i + 2 * height <= c.row_count ? height : a.column_count * a.stride - i;
    multiply_full_height_strip(Strip<T>{a.slice_rows(i, height), next_strip_offset}, b,
                               c.slice_rows(i, height).slice_columns(0, column_count));
  }
  if constexpr (broadcast_tile_vector_count == 4) {  // one-vector tiles are limited by load latency
    const size_t vector_count = (c.row_count - i) / lane_count<T>;
    const Strip<T> remainder_strip{a.slice_rows(i, vector_count * lane_count<T>)};
    if (vector_count == 3)
      multiply_broadcast_strip<3>(VectorTag<T>(), remainder_strip, b,
                                  c.slice_rows(i, remainder_strip.row_count));
    if (vector_count == 2)
      multiply_broadcast_strip<2>(VectorTag<T>(), remainder_strip, b,
                                  c.slice_rows(i, remainder_strip.row_count));
    if (vector_count > 1) i += remainder_strip.row_count;
  }
  for (; i < c.row_count && c.row_count >= lane_count<T>; i += lane_count<T>) {
    // The last vector may overlap the previous one.
    const size_t first_row = std::min(i, c.row_count - lane_count<T>);
    multiply_broadcast_strip<1>(VectorTag<T>(), Strip<T>{a.slice_rows(first_row, lane_count<T>)}, b,
                                c.slice_rows(first_row, lane_count<T>), i - first_row);
  }
  for (; i < c.row_count; ++i)
    multiply_broadcast_strip<1>(ScalarTag<T>(), Strip<T>{a.slice_rows(i, 1)}, b,
                                c.slice_rows(i, 1));
}

template <class T>
void multiply_broadcast_blocks(BasicMatrixView<const T> a, StridedMatrix<T> b, BasicMatrixView<T> c,
                               bool lower_only) {
  for (size_t k = 0; k < a.column_count; k += broadcast_depth) {
    multiply_broadcast_block(a.slice_columns(k, std::min(broadcast_depth, a.column_count - k)),
                             b.get_submatrix(k, 0), c, lower_only);
  }
}

template <class T>
void multiply_dot_blocks(BasicMatrixView<const T> a, std::span<const T> weights,
                         BasicMatrixView<const T> b, BasicMatrixView<T> c, bool lower_only) {
  for (size_t i = 0; i < a.row_count; i += dot_depth<T>) {
    const size_t row_count = std::min(dot_depth<T>, a.row_count - i);
    const T* block_weights = weights.empty() ? nullptr : &weights[i];
    if (row_count >= lane_count<T>) {
      multiply_dot_block(VectorTag<T>(), a.slice_rows(i, row_count), block_weights,
                         b.slice_rows(i, row_count), c, lower_only);
    } else {
      multiply_dot_block(ScalarTag<T>(), a.slice_rows(i, row_count), block_weights,
                         b.slice_rows(i, row_count), c, lower_only);
    }
  }
}

void multiply_broadcast_doubles(ConstMatrixView a, StridedMatrix<double> b, MatrixView c,
                                bool lower_only) {
  multiply_broadcast_blocks(a, b, c, lower_only);
}

void multiply_broadcast_floats(ConstFloatMatrixView a, StridedMatrix<float> b, FloatMatrixView c,
                               bool lower_only) {
  multiply_broadcast_blocks(a, b, c, lower_only);
}

void multiply_dot_doubles(ConstMatrixView a, std::span<const double> weights, ConstMatrixView b,
                          MatrixView c, bool lower_only) {
  multiply_dot_blocks(a, weights, b, c, lower_only);
}

void multiply_dot_floats(ConstFloatMatrixView a, std::span<const float> weights,
                         ConstFloatMatrixView b, FloatMatrixView c, bool lower_only) {
  multiply_dot_blocks(a, weights, b, c, lower_only);
}

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::common {

HWY_EXPORT(multiply_broadcast_doubles);
void multiply_by_broadcast(ConstMatrixView a, StridedMatrix<double> b, MatrixView c,
                           bool lower_only) {
  HWY_DYNAMIC_DISPATCH(multiply_broadcast_doubles)(a, b, c, lower_only);
}

HWY_EXPORT(multiply_dot_doubles);
void multiply_by_dot_products(ConstMatrixView a, std::span<const double> weights, ConstMatrixView b,
                              MatrixView c, bool lower_only) {
  HWY_DYNAMIC_DISPATCH(multiply_dot_doubles)(a, weights, b, c, lower_only);
}

HWY_EXPORT(multiply_broadcast_floats);
void multiply_by_broadcast(ConstFloatMatrixView a, StridedMatrix<float> b, FloatMatrixView c,
                           bool lower_only) {
  HWY_DYNAMIC_DISPATCH(multiply_broadcast_floats)(a, b, c, lower_only);
}

HWY_EXPORT(multiply_dot_floats);
void multiply_by_dot_products(ConstFloatMatrixView a, std::span<const float> weights,
                              ConstFloatMatrixView b, FloatMatrixView c, bool lower_only) {
  HWY_DYNAMIC_DISPATCH(multiply_dot_floats)(a, weights, b, c, lower_only);
}

}  // namespace melon::common
#endif
