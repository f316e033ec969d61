#include "plugin/plugin.hpp"

#include <melon/status.hpp>
#include <set>

#include "text/format.hpp"

namespace melon::core {
namespace {

constexpr melon_parameter class_weight_parameter{
    sizeof(melon_parameter),
    MELON_CHOICE,
    "class_weight",
    "none",
    "balanced: weight the rows so that every class has the same total weight",
    "none|balanced",
    0,
    0,
    0,
    MELON_CLASSIFICATION,
    nullptr};

}  // namespace

void Plugin::read_descriptor(const melon_estimator* descriptor) {
  if (descriptor == nullptr) throw Error("melon_entry returned NULL");
  abi = detail::copy_versioned_struct(*descriptor);
  if (abi.abi_major != MELON_ABI_MAJOR) {
    throw Error(
        format_text("it was built for ABI version {}, but this melon has version {}; rebuild it "
                    "with this melon's headers",
                    abi.abi_major, MELON_ABI_MAJOR));
  }
  if (abi.summary == nullptr || abi.capabilities == nullptr || abi.fit == nullptr ||
      abi.save == nullptr || abi.load == nullptr || abi.destroy == nullptr ||
      (abi.predict == nullptr && abi.transform == nullptr)) {
    throw Error(
        "its melon_estimator must set size, summary, capabilities, fit, save, load, destroy, and "
        "predict or transform");
  }
  std::set<std::string> used_names{"type", "name", "preprocess"};
  for (uint32_t i = 0; i < abi.parameter_count; ++i) {
    const melon_parameter& parameter =
        parameters.emplace_back(detail::copy_versioned_struct(*abi.parameters[i]));
    if (parameter.name == nullptr || parameter.default_value == nullptr ||
        parameter.help == nullptr) {
      throw Error(format_text("its parameter {} must set name, default_value and help", i + 1));
    }
    if (!used_names.insert(parameter.name).second) {
      throw Error(format_text("its parameter name '{}' is reserved or duplicated; rename it",
                              parameter.name));
    }
  }
  if (abi.predict != nullptr && !used_names.contains(class_weight_parameter.name)) {
    parameters.push_back(class_weight_parameter);
  }
}

}  // namespace melon::core
