#include "run_options.hpp"

#include "text/diagnostics.hpp"

namespace melon::host {

std::vector<OptionSpec> make_run_option_specs(std::initializer_list<OptionSpec> extra_options) {
  std::vector<OptionSpec> options{
      {"out,o", "DIR", "the run directory (default: runs/NAME)"},
      jobs_option,
      {"set", "KEY=VALUE", "override a key of the experiment: model.C=10, models.svm.C=10", true},
      plugins_option,
      {"fresh", nullptr, "discard the stored results and rerun all tasks"},
      {"fail-fast", nullptr, "stop at the first task that fails"},
      {"no-report", nullptr, "write the tables, but no figures or HTML page"},
      quiet_option,
      {"verbose,v", nullptr, "print every task's training log"}};
  options.append_range(extra_options);
  return options;
}

core::RunOptions parse_run_options(const ParsedOptions& options) {
  if (options.get_value("out") == "")
    throw core::InputError("invalid-option"_code, "--out must not be empty; specify a directory");
  if (options.has_option("quiet") && options.has_option("verbose")) {
    throw core::InputError("conflicting-options"_code,
                           "--quiet and --verbose cannot be combined; use only one");
  }
  for (const std::string& directory : options.get_values("plugins")) {
    if (std::error_code ignored_error; !core::fs::is_directory(directory, ignored_error)) {
      throw core::InputError({"--plugins " + directory}, "invalid-option"_code,
                             "no such directory");
    }
  }
  return {.output_directory = options.get_value("out").value_or(""),
          .thread_count = options.get_positive_integer("jobs", max_thread_count).value_or(0),
          .overrides = options.get_values("set"),
          .plugin_directories = options.get_values("plugins"),
          .dry_run = options.has_option("dry-run"),
          .fresh = options.has_option("fresh"),
          .fail_fast = options.has_option("fail-fast"),
          .gather_only = options.has_option("gather"),
          .write_report = !options.has_option("no-report"),
          .quiet = options.has_option("quiet"),
          .verbose = options.has_option("verbose")};
}

}  // namespace melon::host
