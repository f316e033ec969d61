#include "report/report.hpp"

#include "commands.hpp"
#include "run/run.hpp"
#include "run/storage/run_directory.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::host {
namespace {

using core::operator""_code;

core::FigureFormat parse_figure_format(const std::string& name) {
  if (name == "svg") return core::FigureFormat::svg;
  if (name == "png") return core::FigureFormat::png;
  if (name == "pdf") return core::FigureFormat::pdf;
  throw core::InputError("invalid-option"_code, "--format must be svg, png or pdf, not '" +
                                                    core::replace_control_characters(name) + "'");
}

// Resumes a run that was made with --no-report. Only the tasks that the report needs are refitted.
int generate_report_data(const core::fs::path& run_directory, const ParsedOptions& options) {
  const core::fs::path experiment_path = run_directory / core::experiment_file_name;
  if (!exists(experiment_path)) {
    throw core::InputError(
        {run_directory.string()}, "not-a-run-directory"_code,
        "not a run directory; pass a directory that `melon run` wrote, such as runs/NAME");
  }
  return core::run_experiments({experiment_path.string()},
                               {.output_directory = run_directory.string(),
                                .plugin_directories = options.get_values("plugins"),
                                .print_summary = false});
}

int run_report_command(const Arguments& arguments) {
  const ParsedOptions options(
      arguments,
      {"melon report RUN [OPTIONS]",
       1,
       1,
       {{"format", "FORMAT", "the format of the files in figures/: svg (default), png or pdf"},
        plugins_option}});
  const core::FigureFormat format =
      parse_figure_format(options.get_value("format").value_or("svg"));
  const core::fs::path run_directory = options.get_operands().front();
  const core::fs::path report_data_path = run_directory / core::reporting::report_data_file_name;
  const int status =
      exists(report_data_path) ? core::exit_success : generate_report_data(run_directory, options);
  if (!exists(report_data_path)) return status;
  const core::FileDescriptor lock = core::lock_run_directory(run_directory, {});
  print_notices(core::render_report(run_directory, format));
  core::print_text(stdout, "{}\n",
                   core::replace_control_characters((run_directory / "report.html").string()));
  return status;
}

const CommandRegistration report_command("report", 40, "regenerate a run's report",
                                         run_report_command);

}  // namespace
}  // namespace melon::host
