#include "system/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <atomic>
#include <exception>
#include <mutex>

#ifdef MELON_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace melon::core {
namespace {

// ThreadSanitizer cannot see the synchronization inside oneTBB's library, so this file is built
// without it and declares the ordering instead: what precedes release() happens before acquire().
struct OrderingAnnotation {
#ifdef MELON_THREAD_SANITIZER
  void release() { __tsan_release(this); }
  void acquire() { __tsan_acquire(this); }
#else
  void release() {}
  void acquire() {}
#endif
};

// Dynamic scheduling: each idle thread takes the next index.
class ParallelLoop {
 public:
  ParallelLoop(size_t count, const std::function<void(size_t)>& body)
      : end_index_(count), body_(body) {}

  void run() {
    const size_t thread_count =
        std::min<size_t>(end_index_, tbb::this_task_arena::max_concurrency());
    tbb::task_group workers;
    fork_.release();
    for (size_t worker = 1; worker < thread_count; ++worker) {
      workers.run([this] {
        fork_.acquire();
        run_remaining_indices();
        join_.release();
      });
    }
    run_remaining_indices();
    workers.wait();
    join_.acquire();
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  void run_remaining_indices() {
    for (size_t index = next_index_++; index < end_index_; index = next_index_++) {
      try {
        body_(index);
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        if (index < end_index_) {
          end_index_ = index;
          exception_ = std::current_exception();
        }
      }
    }
  }

  std::atomic<size_t> next_index_ = 0;
  std::atomic<size_t> end_index_;
  const std::function<void(size_t)>& body_;
  std::mutex mutex_;
  std::exception_ptr exception_;
  OrderingAnnotation fork_;
  OrderingAnnotation join_;
};

}  // namespace

size_t get_default_thread_count() { return tbb::info::default_concurrency(); }

void run_with_threads(size_t thread_count, const std::function<void()>& function) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, thread_count);
  tbb::task_arena arena(static_cast<int>(thread_count));
  arena.execute(function);
}

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  if (count == 1) {
    body(0);
  } else if (count > 1) {
    tbb::this_task_arena::isolate([&] { ParallelLoop(count, body).run(); });
  }
}

void parallel_for_tasks(size_t count, const std::function<void(size_t)>& body) {
  ParallelLoop(count, body).run();
}

}  // namespace melon::core
