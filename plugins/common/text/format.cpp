#include "common/text/format.hpp"

namespace melon::common {

std::string vformat_text(std::string_view format, std::format_args arguments) {
  return std::vformat(format, arguments);
}

}  // namespace melon::common
