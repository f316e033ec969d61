// Conversion between C++ exceptions and the status codes that cross the ABI.
#pragma once

#include <melon/abi.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>
#include <string>

namespace melon {

// Fails the task. `message` should give the cause and the fix.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, melon_status status = MELON_FAILED)
      : std::runtime_error(message), status_(status) {}

  melon_status status() const { return status_; }

 private:
  melon_status status_;
};

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

namespace detail {

inline melon_status set_error(melon_error* error, melon_status status,
                              const char* message) noexcept {
  size_t length = std::min(std::strlen(message), sizeof error->message - 1);
  // Do not truncate inside a UTF-8 sequence.
  while (length > 0 && (static_cast<unsigned char>(message[length]) & 0xC0U) == 0x80U) --length;
  std::memcpy(error->message, message, length);
  error->message[length] = '\0';
  return status;
}

// Runs `function` and converts any exception to a status and a message in `error`.
template <class Function>
melon_status catch_as_status(melon_error* error, const Function& function) noexcept {
  try {
    function();
    return MELON_OK;
  } catch (const Cancelled& cancelled) {
    return set_error(error, MELON_CANCELLED, cancelled.what());
  } catch (const Error& failure) {
    return set_error(error, failure.status(), failure.what());
  } catch (const std::bad_alloc&) {
    return set_error(error, MELON_OUT_OF_MEMORY,
                     "out of memory; use fewer rows or columns, or fewer --jobs");
  } catch (const std::exception& exception) {
    return set_error(error, MELON_FAILED, exception.what());
  } catch (...) {
    return set_error(error, MELON_FAILED, "threw something that is not a std::exception");
  }
}

// Calls an ABI function whose last parameter is a melon_error*, and throws unless it returns
// MELON_OK.
template <class Function, class... Arguments>
void call_checked(Function function, Arguments... arguments) {
  melon_error error;
  error.message[0] = '\0';
  const melon_status status = function(arguments..., &error);
  if (status == MELON_OK) return;
  if (status == MELON_CANCELLED) throw Cancelled();
  error.message[sizeof error.message - 1] = '\0';
  throw Error(error.message[0] != '\0' ? error.message : "failed and gave no reason", status);
}

}  // namespace detail
}  // namespace melon
