#include "svm/row_cache.hpp"

#include <algorithm>

namespace melon::svm {

using common::Index;

SlabPool::SlabPool(size_t slab_bytes, double budget_bytes)
    : slab_bytes_(slab_bytes), budget_bytes_(budget_bytes) {}

Slab SlabPool::acquire_slab() {
  const std::scoped_lock lock(mutex_);
  if (!free_slabs_.empty()) {
    Slab slab = std::move(free_slabs_.back());
    free_slabs_.pop_back();
    return slab;
  }
  if (static_cast<double>(allocated_bytes_ + slab_bytes_) > budget_bytes_) return {};
  allocated_bytes_ += slab_bytes_;
  return Slab(slab_bytes_);
}

void SlabPool::release_slab(Slab slab) {
  const std::scoped_lock lock(mutex_);
  free_slabs_.push_back(std::move(slab));
}

RowCache::RowCache(SlabPool& pool, RowCache* parent, size_t row_count, size_t row_bytes)
    : pool_(&pool), parent_(parent), row_bytes_(row_bytes), slot_by_row_(row_count, no_index) {}

RowCache::~RowCache() {
  for (Slab& slab : slabs_) pool_->release_slab(std::move(slab));
}

void RowCache::evict_row(Slot& slot) {
  if (slot.row == no_index) return;
  slot_by_row_[slot.row] = no_index;
  slot.row = no_index;
  --cached_row_count_;
}

// Evicts from the outermost cache first, because its rows are the last to be needed again.
Slab RowCache::evict_slab() {
  Slab slab = parent_ != nullptr ? parent_->evict_slab() : Slab();
  if (!slab.empty() || slabs_.empty()) return slab;
  for (size_t r = 0; r < get_rows_per_slab(); ++r) {
    evict_row(slots_.back());
    slots_.pop_back();
  }
  slab = std::move(slabs_.back());
  slabs_.pop_back();
  return slab;
}

// Returns up to `requested_count` slots: empty ones first, then the least recently used.
std::vector<Index> RowCache::find_available_slots(size_t requested_count) {
  while (slots_.size() < cached_row_count_ + requested_count) {
    Slab slab = pool_->acquire_slab();
    if (slab.empty() && parent_ != nullptr) slab = parent_->evict_slab();
    if (slab.empty()) break;
    for (size_t r = 0; r < get_rows_per_slab(); ++r) slots_.push_back({&slab[r * row_bytes_]});
    slabs_.push_back(std::move(slab));
  }
  const size_t access_time_limit =
      slots_.size() >= cached_row_count_ + requested_count ? 1 : clock_;
  std::vector<Index> slots;
  for (Index s = 0; s < slots_.size(); ++s) {
    if (slots_[s].last_access_time < access_time_limit) slots.push_back(s);
  }
  std::ranges::stable_sort(slots, {}, [&](Index s) { return slots_[s].last_access_time; });
  slots.resize(std::min(requested_count, slots.size()));
  return slots;
}

std::vector<Index> RowCache::allocate_rows(common::Indices rows) {
  ++clock_;
  std::vector<Index> uncached_rows;
  for (const Index row : rows) {
    if (slot_by_row_[row] == no_index) {
      uncached_rows.push_back(row);
    } else {
      slots_[slot_by_row_[row]].last_access_time = clock_;
    }
  }
  if (uncached_rows.empty()) return uncached_rows;
  const std::vector<Index> slots = find_available_slots(uncached_rows.size());
  uncached_rows.resize(slots.size());
  for (size_t m = 0; m < uncached_rows.size(); ++m) {
    Slot& slot = slots_[slots[m]];
    evict_row(slot);
    slot = {slot.bytes, uncached_rows[m], clock_};
    slot_by_row_[uncached_rows[m]] = slots[m];
    ++cached_row_count_;
  }
  return uncached_rows;
}

}  // namespace melon::svm
