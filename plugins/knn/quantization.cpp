#include "knn/quantization.hpp"

#include <bit>
#include <cmath>

#include "common/distance/panels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "knn/quantization.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "common/distance/panels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::knn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using common::panel_width;
using common::HWY_NAMESPACE::for_each_tile;
using common::HWY_NAMESPACE::vectors_per_tile;
using FloatTag = hn::ScalableTag<float>;
using PackedWordTag = hn::ScalableTag<PackedWord>;

// At this norm no coordinate overflows 16 bits and no dot product overflows 32 bits. Rounding moves
// a segment by at most sqrt(columns_per_segment) / 2 steps, which determines quantization_error.
constexpr float quantized_norm = 32000;

HWY_INLINE float quantize_segment(std::span<const float> point, const float* center,
                                  PackedWord* segment) {
  const FloatTag d;
  const auto load_centered = [&](size_t j) HWY_ATTR {
    return hn::Sub(hn::LoadU(d, &point[j]), hn::LoadU(d, center + j));
  };
  auto squares = hn::Zero(d);
  for (size_t j = 0; j < point.size(); j += hn::Lanes(d)) {
    squares = hn::MulAdd(load_centered(j), load_centered(j), squares);
  }
  const float squared_norm = hn::GetLane(hn::SumOfLanes(d, squares));
  const float step_size = std::sqrt(std::max(squared_norm, 1e-32F)) / quantized_norm;
  segment[0] = std::bit_cast<PackedWord>(step_size);
  segment[1] = std::bit_cast<PackedWord>(squared_norm * (1 - quantization_error));

  const size_t half_size = point.size() / 2;
  const auto scale = hn::Set(d, 1 / step_size);
  for (size_t j = 0; j < half_size; j += hn::Lanes(d)) {
    const auto low = hn::NearestInt(hn::Mul(load_centered(j), scale));
    const auto high = hn::NearestInt(hn::Mul(load_centered(half_size + j), scale));
    hn::StoreU(hn::Or(hn::ShiftLeft<16>(high), hn::And(low, hn::Set(PackedWordTag(), 0xFFFF))),
               PackedWordTag(), segment + 2 + j);
  }
  return squared_norm;
}

float quantize_point(std::span<const float> point, const float* center, PackedWord* words) {
  float squared_norm = 0;
  for (size_t j = 0; j < point.size(); j += columns_per_segment, words += words_per_segment) {
    squared_norm += quantize_segment(
        point.subspan(j, std::min(columns_per_segment, point.size() - j)), center + j, words);
  }
  return squared_norm;
}

// Adds to each lane of `sum` the product of the low 16-bit halves of `a` and `b` and the product of
// their high halves.
HWY_INLINE hn::Vec<PackedWordTag> add_products(hn::Vec<PackedWordTag> a, hn::Vec<PackedWordTag> b,
                                               hn::Vec<PackedWordTag> sum) {
#if HWY_TARGET == HWY_SCALAR
  const PackedWord x = hn::GetLane(a);
  const PackedWord y = hn::GetLane(b);
  const PackedWord products =
      static_cast<int16_t>(x) * static_cast<int16_t>(y) + (x >> 16) * (y >> 16);
  return hn::Add(sum, hn::Set(PackedWordTag(), products));
#else
  const hn::Repartition<int16_t, PackedWordTag> int16_tag;
  auto odd_sums = hn::Zero(PackedWordTag());
  sum = hn::ReorderWidenMulAccumulate(PackedWordTag(), hn::BitCast(int16_tag, a),
                                      hn::BitCast(int16_tag, b), sum, odd_sums);
  return hn::RearrangeToOddPlusEven(sum, odd_sums);
#endif
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop a vector's attributes.
template <size_t row_count>
HWY_INLINE void add_tile(const PackedWord* const* segments, const PackedWord* panel,
                         size_t word_count, float* sums) {
  const FloatTag d;
  const auto load_words = [&](size_t w, size_t v) HWY_ATTR {
    return hn::LoadU(PackedWordTag(), panel + w * panel_width + v * hn::Lanes(d));
  };
  hn::Vec<PackedWordTag> dots[row_count][vectors_per_tile];
  for (size_t r = 0; r < row_count; ++r) {
    for (size_t v = 0; v < vectors_per_tile; ++v) dots[r][v] = hn::Zero(PackedWordTag());
  }
#pragma GCC unroll 4  // GCC copies every accumulator once per iteration
  for (size_t w = 2; w < word_count; ++w) {
    for (size_t r = 0; r < row_count; ++r) {
      for (size_t v = 0; v < vectors_per_tile; ++v) {
        dots[r][v] =
            add_products(hn::Set(PackedWordTag(), segments[r][w]), load_words(w, v), dots[r][v]);
      }
    }
  }
  for (size_t r = 0; r < row_count; ++r) {
    const auto twice_step_size = hn::Set(d, 2 * std::bit_cast<float>(segments[r][0]));
    const auto squared_norm = hn::Set(d, std::bit_cast<float>(segments[r][1]));
    for (size_t v = 0; v < vectors_per_tile; ++v) {
      const auto dot = hn::Mul(hn::ConvertTo(d, dots[r][v]), hn::BitCast(d, load_words(0, v)));
      const auto squares = hn::Add(squared_norm, hn::BitCast(d, load_words(1, v)));
      float* sum = sums + r * panel_width + v * hn::Lanes(d);
      hn::StoreU(hn::Add(hn::LoadU(d, sum), hn::NegMulAdd(dot, twice_step_size, squares)), d, sum);
    }
  }
}
// NOLINTEND(modernize-avoid-c-arrays)

void add_segment_distances(std::span<const PackedWord* const> segments, const PackedWord* panel,
                           size_t word_count, float* sums) {
  for_each_tile<PackedWord>(segments.size(), [&]<size_t row_count>(size_t i, size_t lane) HWY_ATTR {
    add_tile<row_count>(&segments[i], panel + lane, word_count, sums + i * panel_width + lane);
  });
}

}  // namespace melon::knn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::knn {

HWY_EXPORT(quantize_point);
HWY_EXPORT(add_segment_distances);

float quantize_point(std::span<const float> point, const float* center, PackedWord* words) {
  return HWY_DYNAMIC_DISPATCH(quantize_point)(point, center, words);
}

void add_segment_distances(std::span<const PackedWord* const> segments, const PackedWord* panel,
                           size_t word_count, float* sums) {
  HWY_DYNAMIC_DISPATCH(add_segment_distances)(segments, panel, word_count, sums);
}

}  // namespace melon::knn
#endif
