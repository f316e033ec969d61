#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

namespace melon::core {

// Returns the minimum, in bytes, of physical memory, the cgroup limit, RLIMIT_AS and RLIMIT_DATA.
size_t get_memory_limit();

// Throws an Error with `description` and the size if `bytes` exceeds the available memory.
void check_memory(double bytes, std::string_view description);

// Uninitialized, 64-byte aligned memory. A large buffer is mapped on huge pages, which makes the
// first access several times cheaper, and bypasses the heap allocator.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t bytes);

  template <class T>
  T* get_data() const {
    return static_cast<T*>(memory_.get());
  }
  size_t size() const { return memory_ ? size_ : 0; }
  // Keeps the first `bytes` at the same address and returns the unused huge pages to the system.
  void shrink(size_t bytes);

 private:
  struct Deleter {
    size_t bytes;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Deleter> memory_;
  size_t size_ = 0;
};

// Requests huge pages for the aligned part of the range. Call it before the first access to
// `memory`.
void advise_huge_pages(void* memory, size_t bytes);

template <class T>
void resize_with_huge_pages(std::vector<T>& values, size_t count) {
  values.reserve(count);
  advise_huge_pages(values.data(), count * sizeof(T));
  values.resize(count);
}

}  // namespace melon::core
