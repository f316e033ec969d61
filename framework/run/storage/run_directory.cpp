#include "run/storage/run_directory.hpp"

#include <fcntl.h>
#include <fnmatch.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "report/report.hpp"
#include "run/storage/manifest.hpp"
#include "system/hash.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

// A run creates this file first, so it identifies a run directory however early the run was killed.
constexpr const char* lock_file_name = ".melon.lock";
constexpr const char* models_directory_name = "models";

// Returns the files in `directory` whose names match one of the glob `patterns`. Each sequence of
// digits in a name is replaced by one '#' before matching.
std::vector<fs::path> find_matching_files(const fs::path& directory,
                                          const std::vector<const char*>& patterns) {
  std::vector<fs::path> files;
  std::error_code ignored_error;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored_error)) {
    std::string normalized_name;
    for (const char c : entry.path().filename().string()) {
      const bool is_digit = c >= '0' && c <= '9';
      if (!is_digit || !normalized_name.ends_with('#')) normalized_name += is_digit ? '#' : c;
    }
    const auto matches_pattern = [&](const char* pattern) {
      return fnmatch(pattern, normalized_name.c_str(), 0) == 0;
    };
    if (std::ranges::any_of(patterns, matches_pattern)) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

// Makes `text` safe for use in a file name. If that changes it, a hash is appended to keep it
// unique.
std::string sanitize_file_name(std::string_view text) {
  size_t length = std::min<size_t>(text.size(), 80);
  while (length < text.size() && length > 0 && (text[length] & 0xC0) == 0x80) --length;
  std::string sanitized(text.substr(0, length));
  for (char& c : sanitized) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x80 && std::isalnum(byte) == 0 && c != '_') c = '_';
  }
  return sanitized == text ? sanitized
                           : sanitized + '.' + Hash::from_bytes(text).to_hex().substr(0, 12);
}

}  // namespace

void validate_run_directory(const fs::path& directory) {
  const SourceLocation location{directory.string()};
  std::error_code error;
  if (!fs::exists(directory, error)) return;
  if (!fs::is_directory(directory))
    throw InputError(location, "not-a-run-directory"_code,
                     "not a directory; choose a new or empty directory with --out");
  // The order matters: another shard may create the lock file between the two checks.
  if (fs::is_empty(directory, error) || fs::exists(directory / lock_file_name, error)) return;
  if (!read_manifest(directory)) {
    throw InputError(location, "not-a-run-directory"_code,
                     "the directory is not empty and is not a melon run; choose a new or empty "
                     "directory with --out");
  }
}

FileDescriptor lock_run_directory(const fs::path& directory, Shard shard) {
  using namespace std::chrono_literals;
  std::error_code error;
  fs::create_directories(directory, error);
  FileDescriptor file(
      ::open((directory / lock_file_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file.get_descriptor() < 0) {
    if (!error) error.assign(errno, std::generic_category());
    if (error == std::errc::no_space_on_device) {
      throw std::system_error(error, "cannot write " + directory.string());
    }
    throw InputError(
        {directory.string()}, "unwritable-file"_code,
        format_text("cannot write to the run directory: {}; choose another directory with --out",
                    error.message()));
  }
  // A shard locks its own byte and an unsharded run locks all bytes. These locks work on NFS.
  struct flock lock_range{};
  lock_range.l_type = F_WRLCK;
  lock_range.l_start = static_cast<off_t>(shard.count * max_shard_count + shard.number);
  lock_range.l_len = shard.count == 0 ? 0 : 1;
  // The worker of a run that was just killed may not have released the lock yet.
  const auto deadline = std::chrono::steady_clock::now() + 1s;
  while (fcntl(file.get_descriptor(), F_OFD_SETLK, &lock_range) != 0) {
    if (errno != EAGAIN && errno != EACCES)
      check_system_call(-1, "cannot lock " + directory.string());
    if (std::chrono::steady_clock::now() > deadline) {
      throw InputError({directory.string()}, "run-directory-locked"_code,
                       "the run directory is locked by another melon process; wait for it to exit, "
                       "or choose another directory with --out");
    }
    std::this_thread::sleep_for(10ms);
  }
  return file;
}

fs::path get_store_path(const fs::path& directory, Shard shard) {
  if (shard.count == 0) return directory / "tasks.db";
  return directory / format_text("tasks-{}-of-{}.db", shard.number, shard.count);
}

std::vector<fs::path> list_store_paths(const fs::path& directory) {
  return find_matching_files(directory, {"tasks.db", "tasks-#-of-#.db"});
}

void remove_store(const fs::path& path) {
  // Remove the journal second: a store without its journal may be inconsistent.
  fs::remove(path);
  fs::remove(path.string() + "-journal");
}

fs::path get_model_path(const fs::path& directory, std::string_view dataset_name,
                        std::string_view model_name, size_t repeat, size_t fold) {
  return directory / models_directory_name /
         format_text("{}-{}-repeat{}-fold{}.melon", sanitize_file_name(dataset_name),
                     sanitize_file_name(model_name), repeat, fold);
}

void remove_results(const fs::path& directory) {
  // The manifest is removed first and written last, so its presence means that the results are
  // complete.
  fs::remove(directory / manifest_file_name);
  for (const char* name : deterministic_table_names) fs::remove(directory / name);
  for (const char* name : {"failures.csv", "timings.csv", ".predictions.csv.partial"}) {
    fs::remove(directory / name);
  }
  const fs::path models_directory = directory / models_directory_name;
  const auto model_files =
      find_matching_files(models_directory, {"*-*-repeat#-fold#.melon", ".*-fold#.melon.partial"});
  for (const fs::path& file : model_files) fs::remove(file);
  ::rmdir(models_directory.c_str());  // succeeds only if the directory is now empty
  remove_report(directory);
}

}  // namespace melon::core
