#include "input/core/simd_scan.hpp"

#include <bit>
#include <cstring>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/core/simd_scan.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace melon::core::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using ByteTag = hn::CappedTag<uint8_t, scan_padding_bytes>;
using Uint64Tag = hn::CappedTag<uint64_t, 8>;
using DoubleTag = hn::Rebind<double, Uint64Tag>;

HWY_INLINE auto load_bytes(const char* text) {
  return hn::LoadU(ByteTag(), reinterpret_cast<const uint8_t*>(text));
}

template <class V>
HWY_INLINE auto match_byte(V bytes, char c) {
  return hn::Eq(bytes, hn::Set(ByteTag(), c));
}

template <class M>
HWY_INLINE uint64_t to_bitmask(M mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(ByteTag(), mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

uint32_t find_stop_character(const char* text, uint32_t offset, StopCharacters stops) {
  for (;; offset += hn::Lanes(ByteTag())) {
    const auto bytes = load_bytes(text + offset);
    auto found = hn::Or(match_byte(bytes, '\n'), match_byte(bytes, '\r'));
    found = hn::Or(found, hn::Or(match_byte(bytes, stops[0]), match_byte(bytes, stops[1])));
    found = hn::Or(found, hn::Or(match_byte(bytes, stops[2]), match_byte(bytes, stops[3])));
    if (const uint64_t bits = to_bitmask(found); bits != 0) return offset + std::countr_zero(bits);
  }
}

// Converts each vector's quote bitmask into a mask of the bytes from an opening quote up to, but
// excluding, its closing quote. This is a prefix XOR, carried from one vector to the next.
class QuoteMaskTracker {
 public:
  HWY_INLINE uint64_t operator()(uint64_t quotes) {
    for (unsigned shift = 1; shift < 64; shift *= 2) quotes ^= quotes << shift;
    quoted_mask_ = quoted_mask_ >> 63U != 0 ? ~quotes : quotes;
    return quoted_mask_;
  }

 private:
  uint64_t quoted_mask_ = 0;
};

uint32_t find_simply_quoted_line_end(const char* text, uint32_t offset, char separator) {
  const size_t last_lane = hn::Lanes(ByteTag()) - 1;
  QuoteMaskTracker compute_quoted_mask;
  // Carry bits from the last byte of the previous vector to the first byte of this one.
  uint64_t cell_begin_carry = 1;
  uint64_t cell_end_carry = 0;
  for (;; offset += last_lane + 1) {
    const auto bytes = load_bytes(text + offset);
    const uint64_t quotes = to_bitmask(match_byte(bytes, '"'));
    const uint64_t separators = to_bitmask(match_byte(bytes, separator));
    const uint64_t line_ends = to_bitmask(hn::Or(match_byte(bytes, '\n'), match_byte(bytes, '\r')));
    const uint64_t inside_quotes = compute_quoted_mask(quotes);
    const uint64_t closing_quotes = quotes & ~inside_quotes;
    const uint64_t error_mask =
        (quotes & inside_quotes & ~(separators << 1U | cell_begin_carry)) |
        ((closing_quotes << 1U | cell_end_carry) & ~(separators | line_ends)) |
        (line_ends & inside_quotes);
    const uint64_t line_mask = (line_ends ^ (line_ends - 1)) & ~uint64_t{0} >> (63 - last_lane);
    if ((error_mask & line_mask) != 0) return 0;
    if (line_ends != 0) return offset + std::countr_zero(line_ends);
    cell_begin_carry = separators >> last_lane;
    cell_end_carry = closing_quotes >> last_lane;
  }
}

template <bool has_quotes>
HWY_INLINE size_t split_line_impl(const char* text, TextSpan line, char separator, TextSpan* cells,
                                  size_t max_cell_count) {
  QuoteMaskTracker compute_quoted_mask;
  size_t count = 0;
  cells[0].begin = line.begin;
  for (uint32_t offset = line.begin; offset < line.end && count < max_cell_count;
       offset += hn::Lanes(ByteTag())) {
    const auto bytes = load_bytes(text + offset);
    uint64_t bits = to_bitmask(match_byte(bytes, separator));
    if (has_quotes) bits &= ~compute_quoted_mask(to_bitmask(match_byte(bytes, '"')));
    if (line.end - offset < 64) bits &= (uint64_t{1} << (line.end - offset)) - 1;
    for (; bits != 0; bits &= bits - 1) {
      const uint32_t position = offset + std::countr_zero(bits);
      cells[count].end = position;
      cells[++count].begin = position + 1;
    }
  }
  cells[count].end = line.end;
  return count + 1;
}

size_t split_line(const char* text, TextSpan line, char separator, TextSpan* cells,
                  size_t max_cell_count) {
  return split_line_impl<false>(text, line, separator, cells, max_cell_count);
}

size_t split_simply_quoted_line(const char* text, TextSpan line, char separator, TextSpan* cells,
                                size_t max_cell_count) {
  const size_t count = split_line_impl<true>(text, line, separator, cells, max_cell_count);
  for (size_t j = 0; j < count; ++j) {
    const uint32_t quote = text[cells[j].begin] == '"' ? 1 : 0;
    cells[j] = {cells[j].begin + quote, cells[j].end - quote};
  }
  return count;
}

HWY_INLINE auto broadcast_byte(uint8_t byte) {
  return hn::Set(Uint64Tag(), 0x0101010101010101U * byte);
}

// An integer n below 2^52 has the same bits as the mantissa of the double 2^52 + n.
template <class V>
HWY_INLINE auto to_double(V integer) {
  const auto shift = hn::Set(DoubleTag(), 0x1p52);
  return hn::Sub(hn::Or(hn::BitCast(DoubleTag(), integer), shift), shift);
}

template <class V>
HWY_INLINE V multiply_by_ten(V v) {
  return hn::Add(hn::ShiftLeft<3>(v), hn::Add(v, v));
}

// Each lane holds 8 digits, one per byte, with the most significant digit in the lowest byte.
// Adjacent groups are combined in three steps.
template <class V>
HWY_INLINE auto combine_digits(V single_digits) {
  const Uint64Tag d;
  const V digit_pairs =
      hn::And(hn::Add(multiply_by_ten(single_digits), hn::ShiftRight<8>(single_digits)),
              hn::Set(d, 0x00FF00FF00FF00FF));
  const V digit_quads = hn::And(
      hn::Add(multiply_by_ten(multiply_by_ten(digit_pairs)), hn::ShiftRight<16>(digit_pairs)),
      hn::Set(d, 0x0000FFFF0000FFFF));
  return hn::MulAdd(to_double(hn::And(digit_quads, hn::Set(d, 0xFFFF))), hn::Set(DoubleTag(), 1e4),
                    to_double(hn::ShiftRight<32>(digit_quads)));
}

// In each lane, `bytes` holds the 8 bytes that end at the end of a cell, `first_byte` the cell's
// first byte and `length` its length. The digits and the power of ten are exact doubles, so their
// quotient is correctly rounded.
template <class V>
HWY_INLINE auto parse_number_lanes(V bytes, V first_byte, V length, char decimal_mark) {
  const Uint64Tag d;
  const DoubleTag double_tag;
  const auto zero = hn::Zero(d);
  const auto one = hn::Set(d, 1);
  const auto minus = hn::VecFromMask(d, hn::Eq(first_byte, hn::Set(d, '-')));
  length = hn::Add(length, minus);
  const auto unused_bits = hn::And(hn::ShiftLeft<3>(hn::Sub(zero, length)), hn::Set(d, 63));
  const auto digits =
      hn::And(hn::Xor(bytes, broadcast_byte('0')), hn::Shl(hn::Not(zero), unused_bits));

  // `mark` has a 1 in each non-digit byte. One such byte is allowed, if it is the decimal mark.
  const auto mark = hn::And(
      hn::ShiftRight<7>(hn::Or(hn::Add(digits, broadcast_byte(0x76)), digits)), broadcast_byte(1));
  const auto has_no_mark = hn::Eq(mark, zero);
  const auto mark_byte = hn::Sub(hn::ShiftLeft<8>(mark), mark);
  const auto before_mark_mask = hn::IfThenZeroElse(has_no_mark, hn::Sub(mark, one));
  auto error_mask =
      hn::Or(hn::And(mark, before_mark_mask), hn::ShiftRight<3>(hn::Sub(length, one)));
  error_mask =
      hn::Or(error_mask, hn::And(mark_byte, hn::Xor(digits, broadcast_byte(decimal_mark ^ '0'))));
  error_mask = hn::Or(error_mask, hn::IfThenElseZero(hn::Eq(length, one), mark));

  const auto packed_digits = hn::Or(hn::ShiftLeft<8>(hn::And(digits, before_mark_mask)),
                                    hn::AndNot(hn::Or(before_mark_mask, mark_byte), digits));
  const auto power = hn::Max(combine_digits(mark), hn::Set(double_tag, 1));
  const auto magnitude = hn::BitCast(d, hn::Div(combine_digits(packed_digits), power));
  const auto not_a_number =
      hn::BitCast(d, hn::Set(double_tag, std::numeric_limits<double>::quiet_NaN()));
  return hn::BitCast(double_tag,
                     hn::IfThenElse(hn::Eq(error_mask, zero),
                                    hn::Or(magnitude, hn::ShiftLeft<63>(minus)), not_a_number));
}

bool parse_short_numbers(const char* text, const TextSpan* cells, size_t stride, size_t count,
                         char decimal_mark, double* numbers) {
  constexpr size_t batch_size = 64;
  const Uint64Tag d;
  const DoubleTag double_tag;
  const size_t lane_count = hn::Lanes(d);
  HWY_ALIGN uint64_t bytes[batch_size];
  HWY_ALIGN uint64_t lengths_and_first_bytes[batch_size];
  HWY_ALIGN double tail_values[8];
  auto failed = hn::FirstN(double_tag, 0);
  for (size_t batch_begin = 0; batch_begin < count; batch_begin += batch_size) {
    const size_t size = HWY_MIN(batch_size, count - batch_begin);
    for (size_t i = 0; i < size; ++i, cells += stride) {
      const TextSpan cell = *cells;
      std::memcpy(&bytes[i], text + cell.end - 8, 8);
      lengths_and_first_bytes[i] =
          uint64_t{cell.size()} << 8U | static_cast<uint8_t>(text[cell.begin]);
    }
    for (size_t i = size; i % lane_count != 0; ++i) {
      bytes[i] = bytes[0];
      lengths_and_first_bytes[i] = lengths_and_first_bytes[0];
    }
    for (size_t i = 0; i < size; i += lane_count) {
      const auto length_and_first_byte = hn::Load(d, lengths_and_first_bytes + i);
      const auto values = parse_number_lanes(
          hn::Load(d, bytes + i), hn::And(length_and_first_byte, hn::Set(d, 0xFF)),
          hn::ShiftRight<8>(length_and_first_byte), decimal_mark);
      failed = hn::Or(failed, hn::IsNaN(values));
      if (i + lane_count <= size) {
        hn::StoreU(values, double_tag, numbers + batch_begin + i);
      } else {
        hn::Store(values, double_tag, tail_values);
        std::memcpy(numbers + batch_begin + i, tail_values, (size - i) * sizeof(double));
      }
    }
  }
  return hn::AllFalse(double_tag, failed);
}

}  // namespace melon::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace melon::core {

HWY_EXPORT(find_stop_character);
HWY_EXPORT(split_line);
HWY_EXPORT(find_simply_quoted_line_end);
HWY_EXPORT(split_simply_quoted_line);
HWY_EXPORT(parse_short_numbers);

uint32_t find_stop_character(const char* text, uint32_t offset, StopCharacters stops) {
  return HWY_DYNAMIC_DISPATCH(find_stop_character)(text, offset, stops);
}

size_t split_line(const char* text, TextSpan line, char separator, TextSpan* cells,
                  size_t max_cell_count) {
  return HWY_DYNAMIC_DISPATCH(split_line)(text, line, separator, cells, max_cell_count);
}

uint32_t find_simply_quoted_line_end(const char* text, uint32_t offset, char separator) {
  return HWY_DYNAMIC_DISPATCH(find_simply_quoted_line_end)(text, offset, separator);
}

size_t split_simply_quoted_line(const char* text, TextSpan line, char separator, TextSpan* cells,
                                size_t max_cell_count) {
  return HWY_DYNAMIC_DISPATCH(split_simply_quoted_line)(text, line, separator, cells,
                                                        max_cell_count);
}

bool parse_short_numbers(const char* text, const TextSpan* cells, size_t stride, size_t count,
                         char decimal_mark, double* numbers) {
  return HWY_DYNAMIC_DISPATCH(parse_short_numbers)(text, cells, stride, count, decimal_mark,
                                                   numbers);
}

}  // namespace melon::core
#endif
