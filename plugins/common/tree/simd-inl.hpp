// SIMD types and helpers for the trees' inner loops. Highway compiles this once per target.
#if defined(MELON_TREE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef MELON_TREE_SIMD_INL
#undef MELON_TREE_SIMD_INL
#else
#define MELON_TREE_SIMD_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>

HWY_BEFORE_NAMESPACE();
namespace melon::common::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> double_tag;
constexpr hn::RebindToSigned<decltype(double_tag)> integer_tag;
constexpr size_t lane_count = hn::MaxLanes(double_tag);
using DoubleVector = hn::Vec<decltype(double_tag)>;
using IntegerVector = hn::Vec<decltype(integer_tag)>;
using Mask = hn::Mask<decltype(integer_tag)>;

HWY_INLINE DoubleVector splat_double(double value) { return hn::Set(double_tag, value); }
HWY_INLINE IntegerVector splat_integer(int64_t value) { return hn::Set(integer_tag, value); }
HWY_INLINE IntegerVector get_low_32_bits(IntegerVector words) {
  return words & splat_integer(UINT32_MAX);
}
// Shifts as unsigned integers, which takes one AVX2 instruction.
HWY_INLINE IntegerVector shift_right_logical(IntegerVector words, IntegerVector bit_counts) {
  constexpr hn::RebindToUnsigned<decltype(double_tag)> unsigned_tag;
  return hn::BitCast(integer_tag,
                     hn::BitCast(unsigned_tag, words) >> hn::BitCast(unsigned_tag, bit_counts));
}
// `x` must be an integer in [0, 2^32). Adding 2^52 moves it to the low bits of the mantissa.
HWY_INLINE IntegerVector to_integer(DoubleVector x) {
  return get_low_32_bits(hn::BitCast(integer_tag, x + splat_double(0x1p52)));
}

// Selects the first min(remaining_count, lane_count) lanes.
HWY_INLINE Mask make_tail_mask(size_t remaining_count) {
  return hn::FirstN(integer_tag, std::min(remaining_count, lane_count));
}

// Returns one bit per lane.
HWY_INLINE uint8_t to_bitmask(Mask mask) {
  std::array<uint8_t, 8> bits{};
  hn::StoreMaskBits(integer_tag, mask, bits.data());
  return bits[0];
}

// Highway 1.0's Iota and Compress copy their constants to the stack on every call, which costs more
// than the loops that use them. make_iota and compress_store avoid that copy.

// Returns {first, first + 1, ...}.
HWY_INLINE IntegerVector make_iota(int64_t first) {
  alignas(64) static constexpr std::array<int64_t, 8> lane_indices{0, 1, 2, 3, 4, 5, 6, 7};
  return hn::Load(integer_tag, lane_indices.data()) + splat_integer(first);
}

// Writes the `selected` lanes contiguously to `output` and returns their count. May overwrite up to
// lane_count elements.
HWY_INLINE size_t compress_store(IntegerVector values, Mask selected, int64_t* output) {
  static constexpr auto permutations = [] {
    std::array<std::array<uint8_t, 8>, 256> table{};
    for (size_t mask = 0; mask < table.size(); ++mask) {
      for (size_t lane = 0, next = 0; lane < 8; ++lane) {
        if ((mask >> lane & 1U) != 0) table[mask][next++] = lane;
      }
    }
    return std::bit_cast<std::array<int64_t, 256>>(table);
  }();
  const uint8_t bits = to_bitmask(selected);
  const IntegerVector source_lanes =
      shift_right_logical(splat_integer(permutations[bits]), hn::ShiftLeft<3>(make_iota(0))) &
      splat_integer(7);
  hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(integer_tag, source_lanes)),
             integer_tag, output);
  return std::popcount(bits);
}

}  // namespace
}  // namespace melon::common::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
