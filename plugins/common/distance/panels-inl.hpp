// SIMD loops over panels, for code that Highway compiles once per CPU target.
#if defined(MELON_DISTANCE_PANELS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef MELON_DISTANCE_PANELS_INL_HPP
#undef MELON_DISTANCE_PANELS_INL_HPP
#else
#define MELON_DISTANCE_PANELS_INL_HPP
#endif

#include <hwy/highway.h>

#include <array>

#include "common/distance/panels.hpp"

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {

// The accumulators of a tile must fit in vector registers: 32 on AVX-512, 16 on the other targets.
inline constexpr size_t rows_per_tile = 4;
inline constexpr size_t vectors_per_tile = HWY_TARGET <= HWY_AVX3 ? 4 : 2;

// Divides `point_count` points times one panel of T into tiles, and calls
// process_tile<row_count>(first point index, first lane) for each.
template <class T, class Tile>
HWY_INLINE void for_each_tile(size_t point_count, const Tile& process_tile) {
  const size_t lane_count = hwy::HWY_NAMESPACE::Lanes(hwy::HWY_NAMESPACE::ScalableTag<T>());
  for (size_t lane = 0; lane < panel_width; lane += vectors_per_tile * lane_count) {
    size_t i = 0;
    for (; i + rows_per_tile <= point_count; i += rows_per_tile)
      process_tile.template operator()<rows_per_tile>(i, lane);
    for (; i < point_count; ++i) process_tile.template operator()<1>(i, lane);
  }
}

// Returns one bit per lane, for up to 16 lanes. Loading more bytes than were stored would cause a
// store-forwarding stall.
template <class D, class Mask>
HWY_INLINE uint64_t to_bitmask(D d, Mask mask) {
  std::array<uint8_t, 8> bytes{};
  const size_t byte_count = hwy::HWY_NAMESPACE::StoreMaskBits(d, mask, bytes.data());
  return bytes[0] | (byte_count > 1 ? uint64_t{bytes[1]} << 8U : 0);
}

}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
