// The allocator behind AlignedVector, HugePageVector and ScratchBuffer.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>
#include <vector>

namespace melon::common {

enum class AllocationPolicy {
  // The alignment of the element type. This is the fastest to allocate.
  element_aligned,
  // Aligned to a cache line, so that SIMD loads do not cross lines.
  cache_aligned,
  // Like cache_aligned, and requests transparent huge pages, because page faults on small pages
  // cost more than many passes over the data.
  huge_pages,
};

// Requests huge pages for the whole 2 MB pages in [memory, memory + byte_count).
inline void request_huge_pages(void* memory, size_t byte_count) {
  constexpr size_t huge_page_bytes = size_t{2} << 20U;
  if (std::align(huge_page_bytes, huge_page_bytes, memory, byte_count) != nullptr)
    madvise(memory, byte_count / huge_page_bytes * huge_page_bytes, MADV_HUGEPAGE);
}

template <class T, AllocationPolicy policy>
class UninitializedAllocator {
 public:
  using value_type = T;
  template <class U>
  struct rebind {
    using other = UninitializedAllocator<U, policy>;
  };

  UninitializedAllocator() = default;
  template <class U>
  explicit UninitializedAllocator(const UninitializedAllocator<U, policy>& /*other*/) {}

  static T* allocate(size_t element_count) {
    if constexpr (policy == AllocationPolicy::element_aligned) {
      return std::allocator<T>().allocate(element_count);
    } else {
      const size_t byte_count = element_count * sizeof(T);
      void* memory = ::operator new(byte_count, cache_line_alignment);
      if constexpr (policy == AllocationPolicy::huge_pages) request_huge_pages(memory, byte_count);
      return static_cast<T*>(memory);
    }
  }

  static void deallocate(T* elements, size_t element_count) {
    if constexpr (policy == AllocationPolicy::element_aligned) {
      std::allocator<T>().deallocate(elements, element_count);
    } else {
      ::operator delete(elements, cache_line_alignment);
    }
  }

  // Default initialization, where std::allocator would write zeros.
  template <class U>
  static void construct(U* element) {
    ::new (static_cast<void*>(element)) U;
  }

  bool operator==(const UninitializedAllocator&) const = default;

 private:
  static constexpr std::align_val_t cache_line_alignment{64};
};

// A vector whose new elements are uninitialized unless a value is passed.
template <class T, AllocationPolicy policy>
using UninitializedVector = std::vector<T, UninitializedAllocator<T, policy>>;

}  // namespace melon::common
