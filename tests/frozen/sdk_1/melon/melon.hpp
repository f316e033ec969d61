// The whole C++ SDK. plugin.hpp says what a plugin's class holds, and is enough, and quicker to
// compile, for one that does not use Armadillo.
#pragma once

#include <melon/matrix.hpp>
#include <melon/plugin.hpp>
