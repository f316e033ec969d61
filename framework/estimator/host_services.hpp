// The context of one call into a plugin, and the implementation of the melon_host services.
#pragma once

#include <melon/abi.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "plugin/registry.hpp"

namespace melon::core {

struct CurvePoint {
  std::string name;
  uint64_t step = 0;
  double value = 0;
  std::optional<size_t> class_index = {};  // set under one_vs_rest
};

// The warnings, curves and log output that plugins report during one or more calls.
struct TrainingLog {
  std::mutex mutex;
  std::set<std::string> warnings;
  std::vector<CurvePoint> curves;
  std::optional<uint64_t> iteration_count;
  std::function<void(const std::string&)> write_line;  // optional; receives each log line
};

struct CallContext {
  const PluginRegistry* registry = nullptr;
  uint64_t seed = 0;
  TrainingLog* training_log = nullptr;
  const std::atomic<bool>* cancellation_flag = nullptr;
  // Curves, log lines and iteration counts are recorded only for the outermost model. Warnings are
  // recorded for all models.
  bool is_outermost = true;
  std::optional<size_t> class_index = {};
  // If not null, descriptions are brief and their sizes are subtracted from this budget. Once it is
  // exhausted, a member's description has only its type.
  std::atomic<int64_t>* description_budget_bytes = nullptr;
  // Ensemble members from this index on are fitted with will_describe = false, and their
  // descriptions have only their type. The statistics that a tree keeps for describe are several
  // times its own size.
  size_t max_described_member_count = SIZE_MAX;
  // For `melon plugin check`: exposes results that depend on iteration order, even on one thread.
  bool reverse_loop_order = false;
};

// The melon_context that is passed to a plugin.
struct PluginContext : melon_context {
  PluginContext(const CallContext& call_context, const Plugin& called_plugin);

  CallContext call;
  const Plugin* plugin;
};

// `context` must be one that the host passed to the plugin.
inline const PluginContext& to_plugin_context(const melon_context* context) {
  return *static_cast<const PluginContext*>(context);
}

}  // namespace melon::core
