#include <algorithm>

#include "run/slurm.hpp"
#include "run_options.hpp"
#include "text/diagnostics.hpp"

namespace melon::host {
namespace {

int run_submit_command(const Arguments& arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  const ParsedOptions options(
      {arguments.begin(), separator},
      {"melon submit FILE --shards N [OPTIONS] [-- SBATCH_OPTIONS]", 1, 1,
       make_run_option_specs(
           {{"shards", "N", "number of Slurm jobs that run the tasks"},
            {"dry-run", nullptr, "validate the input and print the job scripts"}})});
  const std::optional<size_t> shard_count =
      options.get_positive_integer("shards", core::max_shard_count);
  if (!shard_count)
    throw core::InputError(
        "missing-argument"_code,
        "--shards N is required; it sets the number of Slurm jobs that run the tasks");
  return core::submit_to_slurm(
      options.get_operands()[0], parse_run_options(options), *shard_count,
      {separator == arguments.end() ? separator : separator + 1, arguments.end()});
}

const CommandRegistration command("submit", 85, "run an experiment on a Slurm cluster",
                                  run_submit_command);

}  // namespace
}  // namespace melon::host
