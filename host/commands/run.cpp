#include <charconv>

#include "run/worker.hpp"
#include "run_options.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::host {
namespace {

// Returns 0 unless all of `text` is an unsigned integer.
size_t parse_unsigned_integer(std::string_view text) {
  size_t number = 0;
  return std::from_chars(text.begin(), text.end(), number).ptr == text.end() ? number : 0;
}

core::Shard parse_shard(const std::string& text) {
  const std::vector<std::string> parts = core::split_string(text, '/');
  const core::Shard shard{parse_unsigned_integer(parts.front()),
                          parse_unsigned_integer(parts.back())};
  if (parts.size() != 2 || shard.number == 0 || shard.number > shard.count ||
      shard.count > core::max_shard_count) {
    throw core::InputError(
        "invalid-option"_code,
        core::format_text("--shard must be I/N with 1 <= I <= N <= {}, such as 2/7, got '{}'",
                          core::max_shard_count, core::replace_control_characters(text)));
  }
  return shard;
}

int run_experiment_command(const Arguments& arguments) {
  const ParsedOptions options(
      arguments,
      {"melon run FILE... [OPTIONS]", 1, SIZE_MAX,
       make_run_option_specs(
           {{"dry-run", nullptr, "validate the input and count the tasks; write no files"},
            {"shard", "I/N", "run every Nth task, starting at task I, and write no tables"},
            {"gather", nullptr, "run no tasks; write the tables from the stored results"}})});
  core::RunOptions run_options = parse_run_options(options);
  if (const auto shard_text = options.get_value("shard"))
    run_options.shard = parse_shard(*shard_text);
  if (options.has_option("gather") &&
      (options.has_option("shard") || options.has_option("fresh"))) {
    throw core::InputError("conflicting-options"_code,
                           "--gather cannot be combined with --shard or --fresh, because it reads "
                           "the stored results of all shards");
  }
  return core::run_experiments(options.get_operands(), run_options);
}

int run_worker_command(const Arguments& /*arguments*/) { core::run_worker(); }

const CommandRegistration run_command("run", 10, "run experiments, or resume them",
                                      run_experiment_command);
const CommandRegistration worker_command("worker", 0, nullptr, run_worker_command);

}  // namespace
}  // namespace melon::host
