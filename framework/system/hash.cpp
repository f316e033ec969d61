#include "system/hash.hpp"

#include <xxhash.h>

#include <array>

#include "text/format.hpp"

namespace melon::core {

Hash Hash::from_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

Hash Hash::combine(std::string_view bytes) const { return combine(from_bytes(bytes)); }

Hash Hash::combine(const Hash& other) const {
  const std::array<uint64_t, 4> halves{high, low, other.high, other.low};
  return from_bytes({reinterpret_cast<const char*>(halves.data()), sizeof halves});
}

std::string Hash::to_hex() const { return format_text("{:016x}{:016x}", high, low); }

}  // namespace melon::core
