// The part of a run that one process executes.
#pragma once

#include <cstddef>

namespace melon::core {

// Round-robin assignment: task i belongs to shard i % count + 1.
struct Shard {
  size_t number = 0;  // 1-based
  size_t count = 0;   // 0: the run is not sharded

  bool contains_task(size_t task_index) const {
    return count == 0 || task_index % count == number - 1;
  }
};

inline constexpr size_t max_shard_count = 10'000;

}  // namespace melon::core
