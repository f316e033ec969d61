#include "system/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "text/diagnostics.hpp"

namespace melon::core {
namespace {

[[noreturn]] void throw_write_error(const fs::path& path) {
  throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

std::string read_file(const fs::path& path, size_t max_bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string bytes;
  std::array<char, 1U << 16U> block;
  while (file && bytes.size() <= max_bytes && std::feof(file.get()) == 0 &&
         std::ferror(file.get()) == 0) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) throw_read_error(path.string());
  return bytes;
}

void throw_read_error(const std::string& file_name) {
  const int error_number = errno;
  throw InputError({file_name},
                   error_number == ENOENT ? "file-not-found"_code : "unreadable-file"_code,
                   "cannot read the file: " + std::generic_category().message(error_number));
}

AtomicFile::AtomicFile(fs::path path)
    : path_(std::move(path)),
      temporary_path_(path_.parent_path() / ("." + path_.filename().string() + ".partial")),
      descriptor_(::open(temporary_path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_write_error(path_);
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_path_.empty()) ::unlink(temporary_path_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written_bytes = ::write(descriptor_, bytes.data(), bytes.size());
    if (written_bytes < 0 && errno != EINTR) throw_write_error(path_);
    if (written_bytes > 0) bytes.remove_prefix(written_bytes);
  }
}

void AtomicFile::commit() {
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_write_error(path_);
  if (std::rename(temporary_path_.c_str(), path_.c_str()) != 0) throw_write_error(path_);
  temporary_path_.clear();
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

const fs::path& get_executable_path() {
  static const fs::path path = fs::read_symlink("/proc/self/exe");
  return path;
}

}  // namespace melon::core
