#include "table/table_cache.hpp"

#include <atomic>

namespace {

std::atomic<size_t> total_cached_bytes = 0;

std::atomic<size_t>& get_cache_budget() {
  static std::atomic<size_t> bytes = melon::core::get_memory_limit() / 4;
  return bytes;
}

}  // namespace

void melon_cache_entry::allocate(size_t byte_count) {
  melon::core::check_memory(static_cast<double>(byte_count), "the table's cache entry " + key);
  const size_t previous_size = bytes.size();
  bytes = melon::core::Buffer(byte_count);
  total_cached_bytes += byte_count - previous_size;
}

melon_cache_entry::~melon_cache_entry() { total_cached_bytes -= bytes.size(); }

namespace melon::core {
namespace {

melon_cache_entry* retain_entry(melon_cache* cache, const std::string& key) {
  const auto make_entry = [&] {
    auto entry = std::make_unique<melon_cache_entry>();
    entry->owner = cache;
    entry->key = key;
    return entry;
  };
  if (cache == nullptr) return make_entry().release();
  const std::scoped_lock lock(cache->mutex);
  auto& entry = cache->entries[key];
  if (!entry) entry = make_entry();
  ++entry->reference_count;
  return entry.get();
}

}  // namespace

melon_cache_entry* acquire_cache_entry(melon_cache* cache, const std::string& key,
                                       const std::function<void(melon_cache_entry*)>& build) {
  std::unique_ptr<melon_cache_entry, void (*)(melon_cache_entry*)> entry(retain_entry(cache, key),
                                                                         release_cache_entry);
  const std::scoped_lock lock(entry->build_mutex);
  if (!entry->is_built) build(entry.get());
  entry->is_built = true;
  return entry.release();
}

void release_cache_entry(melon_cache_entry* entry) {
  melon_cache* cache = entry->owner;
  if (cache == nullptr) {
    delete entry;
    return;
  }
  const std::scoped_lock lock(cache->mutex);
  if (--entry->reference_count == 0 &&
      (!entry->is_built || total_cached_bytes > get_cache_budget())) {
    cache->entries.erase(cache->entries.find(entry->key));
  }
}

size_t set_cache_budget(size_t bytes) { return get_cache_budget().exchange(bytes); }

}  // namespace melon::core
