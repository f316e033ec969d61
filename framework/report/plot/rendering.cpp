// Runs gnuplot and Graphviz, each once per format, because startup costs more than rendering.
#include <fcntl.h>
#include <unistd.h>

#include <set>
#include <system_error>

#include "report/plot/figure.hpp"
#include "system/file_descriptor.hpp"
#include "system/process.hpp"
#include "text/escaping.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/truncation.hpp"

namespace melon::core::reporting {
namespace {

constexpr const char* temporary_directory_name = ".drawing";
// Lists the rendered files, one per line. Any other file in the directory belongs to the user.
constexpr const char* manifest_file_name = ".drawn";

// One process that renders several figures in one format. It writes figure 7 to 7.dot.svg in its
// working directory.
struct RenderJob {
  std::string package_name;  // shown in error messages
  std::vector<std::string> command;
  FigureFormat format = FigureFormat::svg;
  std::vector<size_t> figure_indices = {};
  fs::path log_path = {};
  std::unique_ptr<Process> process = {};
  std::string start_error = {};
};

std::string get_file_extension(FigureFormat format) {
  if (format == FigureFormat::svg) return "svg";
  return format == FigureFormat::png ? "png" : "pdf";
}

std::string make_output_name(size_t figure_index, FigureFormat format) {
  return format_text("{}.dot.{}", figure_index, get_file_extension(format));
}

// The scale factors give text, lines and points the same size in every format. PNG is rendered at
// twice the resolution.
std::string format_terminal_options(const Figure& figure, FigureFormat format) {
  if (format == FigureFormat::svg) {
    return format_text("svg size {},{}", figure.width, figure.height);
  }
  if (format == FigureFormat::png) {
    return format_text("pngcairo size {},{} fontscale 1.5 linewidth 2 dashlength 2 pointscale 2.6",
                       2 * figure.width, 2 * figure.height);
  }
  return format_text(
      "pdfcairo size {}in,{}in fontscale 0.5625 linewidth 1.5 dashlength 2 pointscale 1",
      figure.width / 96, figure.height / 96);
}

RenderJob make_gnuplot_job(const std::vector<Figure*>& figures, FigureFormat format,
                           const fs::path& temporary_directory) {
  const std::string script_name = get_file_extension(format) + ".gnuplot";
  RenderJob job{"gnuplot", {"gnuplot", "--default-settings", script_name}, format};
  std::string script = "set encoding utf8\n";
  for (size_t f = 0; f < figures.size(); ++f) {
    const Figure& figure = *figures[f];
    if (figure.language != Figure::Language::gnuplot) continue;
    job.figure_indices.push_back(f);
    if (!figure.raster.empty())
      write_file(temporary_directory / format_text("{}.rgb", f), figure.raster);
    script += format_text(
        "set terminal {} noenhanced background '#ffffff' font 'sans-serif,12'\n"
        "set output '{}'\nraster = '{}.rgb'\n{}unset output\n",
        format_terminal_options(figure, format), make_output_name(f, format), f, figure.source);
  }
  write_file(temporary_directory / script_name, script);
  return job;
}

RenderJob make_dot_job(const std::vector<Figure*>& figures, FigureFormat format,
                       const fs::path& temporary_directory) {
  RenderJob job{"Graphviz", {"dot", "-O", "-T" + get_file_extension(format)}, format};
  if (format == FigureFormat::png) job.command.emplace_back("-Gdpi=192");
  for (size_t f = 0; f < figures.size(); ++f) {
    if (figures[f]->language != Figure::Language::dot) continue;
    job.figure_indices.push_back(f);
    job.command.push_back(format_text("{}.dot", f));
    write_file(temporary_directory / job.command.back(), figures[f]->source);
  }
  return job;
}

void start_job(RenderJob& job, const fs::path& temporary_directory) {
  job.log_path = temporary_directory / (job.package_name + get_file_extension(job.format) + ".log");
  const FileDescriptor log_file(open(job.log_path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const std::vector<Process::Redirection> redirections{{log_file.get_descriptor(), STDOUT_FILENO},
                                                       {log_file.get_descriptor(), STDERR_FILENO}};
  try {
    job.process = std::make_unique<Process>(job.command.front(), job.command, redirections,
                                            std::vector<std::string>{}, temporary_directory);
  } catch (const std::system_error& error) {
    const bool is_not_installed = error.code() == std::errc::no_such_file_or_directory;
    job.start_error = is_not_installed ? job.package_name + " is not installed" : error.what();
  }
}

// Returns an error message, or an empty string on success.
std::string wait_for_job(const RenderJob& job) {
  if (!job.process) return job.start_error;
  if (job.process->wait() == 0) return "";
  std::vector<std::string> lines = split_string(read_file(job.log_path), '\n');
  std::erase(lines, "");
  return job.package_name + " failed" +
         (lines.empty() ? "" : ": " + elide_middle(lines.back(), 200));
}

std::set<std::string> read_figure_manifest(const fs::path& directory) {
  if (!fs::exists(directory / manifest_file_name)) return {};
  const std::vector<std::string> file_names =
      split_string(read_file(directory / manifest_file_name), '\n');
  return {file_names.begin(), file_names.end()};
}

// The stems are unique on case-insensitive file systems too.
std::vector<std::string> make_unique_file_stems(const std::vector<Figure*>& figures) {
  std::vector<std::string> stems;
  std::set<std::string> used_stems;
  for (const Figure* figure : figures) {
    const std::string base_stem = sanitize_file_stem(figure->name);
    std::string stem = base_stem;
    for (size_t n = 2; !used_stems.insert(to_ascii_lower(stem)).second; ++n) {
      stem = format_text("{}-{}", base_stem, n);
    }
    stems.push_back(stem);
  }
  return stems;
}

}  // namespace

std::vector<std::string> render_figures(const std::vector<Figure*>& figures,
                                        const fs::path& directory, FigureFormat format) {
  const fs::path temporary_directory = directory / temporary_directory_name;
  fs::remove_all(temporary_directory);
  fs::create_directories(temporary_directory);
  std::vector<RenderJob> jobs;
  // report.html always embeds SVG.
  for (const FigureFormat job_format : std::set{FigureFormat::svg, format}) {
    jobs.push_back(make_gnuplot_job(figures, job_format, temporary_directory));
    jobs.push_back(make_dot_job(figures, job_format, temporary_directory));
  }
  std::erase_if(jobs, [](const RenderJob& job) { return job.figure_indices.empty(); });
  for (RenderJob& job : jobs) start_job(job, temporary_directory);

  const std::vector<std::string> stems = make_unique_file_stems(figures);
  std::set<std::string> file_names = read_figure_manifest(directory);
  for (const std::string& stem : stems) file_names.insert(stem + '.' + get_file_extension(format));
  write_file(directory / manifest_file_name,
             join_strings({file_names.begin(), file_names.end()}, "\n"));
  std::set<std::string> errors;
  for (const RenderJob& job : jobs) {
    if (const std::string error = wait_for_job(job); !error.empty()) {
      errors.insert(error);
      continue;
    }
    for (const size_t f : job.figure_indices) {
      const fs::path output_path = temporary_directory / make_output_name(f, job.format);
      if (job.format == FigureFormat::svg) figures[f]->svg = read_file(output_path);
      if (job.format == format)
        fs::rename(output_path, directory / (stems[f] + '.' + get_file_extension(format)));
    }
  }
  fs::remove_all(temporary_directory);
  if (std::distance(fs::directory_iterator(directory), {}) == 1) remove_figures(directory);
  if (errors.empty()) return {};
  return {
      "some figures were not rendered: " + join_strings({errors.begin(), errors.end()}, " and ") +
      "; fix that, then run `melon report` on the run directory"};
}

void remove_figures(const fs::path& directory) {
  if (!fs::is_directory(directory)) return;
  fs::remove_all(directory / temporary_directory_name);
  const std::set<std::string> rendered_files = read_figure_manifest(directory);
  for (const fs::directory_entry& file : fs::directory_iterator(directory)) {
    if (rendered_files.contains(file.path().filename())) fs::remove(file);
  }
  fs::remove(directory / manifest_file_name);
  if (fs::is_empty(directory)) fs::remove(directory);
}

}  // namespace melon::core::reporting
