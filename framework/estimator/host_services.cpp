#include "estimator/host_services.hpp"

#include <melon/random.hpp>
#include <melon/status.hpp>
#include <melon/versioned_struct.hpp>

#include "estimator/member_services.hpp"
#include "system/memory.hpp"
#include "system/parallel.hpp"
#include "table/table_cache.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

using detail::catch_as_status;

uint32_t is_cancelled(const melon_context* context) {
  const std::atomic<bool>* flag = to_plugin_context(context).call.cancellation_flag;
  return flag != nullptr && flag->load(std::memory_order_relaxed) ? 1 : 0;
}

melon_status run_parallel_loop(const melon_context* context, uint64_t count, melon_loop_body body,
                               void* user, melon_error* error) {
  return catch_as_status(error, [&] {
    parallel_for(count, [&](size_t index) {
      if (is_cancelled(context) != 0) throw Cancelled();
      detail::call_checked(
          body, user,
          to_plugin_context(context).call.reverse_loop_order ? count - 1 - index : index);
    });
  });
}

uint64_t generate_random_bits(const melon_context* context, uint64_t stream, uint64_t position) {
  return Random::at(Random::at(to_plugin_context(context).call.seed, stream), position);
}

melon_status check_available_memory(const melon_context* /*context*/, double bytes,
                                    const char* what, melon_error* error) {
  return catch_as_status(error, [&] { check_memory(bytes, what); });
}

void record_warning(const melon_context* context, const char* message) {
  TrainingLog* training_log = to_plugin_context(context).call.training_log;
  if (training_log == nullptr) return;
  const std::scoped_lock lock(training_log->mutex);
  training_log->warnings.insert(to_plugin_context(context).plugin->name + ": " + message);
}

template <class Update>
void update_training_log(const melon_context* context, const Update& update) {
  const CallContext& call = to_plugin_context(context).call;
  if (call.training_log == nullptr || !call.is_outermost) return;
  const std::scoped_lock lock(call.training_log->mutex);
  update(*call.training_log, call.class_index);
}

void record_log_line(const melon_context* context, const char* line) {
  update_training_log(context, [&](TrainingLog& training_log, std::optional<size_t> class_index) {
    if (training_log.write_line)
      training_log.write_line(class_index ? format_text("class {}: {}", *class_index + 1, line)
                                          : line);
  });
}

void record_curve_point(const melon_context* context, const char* name, uint64_t step,
                        double value) {
  update_training_log(context, [&](TrainingLog& training_log, std::optional<size_t> class_index) {
    training_log.curves.push_back({name, step, value, class_index});
  });
}

void record_iteration_count(const melon_context* context, uint64_t count) {
  update_training_log(
      context, [&](TrainingLog& training_log, std::optional<size_t> /*class_index*/) {
        training_log.iteration_count = std::max(training_log.iteration_count.value_or(0), count);
      });
}

melon_status acquire_cache_entry(const melon_context* /*context*/, const melon_table* table,
                                 const char* key, melon_cache_builder build, void* user,
                                 melon_cache_entry** entry, melon_error* error) {
  return catch_as_status(error, [&] {
    *entry = core::acquire_cache_entry(
        detail::copy_versioned_struct(*table).cache, key,
        [&](melon_cache_entry* new_entry) { detail::call_checked(build, user, new_entry); });
  });
}

melon_status allocate_cache_entry(melon_cache_entry* entry, uint64_t count, void** bytes,
                                  melon_error* error) {
  return catch_as_status(error, [&] {
    entry->allocate(count);
    *bytes = entry->bytes.get_data<void>();
  });
}

const void* get_cache_entry_bytes(const melon_cache_entry* entry, uint64_t* count) {
  *count = entry->bytes.size();
  return entry->bytes.get_data<void>();
}

// ABI 1.1 defines no host extension, so every name is unknown.
const void* find_host_extension(const melon_context* /*context*/, const char* /*name*/) {
  return nullptr;
}

constexpr melon_host host_services{sizeof(melon_host),
                                   run_parallel_loop,
                                   generate_random_bits,
                                   is_cancelled,
                                   check_available_memory,
                                   record_warning,
                                   record_log_line,
                                   record_curve_point,
                                   record_iteration_count,
                                   acquire_cache_entry,
                                   allocate_cache_entry,
                                   get_cache_entry_bytes,
                                   release_cache_entry,
                                   fit_member,
                                   predict_member,
                                   save_member,
                                   load_member,
                                   describe_member,
                                   destroy_member,
                                   find_host_extension};

}  // namespace

PluginContext::PluginContext(const CallContext& call_context, const Plugin& called_plugin)
    : melon_context{sizeof(melon_context), &host_services},
      call(call_context),
      plugin(&called_plugin) {}

}  // namespace melon::core
