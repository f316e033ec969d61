#include <boost/program_options.hpp>
#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "system/parallel.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::host {

namespace po = boost::program_options;

ParsedOptions::ParsedOptions(const Arguments& arguments, const CommandUsage& usage) {
  constexpr unsigned line_length = 100;
  po::options_description description("Options", line_length);
  std::map<std::string, bool> is_repeatable;
  std::vector<std::string> names;
  for (const OptionSpec& option : usage.options) {
    if (option.value_name == nullptr) {
      description.add_options()(option.name, option.help);
    } else {
      description.add_options()(
          option.name, po::value<std::string>()->value_name(option.value_name), option.help);
    }
    const std::string name = core::split_string(option.name, ',').front();
    is_repeatable[name] = option.is_repeatable;
    names.push_back("--" + name);
  }
  description.add_options()("help,h", "show this help");

  const auto make_option_error = [&](const std::string& message) {
    return UsageError("invalid-option"_code, message, usage.synopsis);
  };
  try {
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser(arguments).options(description).style(style).run();
    for (const po::option& option : parsed.options) {
      if (has_option(option.string_key) && !is_repeatable[option.string_key]) {
        throw make_option_error("--" + option.string_key + " is specified more than once");
      }
      Arguments& values = option.string_key.empty() ? operands_ : values_[option.string_key];
      values.append_range(option.value);
    }
  } catch (const po::unknown_option& error) {
    const std::string name = core::split_string(error.get_option_name(), '=').front();
    throw make_option_error("unknown option '" + name + "'" + core::format_suggestion(name, names));
  } catch (const po::error& error) {
    throw make_option_error(error.what());
  }
  if (has_option("help")) {
    std::cout << "usage: " << usage.synopsis << "\n\n" << description;
    throw HelpShown();
  }
  if (operands_.size() < usage.min_operand_count) {
    throw UsageError("missing-argument"_code,
                     core::format_text("expected at least {}, got {}",
                                       core::format_count(usage.min_operand_count, "argument"),
                                       operands_.size()),
                     usage.synopsis);
  }
  if (operands_.size() > usage.max_operand_count) {
    throw UsageError("unexpected-argument"_code,
                     "unexpected argument '" + operands_[usage.max_operand_count] + "'",
                     usage.synopsis);
  }
}

std::optional<std::string> ParsedOptions::get_value(const std::string& name) const {
  if (!has_option(name)) return {};
  return values_.at(name).back();
}

std::vector<std::string> ParsedOptions::get_values(const std::string& name) const {
  return has_option(name) ? values_.at(name) : std::vector<std::string>();
}

std::optional<size_t> ParsedOptions::get_positive_integer(const std::string& name,
                                                          size_t max_value) const {
  const std::optional<std::string> text = get_value(name);
  if (!text) return {};
  const double number = core::parse_number(*text).value_or(0);
  if (number < 1 || number > static_cast<double>(max_value) || number != std::floor(number)) {
    throw core::InputError("invalid-option"_code,
                           core::format_text("--{} must be an integer from 1 to {}, got '{}'", name,
                                             max_value, *text));
  }
  return static_cast<size_t>(number);
}

void run_with_plugins(const ParsedOptions& options,
                      const std::function<void(const core::PluginRegistry&)>& callback) {
  const std::vector<std::string> plugin_directories = options.get_values("plugins");
  const core::PluginRegistry registry({plugin_directories.begin(), plugin_directories.end()});
  core::run_with_threads(options.get_positive_integer("jobs", max_thread_count)
                             .value_or(core::get_default_thread_count()),
                         [&] { callback(registry); });
}

void print_notices(const std::vector<std::string>& notices) {
  for (const std::string& notice : notices)
    core::print_text(stderr, "notice: {}\n", core::replace_control_characters(notice));
}

}  // namespace melon::host
