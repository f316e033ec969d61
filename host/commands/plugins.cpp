#include "authoring/plugin_catalog.hpp"
#include "commands.hpp"
#include "text/format.hpp"

namespace melon::host {
namespace {

int run_plugins_command(const Arguments& arguments) {
  const ParsedOptions options(
      arguments,
      {"melon plugins [NAME] [OPTIONS]", 0, 1, {{"json", nullptr, "print JSON"}, plugins_option}});
  const std::vector<std::string> plugin_directories = options.get_values("plugins");
  const core::PluginRegistry registry({plugin_directories.begin(), plugin_directories.end()});
  const bool use_json = options.has_option("json");
  if (!options.get_operands().empty()) {
    const core::PluginInfo plugin = core::inspect_plugin(options.get_operands().front(), registry);
    core::print_text(
        stdout, "{}",
        use_json ? core::format_plugin_json(plugin) : core::format_plugin_text(plugin));
    return 0;
  }
  const std::vector<core::PluginInfo> plugins = core::inspect_all_plugins(registry);
  core::print_text(
      stdout, "{}",
      use_json ? core::format_catalog_json(plugins) : core::format_catalog_text(plugins));
  return 0;
}

const CommandRegistration command("plugins", 90,
                                  "list the available plugins, or the parameters of one",
                                  run_plugins_command);

}  // namespace
}  // namespace melon::host
