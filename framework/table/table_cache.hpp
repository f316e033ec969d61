// Caches data that plugins derive from a table's cells, for reuse by other fits on that table.
#pragma once

#include <melon/abi.h>

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "system/memory.hpp"

// These define the ABI's opaque types, so they are in the global namespace.
struct melon_cache_entry {
  melon_cache* owner = nullptr;  // null if the table has no cache
  std::string key;
  size_t reference_count = 0;  // guarded by owner->mutex
  std::mutex build_mutex;
  bool is_built = false;
  melon::core::Buffer bytes;

  void allocate(size_t byte_count);
  ~melon_cache_entry();
};

struct melon_cache {
  std::mutex mutex;
  std::map<std::string, std::unique_ptr<melon_cache_entry>, std::less<>> entries;
};

namespace melon::core {

// Returns the entry for `key` with its reference count incremented, after `build` has run for it on
// this thread or another.
melon_cache_entry* acquire_cache_entry(melon_cache* cache, const std::string& key,
                                       const std::function<void(melon_cache_entry*)>& build);

// Decrements the reference count. An unreferenced entry is kept only if the total size of all
// tables' entries is within the cache budget.
void release_cache_entry(melon_cache_entry* entry);

// The default budget is a quarter of the memory limit. Returns the previous budget.
size_t set_cache_budget(size_t bytes);

}  // namespace melon::core
