// An LRU cache of kernel matrix rows. Its contents affect only speed, never results.
#pragma once

#include <mutex>
#include <vector>

#include "common/distance/points.hpp"

namespace melon::svm {

using Slab = common::AlignedVector<std::byte>;

// A thread-safe pool of equal-sized slabs, shared by all row caches of one fit.
class SlabPool {
 public:
  SlabPool(size_t slab_bytes, double budget_bytes);

  size_t get_slab_bytes() const { return slab_bytes_; }
  double get_budget_bytes() const { return budget_bytes_; }
  Slab acquire_slab();  // returns an empty slab if the budget is exhausted
  void release_slab(Slab slab);

 private:
  size_t slab_bytes_;
  double budget_bytes_;
  size_t allocated_bytes_ = 0;
  std::mutex mutex_;
  std::vector<Slab> free_slabs_;
};

class RowCache {
 public:
  // When `pool` is exhausted, the cache takes slabs from `parent`, which may be null.
  RowCache(SlabPool& pool, RowCache* parent, size_t row_count, size_t row_bytes);
  RowCache(const RowCache&) = delete;
  RowCache& operator=(const RowCache&) = delete;
  ~RowCache();

  // Returns null if `row` is not cached.
  void* find_row(size_t row) const {
    return slot_by_row_[row] == no_index ? nullptr : slots_[slot_by_row_[row]].bytes;
  }

  // Allocates slots for as many of `rows` as possible, evicting the least recently used rows.
  // Returns the newly allocated rows, which the caller must fill.
  std::vector<common::Index> allocate_rows(common::Indices rows);

 private:
  static constexpr common::Index no_index = UINT32_MAX;

  struct Slot {
    std::byte* bytes = nullptr;
    common::Index row = no_index;
    size_t last_access_time = 0;
  };

  size_t get_rows_per_slab() const { return pool_->get_slab_bytes() / row_bytes_; }
  void evict_row(Slot& slot);
  Slab evict_slab();
  std::vector<common::Index> find_available_slots(size_t requested_count);

  SlabPool* pool_;
  RowCache* parent_;
  size_t row_bytes_;
  size_t clock_ = 0;
  size_t cached_row_count_ = 0;
  std::vector<Slab> slabs_;
  std::vector<Slot> slots_;
  std::vector<common::Index> slot_by_row_;
};

}  // namespace melon::svm
