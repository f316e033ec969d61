#include "run/verify.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>

#include "run/storage/manifest.hpp"
#include "run/storage/run_directory.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using MessageList = std::vector<std::string>;

class RerunDirectory {
 public:
  RerunDirectory() : path_(fs::temp_directory_path() / "melon-verify-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) check_system_call(-1, "cannot create " + path_);
  }
  RerunDirectory(const RerunDirectory&) = delete;
  RerunDirectory& operator=(const RerunDirectory&) = delete;
  ~RerunDirectory() {
    std::error_code ignored_error;
    fs::remove_all(path_, ignored_error);
  }

  const std::string& get_path() const { return path_; }

 private:
  std::string path_;
};

// Files may have moved, so they are matched by name and, within a dataset, by order.
void compare_files(const char* kind, const std::vector<Manifest::FileEntry>& recorded,
                   const std::vector<Manifest::FileEntry>& current, MessageList& differences) {
  std::multimap<std::string, Manifest::FileEntry> unmatched;
  for (const Manifest::FileEntry& file : current) unmatched.emplace(file.name, file);
  for (const Manifest::FileEntry& file : recorded) {
    const auto match = unmatched.lower_bound(file.name);
    if (match == unmatched.end() || match->first != file.name) {
      differences.push_back(format_text("{} {}: {} is no longer used", kind, file.name, file.path));
      continue;
    }
    if (match->second.hash != file.hash) {
      differences.push_back(
          format_text("{} {}: {} has changed since the run", kind, file.name, match->second.path));
    }
    unmatched.erase(match);
  }
  for (const auto& [name, file] : unmatched) {
    differences.push_back(
        format_text("{} {}: {} was not used by the recorded run", kind, name, file.path));
  }
}

void compare_table(const char* name, const fs::path& run_directory, const fs::path& rerun_directory,
                   MessageList& differences) {
  constexpr size_t max_shown_count = 5;
  std::ifstream recorded(run_directory / name);
  std::ifstream current(rerun_directory / name);
  if (recorded.is_open() != current.is_open()) {
    differences.push_back(format_text(
        "{} {}", name, current.is_open() ? "is missing" : "is not produced by the experiment"));
    return;
  }
  const auto read_quoted_line = [](std::ifstream& file) {
    std::string line;
    return std::getline(file, line) ? format_text("'{}'", line) : "no such line";
  };
  size_t difference_count = 0;
  for (size_t line = 1; recorded || current; ++line) {
    const std::string recorded_line = read_quoted_line(recorded);
    const std::string current_line = read_quoted_line(current);
    if (recorded_line != current_line && ++difference_count <= max_shown_count) {
      differences.push_back(format_text("{}:{}: the recorded run has {}, and the rerun has {}",
                                        name, line, recorded_line, current_line));
    }
  }
  if (difference_count > max_shown_count)
    differences.push_back(format_text("{}: {} lines differ in total", name, difference_count));
}

// These differences do not fail verification, but may explain why scores differ.
MessageList list_environment_differences(const Manifest& recorded, const Manifest& current) {
  MessageList lines;
  const std::map<std::string, std::string> versions(std::from_range, current.versions);
  for (const auto& [name, version] : recorded.versions) {
    if (versions.contains(name) && versions.at(name) != version) {
      lines.push_back(format_text("the recorded run used {} {}, and the rerun used {}", name,
                                  version, versions.at(name)));
    }
  }
  if (recorded.program_hash != current.program_hash)
    lines.emplace_back("the recorded run used a different build of melon");
  if (recorded.cpu_paths != current.cpu_paths) {
    lines.push_back(
        format_text("the recorded run used the CPU path {}, and the rerun used {}",
                    join_strings({recorded.cpu_paths.begin(), recorded.cpu_paths.end()}),
                    join_strings({current.cpu_paths.begin(), current.cpu_paths.end()})));
  }
  return lines;
}

// A run directory is untrusted input, so plugins are never loaded from the paths in its manifest.
void print_rerun_failure_hints(const Manifest& recorded, const RunOptions& options) {
  print_text(stdout, "Not verified: the experiment cannot be rerun.\n");
  const MessageList available_plugin_names =
      PluginRegistry({options.plugin_directories.begin(), options.plugin_directories.end()})
          .list_plugin_names();
  for (const Manifest::FileEntry& plugin : recorded.plugins) {
    if (std::ranges::binary_search(available_plugin_names, plugin.name)) continue;
    print_text(stdout,
               "The recorded run used the plugin {}; if you trust it, pass its directory with "
               "--plugins.\n",
               replace_control_characters(plugin.path));
  }
  if (recorded.data_files.empty()) return;
  const Manifest::FileEntry& file = recorded.data_files.front();
  print_text(stdout,
             "If the run directory was moved without its data, set the new path of each file, as "
             "in --set {}\n",
             replace_control_characters(format_text("datasets.{}.path={}", file.name, file.path)));
}

}  // namespace

int verify_run(const fs::path& run_directory, RunOptions options) {
  const std::optional<Manifest> recorded = read_manifest(run_directory);
  if (!recorded) {
    throw InputError(
        {run_directory.string()}, "not-a-run-directory"_code,
        format_text("not the directory of a finished run: it has no valid {}", manifest_file_name));
  }
  const RerunDirectory rerun_directory;
  options.output_directory = rerun_directory.get_path();
  options.write_report = options.print_summary = false;
  if (run_experiments({run_directory / experiment_file_name}, options) == exit_interrupted)
    return exit_interrupted;
  const std::optional<Manifest> current = read_manifest(rerun_directory.get_path());
  if (!current) {
    print_rerun_failure_hints(*recorded, options);
    return exit_failure;
  }

  MessageList differences;
  compare_files("dataset", recorded->data_files, current->data_files, differences);
  compare_files("plugin", recorded->plugins, current->plugins, differences);
  const size_t input_difference_count = differences.size();
  for (const char* name : deterministic_table_names)
    compare_table(name, run_directory, rerun_directory.get_path(), differences);
  for (const std::string& line : list_environment_differences(*recorded, *current)) {
    if (!options.quiet) print_text(stderr, "notice: {}\n", replace_control_characters(line));
  }
  for (const std::string& line : differences)
    print_text(stdout, "{}\n", replace_control_characters(line));
  if (differences.empty()) {
    print_text(stdout, "Verified: the data files, plugins and result tables of {} are unchanged.\n",
               replace_control_characters(run_directory.string()));
    return exit_success;
  }
  print_text(stdout, "Not verified: {}.\n",
             differences.size() == input_difference_count
                 ? "the result tables are identical, but the data files or plugins differ"
                 : "the result tables differ");
  return exit_failure;
}

}  // namespace melon::core
