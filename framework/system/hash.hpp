#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace melon::core {

// A 128-bit XXH3 content hash. It is not cryptographic.
struct Hash {
  uint64_t high = 0;
  uint64_t low = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): false positive on the generated comparison with 0
  auto operator<=>(const Hash&) const = default;

  static Hash from_bytes(std::string_view bytes);
  // Returns the hash of this hash followed by the argument.
  Hash combine(std::string_view bytes) const;
  Hash combine(const Hash& other) const;
  Hash combine(uint64_t number) const { return combine(Hash{0, number}); }
  std::string to_hex() const;
};

}  // namespace melon::core
