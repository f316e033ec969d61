// Uninitialized storage for SIMD code, aligned to a cache line.
#pragma once

#include "common/memory/uninitialized_vector.hpp"

namespace melon::common {

template <class T>
using AlignedVector = UninitializedVector<T, AllocationPolicy::cache_aligned>;

}  // namespace melon::common
