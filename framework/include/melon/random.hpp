// Random distributions that give the same values with every compiler, unlike those of <random>.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

namespace melon {

// SplitMix64: the value at any position of a stream can be computed directly.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  static uint64_t at(uint64_t seed, uint64_t position) {
    uint64_t z = seed + (position + 1) * increment;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  uint64_t bits() { return at(std::exchange(state_, state_ + increment), 0); }

  // Returns an integer in [0, count). The bias, count / 2^64, is negligible.
  uint64_t below(uint64_t count) {
    return static_cast<uint64_t>((static_cast<__uint128_t>(bits()) * count) >> 64U);
  }

  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  // With mean 1.
  double exponential() { return -std::log1p(-uniform()); }

  // With mean 0 and variance 1.
  double normal() {
    const double radius = std::sqrt(2 * exponential());
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class Range>
  void shuffle(Range& items) {
    for (uint64_t remaining_count = items.size(); remaining_count > 1; --remaining_count) {
      std::swap(items[remaining_count - 1], items[below(remaining_count)]);
    }
  }

 private:
  static constexpr uint64_t increment = 0x9E3779B97F4A7C15U;
  uint64_t state_;
};

}  // namespace melon
