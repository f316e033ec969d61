// An uninitialized buffer that is reused between calls and only grows.
#pragma once

#include "common/memory/uninitialized_vector.hpp"

namespace melon::common {

// SIMD code may read or write this many elements past the end of an array.
inline constexpr size_t simd_padding = 16;

template <class T>
class ScratchBuffer {
 public:
  // Returns storage for at least `count` + simd_padding elements. The previous contents are lost if
  // the buffer has to grow.
  T* acquire(size_t count) {
    if (count + simd_padding >= storage_.size()) storage_ = Storage(count + simd_padding + 1);
    return storage_.data();
  }
  T* data() { return storage_.data(); }
  const T* data() const { return storage_.data(); }

 private:
  // Every tree allocates many small buffers, for which aligned allocation would be slower.
  using Storage = UninitializedVector<T, AllocationPolicy::element_aligned>;

  Storage storage_;
};

}  // namespace melon::common
