#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace melon::core {

// Returns the `result` of a system call. If it is negative, throws std::system_error with errno and
// `message`.
template <class Result>
Result check_system_call(Result result, const std::string& message) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), message);
  return result;
}

// Owns a file descriptor.
class FileDescriptor {
 public:
  explicit FileDescriptor(int descriptor) : descriptor_(descriptor) {}
  FileDescriptor(FileDescriptor&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&&) = delete;
  ~FileDescriptor() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  int get_descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

}  // namespace melon::core
