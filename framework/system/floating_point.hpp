#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace melon::core {

// True if `numbers` has no NaN or infinity. It tests the exponent bits so that the loop vectorizes,
// because it runs on entire tables.
inline bool are_all_finite(std::span<const double> numbers) {
  constexpr uint64_t exponent_bits = 0x7FF0'0000'0000'0000;
  constexpr uint64_t exponent_one = 0x0010'0000'0000'0000;
  uint64_t carries = 0;
  for (const double number : numbers) {
    carries |= (std::bit_cast<uint64_t>(number) & exponent_bits) + exponent_one;
  }
  return carries >> 63U == 0;
}

}  // namespace melon::core
