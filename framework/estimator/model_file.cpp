#include "estimator/model_file.hpp"

#include <algorithm>
#include <fstream>
#include <melon/archive.hpp>

#include "plugin/registry.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

constexpr std::string_view magic = "melon model\n";

// Checks the magic bytes, the format version and the checksum, and returns the bytes between them.
std::string_view extract_body(std::string_view bytes, const SourceLocation& location) {
  constexpr size_t header_size = magic.size() + sizeof model_format_version;
  const auto make_corrupt_file_error = [&] {
    return InputError(location, "corrupt-file"_code,
                      "the model file is corrupt or truncated; copy it again, or refit the model");
  };
  if (!bytes.starts_with(magic)) {
    throw InputError(location, "not-a-model-file"_code,
                     "not a melon model file; create one with `melon fit`");
  }
  if (bytes.size() < header_size + sizeof(Hash)) throw make_corrupt_file_error();
  uint32_t version = 0;
  LoadArchive(bytes.substr(magic.size()))(version);
  if (version > model_format_version) {
    throw InputError(
        location, "newer-format"_code,
        format_text("the model file has format version {}, but this melon supports versions up to "
                    "{}; upgrade melon, or check that the file is not corrupt",
                    version, model_format_version));
  }
  const std::string_view content = bytes.substr(0, bytes.size() - sizeof(Hash));
  Hash checksum;
  LoadArchive(bytes.substr(content.size()))(checksum.high, checksum.low);
  if (checksum != Hash::from_bytes(content)) throw make_corrupt_file_error();
  return content.substr(header_size);
}

}  // namespace

std::vector<uint8_t> encode_row_bitmap(const std::vector<uint32_t>& row_numbers) {
  std::vector<uint8_t> bitmap(std::ranges::max(row_numbers) / 8 + 1);
  for (const uint32_t number : row_numbers) bitmap[number / 8] |= 1U << (number % 8);
  return bitmap;
}

std::vector<uint32_t> decode_row_bitmap(const std::vector<uint8_t>& bitmap) {
  std::vector<uint32_t> numbers;
  for (size_t number = 0; number < 8 * bitmap.size(); ++number) {
    if ((bitmap[number / 8] & (1U << (number % 8))) != 0) numbers.push_back(number);
  }
  return numbers;
}

std::string serialize_model_file(const SavedModel& saved_model, const CallContext& call_context) {
  SaveArchive archive;
  archive.write(magic.data(), magic.size());
  archive(model_format_version);
  saved_model.pipeline.save(archive, call_context);
  archive(saved_model.target_name, saved_model.classes, saved_model.read_options,
          saved_model.training_row_bitmap);
  const Hash checksum = Hash::from_bytes(archive.bytes());
  archive(checksum.high, checksum.low);
  return std::move(archive.bytes());
}

SavedModel parse_model_file(std::string_view bytes, const SourceLocation& location,
                            const CallContext& call_context) {
  LoadArchive archive(extract_body(bytes, location));
  try {
    SavedModel saved_model{FittedPipeline::load(archive, call_context), {}, {}, {}, {}};
    archive(saved_model.target_name, saved_model.classes, saved_model.read_options,
            saved_model.training_row_bitmap);
    require_intact(archive.bytes_left() == 0 &&
                   saved_model.classes.size() == saved_model.pipeline.model.get_problem().classes);
    return saved_model;
  } catch (const PluginLoadError& error) {
    throw InputError(location, error.get_code(), error.what());
  } catch (const Error& error) {
    throw InputError(location, "unloadable-model"_code, error.what());
  }
}

bool is_model_file(const fs::path& path) {
  std::string file_prefix(magic.size(), ' ');
  std::ifstream(path).read(file_prefix.data(), magic.size());
  return file_prefix == magic;
}

SavedModel load_model_file(const fs::path& path, const CallContext& call_context) {
  return parse_model_file(read_file(path), {path.string()}, call_context);
}

}  // namespace melon::core
