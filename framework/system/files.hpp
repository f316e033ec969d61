#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace melon::core {

namespace fs = std::filesystem;

// Throws an InputError with the path and the cause on failure. Reading stops once more than
// `max_bytes` have been read, so that the caller can reject an oversized or unbounded file.
std::string read_file(const fs::path& path, size_t max_bytes = SIZE_MAX);

// Throws the InputError for a file that cannot be opened or read, with errno as the cause.
[[noreturn]] void throw_read_error(const std::string& file_name);

// Writes to a temporary file that commit() renames to `path`, so readers never see a partial file.
// Methods throw std::system_error.
class AtomicFile {
 public:
  explicit AtomicFile(fs::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();
  // The file that holds the data until commit().
  const fs::path& get_temporary_path() const { return temporary_path_; }

 private:
  fs::path path_;
  fs::path temporary_path_;
  int descriptor_;
};

void write_file(const fs::path& path, std::string_view bytes);

const fs::path& get_executable_path();

}  // namespace melon::core
