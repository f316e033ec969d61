// Parallel loops on oneTBB.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace melon::core {

// Returns the number of cores that this process may use.
size_t get_default_thread_count();

// Runs `function` so that its parallel loops use `thread_count` threads, which may exceed the core
// count.
void run_with_threads(size_t thread_count, const std::function<void()>& function);

// Runs body(i) for each i in [0, count), starting the indices in order, and waits. Calls may nest.
// A waiting thread steals no work from outer loops, so it is safe to call with a lock held. After
// an exception no higher index starts, and the exception of the lowest index is rethrown.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

// Like parallel_for, for the outermost loop, with no lock held. An idle thread steals work from the
// loops nested in the iterations that are still running.
void parallel_for_tasks(size_t count, const std::function<void(size_t)>& body);

// Runs body(begin, end) over [0, count) in blocks of `block_size`.
template <class Body>
void parallel_for_blocks(size_t count, size_t block_size, const Body& body) {
  parallel_for((count + block_size - 1) / block_size,
               [&](size_t b) { body(b * block_size, std::min(count, (b + 1) * block_size)); });
}

}  // namespace melon::core
