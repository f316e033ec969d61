#include <algorithm>

#include "authoring/conformance.hpp"
#include "authoring/scaffold.hpp"
#include "commands.hpp"
#include "plugin/registry.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::host {
namespace {

int run_plugin_new_command(const Arguments& arguments) {
  const ParsedOptions options(arguments, {"melon plugin new NAME", 1, 1});
  const core::fs::path directory = options.get_operands().front();
  const std::string name = directory.filename();
  core::scaffold_plugin(directory);
  if (std::ranges::contains(core::PluginRegistry().list_plugin_names(), name)) {
    print_notices(
        {"a plugin named " + name + " already exists, and the new plugin will shadow it"});
  }
  core::print_text(stdout,
                   "Created {0}/, with a perceptron in {1}.cpp to replace with your algorithm. In "
                   "that directory:\n\n"
                   "  cmake -S . -B build && cmake --build build\n"
                   "  melon plugin check build/{1}.so\n"
                   "  melon run compare.yaml --plugins build\n\n"
                   "To install the plugin for all your experiments, copy build/{1}.so to "
                   "~/.local/share/melon/plugins/.\n",
                   core::replace_control_characters(directory.string()), name);
  return 0;
}

int run_plugin_check_command(const Arguments& arguments) {
  using Outcome = core::CheckResult::Outcome;
  constexpr size_t max_time_limit_seconds = 86'400;
  const ParsedOptions options(
      arguments,
      {"melon plugin check LIBRARY [OPTIONS]\n\nLIBRARY is a path to NAME.so, or a plugin's name.",
       1,
       1,
       {{"set", "KEY=VALUE", "set a plugin parameter, as in --set kernel=poly", true},
        plugins_option,
        {"time-limit", "SECONDS", "timeout for each check (default: 60)"}}});
  const std::vector<std::string> plugin_directories = options.get_values("plugins");
  core::CheckRequest request{options.get_operands().front(),
                             {plugin_directories.begin(), plugin_directories.end()},
                             options.get_values("set")};
  request.timeout_seconds = options.get_positive_integer("time-limit", max_time_limit_seconds)
                                .value_or(request.timeout_seconds);

  std::map<Outcome, size_t> outcome_counts;
  core::check_plugin(request, [&](const core::CheckResult& result) {
    ++outcome_counts[result.outcome];
    const std::string detail = core::replace_control_characters(result.detail);
    if (result.outcome == Outcome::passed)
      core::print_text(stdout, "ok    {}\n", result.requirement);
    if (result.outcome == Outcome::skipped)
      core::print_text(stdout, "skip  {} ({})\n", result.requirement, detail);
    if (result.outcome == Outcome::failed)
      core::print_text(stdout, "FAIL  {}\n      {}\n", result.requirement, detail);
  });
  core::print_text(stdout, "\n{} passed, {} failed, {} skipped\n", outcome_counts[Outcome::passed],
                   outcome_counts[Outcome::failed], outcome_counts[Outcome::skipped]);
  return outcome_counts[Outcome::failed] > 0 ? 1 : 0;
}

int run_plugin_command(const Arguments& arguments) {
  constexpr const char* synopsis =
      "melon plugin new NAME         create a directory with a working classifier\n"
      "       melon plugin check LIBRARY    run the conformance checks on a plugin";
  const std::string action = arguments.empty() ? "" : arguments.front();
  if (action == "new") return run_plugin_new_command({arguments.begin() + 1, arguments.end()});
  if (action == "check") return run_plugin_check_command({arguments.begin() + 1, arguments.end()});
  if (arguments.empty())
    throw UsageError("missing-argument"_code, "expected the subcommand 'new' or 'check'", synopsis);
  if (action != "--help" && action != "-h") {
    throw UsageError(
        "unknown-command"_code,
        "unknown subcommand '" + action + "'" + core::format_suggestion(action, {"new", "check"}),
        synopsis);
  }
  core::print_text(stdout, "usage: {}\n", synopsis);
  return 0;
}

const CommandRegistration command("plugin", 91, "create a plugin (new), or test one (check)",
                                  run_plugin_command);

}  // namespace
}  // namespace melon::host
