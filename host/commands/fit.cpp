#include "run/fit.hpp"

#include "commands.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::host {
namespace {

using core::operator""_code;

int run_fit_command(const Arguments& arguments) {
  const ParsedOptions options(
      arguments, {"melon fit FILE -o MODEL [OPTIONS]",
                  1,
                  1,
                  {{"out,o", "MODEL", "the model file to write"},
                   {"model", "NAME", "the model to fit; required if FILE has several"},
                   {"dataset", "NAME", "the dataset to fit on; required if FILE has several"},
                   {"set", "KEY=VALUE", "override a key of FILE, as in model.C=10", true},
                   plugins_option,
                   jobs_option,
                   {"quiet,q", nullptr, "print only errors"}}});
  const std::optional<std::string> output_path = options.get_value("out");
  if (!output_path)
    throw core::InputError("missing-argument"_code,
                           "option -o is required: melon fit FILE -o MODEL");
  const core::FitRequest request{options.get_operands().front(), *output_path,
                                 options.get_values("set"), options.get_value("model"),
                                 options.get_value("dataset")};
  const bool is_quiet = options.has_option("quiet");
  core::TaskOptions task_options;
  if (!is_quiet)
    task_options.write_log = [](const std::string& line) {
      core::print_text(stderr, "{}\n", core::replace_control_characters(line));
    };
  run_with_plugins(options, [&](const core::PluginRegistry& registry) {
    const core::FitOutcome outcome = core::fit_and_save_model(request, registry, task_options);
    if (is_quiet) return;
    print_notices(outcome.notices);
    core::print_text(stdout, "{}\n", core::replace_control_characters(outcome.summary));
  });
  return 0;
}

const CommandRegistration command("fit", 50, "fit one model on all the training rows and save it",
                                  run_fit_command);

}  // namespace
}  // namespace melon::host
