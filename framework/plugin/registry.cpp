#include "plugin/registry.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "plugin/native_plugin.hpp"
#include "system/environment.hpp"
#include "system/simd_target.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

struct PluginLanguage {
  const char* file_extension;
  // Throws a std::exception with the cause.
  std::unique_ptr<Plugin> (*load)(const fs::path& path);
};

// Within one directory, the first language with a file of the requested name is used.
constexpr std::array plugin_languages{PluginLanguage{".so", load_native_plugin}};

std::unique_ptr<Plugin> load_plugin_file(const PluginLanguage& language, const fs::path& path,
                                         const std::function<void(const fs::path&)>& on_loading) {
  std::unique_ptr<Plugin> plugin;
  std::string error_message;
  if (on_loading) on_loading(path);
  try {
    plugin = language.load(path);
  } catch (const std::exception& error) {
    error_message = error.what();
  }
  if (on_loading) on_loading({});
  if (!plugin) {
    throw PluginLoadError("plugin-load-failed"_code, format_text("cannot load the plugin {}: {}",
                                                                 path.string(), error_message));
  }
  plugin->name = path.stem();
  plugin->path = path;
  return plugin;
}

}  // namespace

PluginRegistry::PluginRegistry(std::vector<fs::path> directories)
    : directories_(std::move(directories)) {
  for (const std::string& directory :
       split_string(get_environment_variable("MELON_PLUGIN_PATH"), ':')) {
    if (!directory.empty()) directories_.emplace_back(directory);
  }
  if (const fs::path home = get_environment_variable("HOME"); !home.empty()) {
    directories_.push_back(home / ".local/share/melon/plugins");
  }
  directories_.push_back(get_executable_path().parent_path().parent_path() / "lib/melon/plugins");
  for (fs::path& directory : directories_) directory = fs::absolute(directory).lexically_normal();
  select_simd_target();
}

const Plugin& PluginRegistry::load_plugin(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  if (const auto found = loaded_plugins_.find(name); found != loaded_plugins_.end())
    return *found->second;
  if (!is_valid_plugin_name(name)) {
    throw PluginLoadError("invalid-plugin-name"_code,
                          format_text("invalid plugin name '{}': a name has only letters, digits, "
                                      "'_' and '-'; to add a plugin directory, use --plugins",
                                      replace_control_characters(name)));
  }
  for (const fs::path& directory : directories_) {
    for (const PluginLanguage& language : plugin_languages) {
      const fs::path path = directory / (name + language.file_extension);
      if (std::error_code ignored_error; !fs::exists(path, ignored_error)) continue;
      return *loaded_plugins_.emplace(name, load_plugin_file(language, path, on_loading))
                  .first->second;
    }
  }
  const std::string hint = format_spelling_hint(name, list_plugin_names());
  throw PluginLoadError(
      "unknown-plugin"_code,
      format_text(
          "unknown plugin '{}'{}", name,
          hint.empty()
              ? "; `melon plugins` lists the available plugins, and --plugins adds a directory"
              : hint));
}

std::vector<std::string> PluginRegistry::list_plugin_names() const {
  std::set<std::string> plugin_names;
  for (const fs::path& directory : directories_) {
    std::error_code ignored_error;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored_error)) {
      if (is_plugin_file_name(entry.path())) plugin_names.insert(entry.path().stem());
    }
  }
  return {plugin_names.begin(), plugin_names.end()};
}

bool is_plugin_file_name(const fs::path& path) {
  return std::ranges::contains(plugin_languages, path.extension(),
                               &PluginLanguage::file_extension) &&
         is_valid_plugin_name(path.stem().string());
}

bool is_valid_plugin_name(std::string_view name) {
  constexpr size_t max_name_bytes = 100;
  return !name.empty() && name.size() <= max_name_bytes &&
         to_ascii_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") ==
             std::string::npos;
}

}  // namespace melon::core
