#include "inspection/show.hpp"

#include "commands.hpp"
#include "text/format.hpp"

namespace melon::host {
namespace {

int run_show_command(const Arguments& arguments) {
  const ParsedOptions options(
      arguments,
      {"melon show MODEL [OPTIONS]",
       1,
       1,
       {{"json", nullptr, "print the complete model description as JSON"}, plugins_option}});
  run_with_plugins(options, [&](const core::PluginRegistry& registry) {
    const core::CallContext call_context{&registry};
    const core::SavedModel saved_model =
        core::load_model_file(options.get_operands().front(), call_context);
    core::print_text(stdout, "{}",
                     options.has_option("json")
                         ? core::format_model_json(saved_model, call_context)
                         : core::format_model_text(saved_model, call_context));
  });
  return 0;
}

const CommandRegistration command("show", 70,
                                  "print a saved model's pipeline and learned parameters",
                                  run_show_command);

}  // namespace
}  // namespace melon::host
