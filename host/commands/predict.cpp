#include "run/predict.hpp"

#include "commands.hpp"
#include "text/strings.hpp"

namespace melon::host {
namespace {

int run_predict_command(const Arguments& arguments) {
  const ParsedOptions options(
      arguments,
      {"melon predict MODEL DATA [OPTIONS]",
       2,
       2,
       {{"keep", "COLUMNS",
         "comma-separated columns to copy to the output (default: the ID columns)", true},
        {"set", "KEY=VALUE", "override a read option stored in MODEL, as in encoding=gbk", true},
        plugins_option,
        jobs_option}});
  core::PredictRequest request{
      options.get_operands()[0], options.get_operands()[1], options.get_values("set"), {}};
  if (options.has_option("keep")) {
    request.kept_columns =
        core::split_string(core::join_strings(options.get_values("keep"), ","), ',');
    std::erase(*request.kept_columns, "");
  }
  run_with_plugins(options, [&](const core::PluginRegistry& registry) {
    print_notices(core::predict_file(request, registry, stdout));
  });
  return 0;
}

const CommandRegistration command("predict", 60,
                                  "write a saved model's predictions for a data file, as CSV",
                                  run_predict_command);

}  // namespace
}  // namespace melon::host
