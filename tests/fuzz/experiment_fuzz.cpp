// Fuzzes the experiment parser, which may reject an input only by throwing InputError. Lines that
// start with "#set " are also applied as --set overrides.
//
//   bin/experiment_fuzz CORPUS ../experiments -dict=../tests/fuzz/experiment.dict
#include <cstdlib>

#include "experiment/experiment.hpp"
#include "experiment/overrides.hpp"
#include "text/strings.hpp"

namespace {

using namespace melon::core;

// A glob could traverse the whole file system, so dataset paths are restricted to plain file names.
void sanitize_dataset_paths(YamlNode& node) {
  for (YamlNode& item : node.items) sanitize_dataset_paths(item);
  if (node.text.find_first_of("*?[/") != std::string::npos) node.text = "absent.csv";
}

void check_experiment_text(const std::string& text) {
  static const PluginRegistry registry;
  DiagnosticList diagnostics;
  YamlNode document = parse_yaml(text, "e.yaml", diagnostics);
  if (!document.is_mapping()) return;
  for (const std::string& line : split_string(text, '\n')) {
    if (line.starts_with("#set ")) apply_override(document, line.substr(5), diagnostics);
  }
  for (YamlNode& item : document.items) {
    if (item.key.starts_with("dataset")) sanitize_dataset_paths(item);
  }
  const Experiment experiment =
      read_experiment(std::move(document), "e.yaml", registry, diagnostics);
  // An experiment without models must have a diagnostic.
  if (experiment.models.empty() && diagnostics.get_added_count() == 0) std::abort();
  for (const ModelSpec& model : experiment.models) {
    if (model.candidates.empty() || !model.candidates.back().model) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t byte_count) {
  try {
    check_experiment_text({reinterpret_cast<const char*>(bytes), byte_count});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
