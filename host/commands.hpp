// Shared by all commands. Each command parses its options, makes one framework call and prints the
// result.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plugin/registry.hpp"
#include "text/diagnostics.hpp"

namespace melon::host {

using core::operator""_code;

using Arguments = std::vector<std::string>;

// Defining an instance at namespace scope registers the command.
struct CommandRegistration {
  CommandRegistration(const char* name, int help_order, const char* summary,
                      int (*run)(const Arguments&)) noexcept;
};

struct OptionSpec {
  const char* name;                  // "out,o"
  const char* value_name = nullptr;  // "DIR"; null for a flag without a value
  const char* help = nullptr;
  bool is_repeatable = false;
};

struct CommandUsage {
  const char* synopsis;  // "melon predict MODEL DATA [OPTIONS]"
  size_t min_operand_count = 0;
  size_t max_operand_count = 0;
  std::vector<OptionSpec> options = {};
};

// A command's arguments, parsed by Boost.Program_options.
class ParsedOptions {
 public:
  // Throws a UsageError for invalid arguments. For --help, prints the usage and throws HelpShown.
  ParsedOptions(const Arguments& arguments, const CommandUsage& usage);

  const Arguments& get_operands() const { return operands_; }
  bool has_option(const std::string& name) const { return values_.contains(name); }
  std::optional<std::string> get_value(const std::string& name) const;
  std::vector<std::string> get_values(const std::string& name) const;
  // Throws an InputError unless the value is an integer from 1 to `max_value`.
  std::optional<size_t> get_positive_integer(const std::string& name, size_t max_value) const;

 private:
  Arguments operands_;
  std::map<std::string, std::vector<std::string>> values_;
};

struct HelpShown {};

// Invalid command-line arguments. The usage text is printed after the diagnostic.
class UsageError : public core::InputError {
 public:
  UsageError(core::DiagnosticCode code, std::string message, const char* synopsis)
      : InputError(code, std::move(message)), synopsis_(synopsis) {}

  const char* get_synopsis() const { return synopsis_; }

 private:
  const char* synopsis_;  // a string literal
};

inline constexpr OptionSpec plugins_option{"plugins", "DIR",
                                           "search this directory for plugins first", true};
inline constexpr OptionSpec jobs_option{"jobs,j", "N", "number of threads (default: all cores)"};
inline constexpr size_t max_thread_count = 1024;

// Runs `callback` in this process, with the thread count from --jobs and the plugin directories
// from --plugins.
void run_with_plugins(const ParsedOptions& options,
                      const std::function<void(const core::PluginRegistry&)>& callback);

void print_notices(const std::vector<std::string>& notices);

}  // namespace melon::host
