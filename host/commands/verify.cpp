#include "run/verify.hpp"

#include "run_options.hpp"

namespace melon::host {
namespace {

constexpr OptionSpec path_override_option{
    "set", "KEY=VALUE", "set the new path of a file: datasets.iris.path=iris.csv", true};

int run_verify_command(const Arguments& arguments) {
  const ParsedOptions options(arguments,
                              {"melon verify RUN [OPTIONS]",
                               1,
                               1,
                               {jobs_option, path_override_option, plugins_option, quiet_option}});
  return core::verify_run(options.get_operands()[0], parse_run_options(options));
}

const CommandRegistration command("verify", 80, "repeat a run and compare the results",
                                  run_verify_command);

}  // namespace
}  // namespace melon::host
