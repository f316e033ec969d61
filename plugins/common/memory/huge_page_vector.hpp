// Uninitialized storage for large numeric arrays, aligned to a cache line and on huge pages.
#pragma once

#include "common/memory/uninitialized_vector.hpp"

namespace melon::common {

template <class T>
using HugePageVector = UninitializedVector<T, AllocationPolicy::huge_pages>;

}  // namespace melon::common
