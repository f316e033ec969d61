// `melon plugin new`: generates a working plugin project.
#pragma once

#include <string>

#include "system/files.hpp"

namespace melon::core {

// Creates `directory`, whose name is the plugin name, with a classifier, its CMakeLists.txt and an
// experiment that compares it with baselines. Throws an InputError if `directory` exists or the
// name is invalid.
void scaffold_plugin(const fs::path& directory);

}  // namespace melon::core
