// A fixture that runs the melon executable in a temporary directory with a small dataset.
#pragma once

#include <fcntl.h>

#include <chrono>
#include <thread>

#include "run/storage/run_directory.hpp"
#include "support/diagnostics.hpp"
#include "support/program.hpp"
#include "system/file_descriptor.hpp"
#include "system/process.hpp"
#include "text/strings.hpp"

namespace melon::test {

using ArgumentList = std::vector<std::string>;

inline size_t count_occurrences(std::string_view text, std::string_view substring) {
  size_t count = 0;
  for (size_t offset = text.find(substring); offset != std::string_view::npos;
       offset = text.find(substring, offset + 1))
    ++count;
  return count;
}

inline boost::test_tools::predicate_result contains_text(const std::string& text,
                                                         const std::string& substring) {
  boost::test_tools::predicate_result result(text.contains(substring));
  result.message() << "'" << substring << "' is not in:\n" << text;
  return result;
}

// Returns the number of fits that the fault injection plugin completed.
inline size_t count_fits(const ProgramResult& result) {
  return count_occurrences(result.standard_error, "fitted ");
}

// Polls `condition`. Returns false after a timeout that only a bug would reach.
template <class Condition>
bool wait_until(const Condition& condition) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 120s;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(5ms);
  }
  return true;
}

struct RunFixture : TemporaryDirectory {
  // 31 rows, so that with 3 folds exactly one split has 20 training rows.
  RunFixture() {
    std::string csv_text = "x,label\n";
    for (int i = 0; i < 31; ++i)
      csv_text += std::to_string(i * 7 % 11) + (i % 3 == 0 ? ",a\n" : ",b\n");
    write_file("d.csv", csv_text);
  }

  // Writes e.yaml.
  void write_experiment(const std::string& models, const std::string& extra_yaml = "",
                        const std::string& evaluation = "{type: kfold, folds: 3}") const {
    write_file("e.yaml", "dataset: {path: d.csv, target: label}\nmodels: [" + models +
                             "]\nevaluation: " + evaluation + "\n" + extra_yaml + "\n");
  }

  // Returns the command line that runs melon in this directory. AddressSanitizer's SIGSEGV handler
  // is disabled so that melon sees the crash.
  ArgumentList make_command_line(const ArgumentList& arguments) const {
    ArgumentList command_line{"env",
                              "-C",
                              get_path(),
                              "MELON_PLUGIN_PATH=" + get_build_path("test_plugins").string(),
                              "ASAN_OPTIONS=handle_segv=0",
                              get_build_path("bin/melon")};
    command_line.append_range(arguments);
    return command_line;
  }
  ArgumentList make_run_command_line(const std::string& options) const {
    return make_command_line(core::split_string("run e.yaml --no-report " + options, ' '));
  }

  ProgramResult run_melon(const ArgumentList& arguments) const {
    return run_program(make_command_line(arguments), get_path());
  }
  ProgramResult run_experiment(const std::string& options = "--out out") const {
    return run_program(make_run_command_line(options), get_path());
  }
  ProgramResult run_with_ulimit(const std::string& ulimit_arguments,
                                const std::string& options) const {
    ArgumentList command_line = make_run_command_line(options);
    command_line.insert(command_line.begin(),
                        {"sh", "-c", "ulimit " + ulimit_arguments + " && exec \"$@\"", "sh"});
    return run_program(command_line, get_path());
  }
  // Starts melon in the background and appends its output to the file "log".
  std::unique_ptr<core::Process> start_experiment(const std::string& options) const {
    const core::FileDescriptor log_file(
        open((get_path() / "log").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    return std::make_unique<core::Process>(
        "env", make_run_command_line(options),
        std::vector<core::Process::Redirection>{{log_file.get_descriptor(), 1},
                                                {log_file.get_descriptor(), 2}});
  }

  std::string read_text(const fs::path& file) const { return core::read_file(get_path() / file); }
  bool has_file(const fs::path& file) const { return fs::exists(get_path() / file); }
  std::vector<CsvRecord> read_csv_rows(const fs::path& file) const {
    return read_csv(get_path() / file);
  }
  // Returns the concatenated tables that must be byte-identical on every run.
  std::string read_deterministic_tables(const fs::path& run_directory) const {
    std::string bytes = read_text(run_directory / "summary.csv");
    for (const char* name : core::deterministic_table_names) {
      if (has_file(run_directory / name)) bytes += name + read_text(run_directory / name);
    }
    return bytes;
  }
};

}  // namespace melon::test
