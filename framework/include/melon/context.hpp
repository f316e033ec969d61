// Host services: parallel loops, random numbers, the table cache, warnings and logging.
#pragma once

#include <melon/abi.h>

#include <algorithm>
#include <melon/random.hpp>
#include <melon/status.hpp>
#include <melon/table.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace melon {

// Pins an entry of a table's cache in memory. Do not store it in a model.
class CacheEntry {
 public:
  CacheEntry(const melon_host& host, melon_cache_entry* entry) : entry_(entry, host.cache_release) {
    bytes_ = host.cache_bytes(entry, &size_);
  }

  template <class T>
  std::span<const T> as() const {
    return {static_cast<const T*>(bytes_), size_ / sizeof(T)};
  }

 private:
  std::unique_ptr<melon_cache_entry, void (*)(melon_cache_entry*)> entry_;
  const void* bytes_ = nullptr;
  uint64_t size_ = 0;
};

class CacheBuilder {
 public:
  CacheBuilder(const melon_host& host, melon_cache_entry* entry) : host_(&host), entry_(entry) {}

  // Call it once. The memory is uninitialized and 64-byte aligned.
  template <class T>
  std::span<T> allocate(size_t count) const {
    static_assert(std::is_trivially_copyable_v<T>);
    void* bytes = nullptr;
    detail::call_checked(host_->cache_allocate, entry_, count * sizeof(T), &bytes);
    return {static_cast<T*>(bytes), count};
  }

 private:
  const melon_host* host_;
  melon_cache_entry* entry_;
};

class Context {
 public:
  explicit Context(const melon_context& context) : context_(&context) {}

  // Runs body(i) for each i in [0, count), on any thread and in any order. Calls may nest.
  template <class Body>
  void parallel_for(size_t count, const Body& body) const {
    const melon_loop_body trampoline = [](void* user, uint64_t index, melon_error* error) {
      return detail::catch_as_status(error, [&] { (*static_cast<const Body*>(user))(index); });
    };
    detail::call_checked(host().parallel_for, context_, count, trampoline,
                         const_cast<Body*>(&body));
  }

  // Runs body(begin, end) over [0, count) in blocks of `block_size`. For results that do not depend
  // on the thread count, keep one partial sum per block and add them in block order.
  template <class Body>
  void parallel_blocks(size_t count, size_t block_size, const Body& body) const {
    parallel_for((count + block_size - 1) / block_size,
                 [&](size_t b) { body(b * block_size, std::min(count, (b + 1) * block_size)); });
  }

  // Use a different `stream` for each independent unit of work.
  Random random(uint64_t stream = 0) const { return Random(host().random(context_, stream, 0)); }

  void stop_if_cancelled() const {
    if (host().cancelled(context_) != 0) throw Cancelled();
  }

  // Throws an Error with `what` and the size if `bytes` exceeds the available memory.
  void check_memory(double bytes, const std::string& what) const {
    detail::call_checked(host().check_memory, context_, bytes, what.c_str());
  }

  // Call these four outside parallel_for, so that their order is deterministic.
  void warn(const std::string& message) const { host().warn(context_, message.c_str()); }
  void log(const std::string& line) const { host().log(context_, line.c_str()); }
  void curve(const char* name, size_t step, double value) const {
    host().curve(context_, name, step, value);
  }
  void iterations(size_t count) const { host().iterations(context_, count); }

  // Returns the cache entry of `table` for a versioned `key`, calling build(CacheBuilder) on a
  // miss. The entry must depend only on the cells and `key`.
  template <class Build>
  CacheEntry cached(Table table, const std::string& key, const Build& build) const {
    auto build_entry = [&](melon_cache_entry* entry) { build(CacheBuilder(host(), entry)); };
    const melon_cache_builder trampoline = [](void* user, melon_cache_entry* entry,
                                              melon_error* error) {
      return detail::catch_as_status(error,
                                     [&] { (*static_cast<decltype(build_entry)*>(user))(entry); });
    };
    melon_cache_entry* entry = nullptr;
    detail::call_checked(host().cache_acquire, context_, &table.abi(), key.c_str(), trampoline,
                         &build_entry, &entry);
    return {host(), entry};
  }

  // Returns the host's extension called `name`, or nullopt if the host lacks it or predates
  // ABI 1.1. A function that the host's version of the struct lacks is null.
  template <class Extension>
  std::optional<Extension> get_extension(const char* name) const {
    const auto lookup = detail::copy_versioned_struct(host()).get_extension;
    const void* extension = lookup != nullptr ? lookup(context_, name) : nullptr;
    if (extension == nullptr) return {};
    return detail::copy_versioned_struct(*static_cast<const Extension*>(extension));
  }

  const melon_context* abi() const { return context_; }
  const melon_host& host() const { return *context_->host; }

 private:
  const melon_context* context_;
};

// The input of fit: the training rows, the problem and optional validation rows.
struct Training : Rows {
  Problem problem;
  std::optional<Rows> validation = {};
  bool will_describe = false;  // if false, skip work that only describe needs

  // The total weight of each class.
  std::vector<double> class_weights() const {
    std::vector<double> totals(problem.classes);
    for (size_t i = 0; i < size(); ++i) totals[label(i)] += weight(i);
    return totals;
  }

  static Training from(const melon_training& source) {
    const melon_training training = detail::copy_versioned_struct(source);
    Training view{Rows::from(*training.rows), Problem::from(*training.problem)};
    if (training.validation != nullptr) view.validation = Rows::from(*training.validation);
    view.will_describe = training.will_describe != 0;
    return view;
  }

  // Calls callback(const melon_training*). The pointer is valid only during the call.
  template <class Callback>
  void with_abi(const Callback& callback) const {
    const melon_problem abi_problem = problem.abi();
    const melon_rows abi_rows = abi();
    const melon_rows abi_validation = validation ? validation->abi() : melon_rows{};
    const melon_training training{sizeof training, will_describe ? 1U : 0U, &abi_problem, &abi_rows,
                                  validation ? &abi_validation : nullptr};
    callback(&training);
  }
};

}  // namespace melon
