#include "data_argument.hpp"

#include "dataset/spec_parser.hpp"
#include "experiment/overrides.hpp"
#include "text/format.hpp"

namespace melon::host {

using core::operator""_code;

core::DatasetSpec parse_data_argument(const ParsedOptions& options) {
  using core::YamlNode;
  const std::string& path = options.get_operands().front();
  YamlNode mapping = core::parse_overrides(options.get_values("set"));
  mapping.items.push_back({.kind = YamlNode::Kind::scalar, .text = path, .key = "path"});
  core::DiagnosticList diagnostics;
  std::vector<core::DatasetSpec> specs = core::parse_dataset_specs(mapping, {}, diagnostics);
  diagnostics.throw_if_not_empty();
  if (specs.size() > 1)
    throw core::InputError(
        "invalid-option"_code,
        core::format_text("{} files match '{}'; specify a single file", specs.size(), path));
  specs.front().location = {specs.front().path.string()};
  return specs.front();
}

}  // namespace melon::host
