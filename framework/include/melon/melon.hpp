// The complete C++ SDK. plugin.hpp documents the members of a plugin class. A plugin that does not
// use Armadillo can include only plugin.hpp, which compiles faster.
#pragma once

#include <melon/matrix.hpp>
#include <melon/plugin.hpp>
