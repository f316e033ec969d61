#include "authoring/conformance.hpp"

#include <algorithm>

#include "authoring/conformance_checks.hpp"
#include "authoring/isolation.hpp"
#include "experiment/overrides.hpp"
#include "plugin/parameter_conditions.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using Outcome = CheckResult::Outcome;

// Returns the plugin name. If `library` is a path, prepends its directory to `directories`.
std::string resolve_plugin_name(const std::string& library, std::vector<fs::path>& directories) {
  if (is_valid_plugin_name(library) && !fs::is_regular_file(library)) return library;
  const fs::path path = fs::absolute(library);
  if (!fs::is_regular_file(path) || !is_plugin_file_name(path)) {
    throw InputError({library}, "unknown-plugin"_code,
                     "plugin library not found; expected the path of an existing NAME.so, where "
                     "NAME has only letters, digits, '_' and '-'");
  }
  directories.insert(directories.begin(), path.parent_path());
  return path.stem();
}

YamlNode make_estimator_node(const YamlNode& name,
                             const std::vector<std::string>& parameter_overrides) {
  YamlNode estimator{.kind = YamlNode::Kind::mapping, .items = {name}};
  estimator.items.front().key = "type";
  DiagnosticList diagnostics;
  for (const std::string& parameter_override : parameter_overrides)
    apply_override(estimator, parameter_override, diagnostics);
  diagnostics.throw_if_not_empty();
  return estimator;
}

void run_check(const ConformanceCheck& check, const CheckConfiguration& configuration) {
  try {
    check.run(configuration);
  } catch (const Error& error) {
    if (check.fix_hint == nullptr) throw;
    throw ConformanceError(format_text("{}; {}", error.what(), check.fix_hint));
  }
}

CheckResult run_isolated_check(const ConformanceCheck& check,
                               const std::vector<CheckConfiguration>& configurations,
                               unsigned timeout_seconds) {
  CheckResult result{check.requirement, Outcome::skipped,
                     check.skip_reason != nullptr ? check.skip_reason : ""};
  for (const CheckConfiguration& configuration : configurations) {
    if (!is_check_applicable(check, configuration)) continue;
    const std::string error_message =
        run_in_subprocess([&] { run_check(check, configuration); }, timeout_seconds);
    if (!error_message.empty())
      return {check.requirement, Outcome::failed, configuration.label + ": " + error_message};
    result = {check.requirement};
  }
  return result;
}

}  // namespace

void check_plugin(const CheckRequest& request,
                  const std::function<void(const CheckResult&)>& on_result) {
  constexpr const char* load_requirement = "loads and declares a task type";
  std::vector<fs::path> directories = request.plugin_directories;
  const YamlNode name{.kind = YamlNode::Kind::scalar,
                      .text = resolve_plugin_name(request.library, directories)};
  const PluginRegistry registry(directories);
  try {
    parse_estimator_isolated(name, registry, request.timeout_seconds);
  } catch (const InputError& error) {
    if (!std::ranges::contains(registry.list_plugin_names(), name.text)) throw;
    on_result({load_requirement, Outcome::failed, error.what()});
    return;
  }

  const EstimatorPtr estimator = parse_estimator_isolated(
      make_estimator_node(name, request.parameter_overrides), registry, request.timeout_seconds);
  if (const std::vector<Diagnostic> unused_parameters =
          estimator->find_unused_parameters(all_task_types);
      !unused_parameters.empty()) {
    throw InputError(unused_parameters);
  }
  const std::vector<CheckConfiguration> configurations =
      list_check_configurations(estimator, registry);
  if (configurations.empty()) {
    on_result({load_requirement, Outcome::failed,
               "capabilities() must include MELON_CLASSIFICATION, MELON_SIGNED_LABELS or "
               "MELON_REGRESSION if the plugin implements predict, or MELON_TRANSFORM if it "
               "implements transform"});
    return;
  }
  on_result({load_requirement});
  const std::vector<ConformanceCheck> checks = list_conformance_checks();
  for (const ConformanceCheck& check : checks) {
    const CheckResult result = run_isolated_check(check, configurations, request.timeout_seconds);
    on_result(result);
    if (result.outcome == Outcome::failed && &check == &checks.front()) return;
  }
}

}  // namespace melon::core
