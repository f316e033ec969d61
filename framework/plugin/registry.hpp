// Finds plugins by name and loads them.
#pragma once

#include <functional>
#include <map>
#include <melon/status.hpp>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "plugin/plugin.hpp"
#include "text/diagnostics.hpp"

namespace melon::core {

// A plugin name that cannot be resolved to a working plugin.
class PluginLoadError : public Error {
 public:
  PluginLoadError(DiagnosticCode code, const std::string& message) : Error(message), code_(code) {}

  DiagnosticCode get_code() const { return code_; }

 private:
  DiagnosticCode code_;
};

class PluginRegistry {
 public:
  // The search order is `directories`, MELON_PLUGIN_PATH, ~/.local/share/melon/plugins and the
  // bundled plugins.
  explicit PluginRegistry(std::vector<fs::path> directories = {});

  // Thread-safe. Throws a PluginLoadError.
  const Plugin& load_plugin(const std::string& name) const;
  // Returns the sorted names of all plugins on the search path.
  std::vector<std::string> list_plugin_names() const;
  const std::vector<fs::path>& get_directories() const { return directories_; }

  // Called with the library path before a plugin is loaded or configured, and with an empty path
  // after it, so that the supervisor can attribute a crash to that library.
  std::function<void(const fs::path&)> on_loading;

 private:
  std::vector<fs::path> directories_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::unique_ptr<Plugin>> loaded_plugins_;
};

// True if `path` is NAME followed by the file extension of a plugin language.
bool is_plugin_file_name(const fs::path& path);

// Allows only letters, digits, '_' and '-', so that a name cannot be a path.
bool is_valid_plugin_name(std::string_view name);

}  // namespace melon::core
