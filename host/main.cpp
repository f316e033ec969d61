#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "commands.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::host {
namespace {

struct CommandEntry {
  std::string name;
  const char* summary;  // null for an internal command, which --help does not list
  int (*run)(const Arguments&);
};

std::multimap<int, CommandEntry>& get_commands() {
  static std::multimap<int, CommandEntry> commands;
  return commands;
}

void print_help(FILE* stream) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [help_order, command] : get_commands()) {
    if (command.summary != nullptr) rows.push_back({"  " + command.name, command.summary});
  }
  core::print_text(
      stream,
      "melon runs machine-learning experiments written in YAML.\n\n"
      "usage: melon COMMAND [ARGUMENTS]\n\n{}\n`melon COMMAND --help` lists a command's options.\n",
      core::format_aligned_table(rows, 2));
}

int dispatch_command(const Arguments& arguments) {
  if (arguments.empty()) {
    print_help(stderr);
    return 2;
  }
  const std::string& name = arguments.front();
  if (name == "--help" || name == "-h" || name == "help") {
    print_help(stdout);
    return 0;
  }
  if (name == "--version") {
    core::print_text(stdout, "melon {}\n", MELON_VERSION);
    return 0;
  }
  std::vector<std::string> names;
  for (const auto& [help_order, command] : get_commands()) {
    if (command.name == name) return command.run({arguments.begin() + 1, arguments.end()});
    if (command.summary != nullptr) names.push_back(command.name);
  }
  throw core::InputError("unknown-command"_code,
                         "unknown command '" + name + "'" + core::format_suggestion(name, names));
}

// Page faults are expensive, so malloc retains some freed memory for the next fit.
void configure_malloc() {
  // NOLINTBEGIN(concurrency-mt-unsafe): no thread runs yet.
  mallopt(M_TOP_PAD, 4 << 20);
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace

CommandRegistration::CommandRegistration(const char* name, int help_order, const char* summary,
                                         int (*run)(const Arguments&)) noexcept {
  get_commands().emplace(help_order, CommandEntry{name, summary, run});
}

}  // namespace melon::host

int main(int argc, char** argv) {
  // OpenBLAS rounding depends on its thread count. It reads this variable when a plugin first loads
  // it. Worker processes inherit the variable.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);  // NOLINT(concurrency-mt-unsafe): no thread runs yet
  melon::host::configure_malloc();
  try {
    const int status = melon::host::dispatch_command({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const melon::host::HelpShown&) {
    return 0;
  } catch (const melon::host::UsageError& error) {
    std::fprintf(stderr, "%s\nusage: %s\n", error.what(), error.get_synopsis());
    return 2;
  } catch (const melon::core::InputError& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
