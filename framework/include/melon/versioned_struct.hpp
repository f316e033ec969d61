// Reads an ABI struct that the other side may have compiled with fewer or more fields.
#pragma once

#include <cstring>

namespace melon::detail {

// Reads only the first `source.size` bytes. The fields beyond them are zero in the copy, whose own
// `size` is that of Struct.
template <class Struct>
Struct copy_versioned_struct(const Struct& source) {
  if (source.size == sizeof(Struct)) return source;
  Struct copy{};
  std::memcpy(&copy, &source, source.size < sizeof copy ? source.size : sizeof copy);
  copy.size = sizeof copy;
  return copy;
}

}  // namespace melon::detail
