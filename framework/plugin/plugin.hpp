// A loaded plugin, independent of the language that it is written in.
#pragma once

#include <melon/abi.h>

#include <melon/versioned_struct.hpp>
#include <string>
#include <vector>

#include "system/files.hpp"
#include "system/hash.hpp"

namespace melon::core {

// Each plugin language derives from it. The virtual functions are the ABI functions that receive no
// melon_model: one implementation of them may serve many plugins, so they need the plugin as well.
class Plugin {
 public:
  Plugin() = default;
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  virtual ~Plugin() = default;

  virtual melon_capabilities get_capabilities(const melon_value* const* values) const = 0;
  virtual melon_status fit(const melon_context* context, const melon_value* const* values,
                           const melon_training* training, melon_model** model,
                           melon_error* error) const = 0;
  virtual melon_status load(const melon_context* context, const melon_problem* problem,
                            uint32_t state_version, const void* bytes, uint64_t byte_count,
                            melon_model** model, melon_error* error) const = 0;
  virtual const void* find_extension(const char* extension_name) const = 0;

  // Returns null if the plugin lacks the extension, or if its version of the struct lacks
  // `function`.
  template <class Extension, class Function>
  Function find_extension_function(const char* extension_name,
                                   Function Extension::* function) const {
    const auto* extension = static_cast<const Extension*>(find_extension(extension_name));
    return extension != nullptr ? detail::copy_versioned_struct(*extension).*function : nullptr;
  }

  std::string name;
  fs::path path;
  Hash hash;  // of the plugin's code; part of the key of every task that uses it
  melon_estimator abi{};
  // The declared parameters, followed by class_weight if the host adds it.
  std::vector<melon_parameter> parameters;

 protected:
  // Sets `abi` and `parameters`. Throws an Error if `descriptor` is incomplete.
  void read_descriptor(const melon_estimator* descriptor);
};

}  // namespace melon::core
