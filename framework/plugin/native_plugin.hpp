// Plugins that are shared libraries.
#pragma once

#include <memory>

#include "plugin/plugin.hpp"

namespace melon::core {

// Throws a std::exception with the cause. The library is never unloaded.
std::unique_ptr<Plugin> load_native_plugin(const fs::path& path);

}  // namespace melon::core
