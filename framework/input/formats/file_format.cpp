#include "input/formats/file_format.hpp"

#include <algorithm>

#include "input/formats/arff.hpp"
#include "input/formats/delimited.hpp"
#include "input/formats/libsvm.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {

std::span<const FileFormat> get_file_formats() {
  static const std::vector<FileFormat> formats{
      {.name = "delimited",
       .extensions = {"csv", "tsv"},
       .option_keys = {"header", "separator"},
       .read_layout = read_delimited_layout,
       .make_row_splitter = make_delimited_splitter,
       .stop_characters = {'"', '"', '"', '"'},
       .has_multiline_records = true,
       .has_localized_numbers = true,
       .can_have_non_data_rows = true},
      {.name = "arff",
       .extensions = {"arff"},
       .detect_format = detect_arff,
       .read_layout = read_arff_layout,
       .update_row_statistics = update_arff_statistics,
       .make_row_splitter = make_arff_splitter,
       .stop_characters = {'\'', '"', '%', '{'},
       .comment_prefix = '%',
       .missing_token = "?",
       .has_weight_cell = true},
      {.name = "libsvm",
       .extensions = {"libsvm", "svmlight"},
       .option_keys = {"renumber"},
       .detect_format = detect_libsvm,
       .read_layout = read_libsvm_layout,
       .update_row_statistics = update_libsvm_statistics,
       .make_row_splitter = make_libsvm_splitter,
       .stop_characters = {'#', '\t', '\t', '\t'},
       .comment_prefix = '#',
       .has_indexed_columns = true},
  };
  return formats;
}

namespace {

const FileFormat& select_format(TextFile& file, size_t offset, const FileOptions& options,
                                const TrainingFileSchema* training_schema) {
  if (const FileFormat* format = find_file_format(options.format)) return *format;
  const FileFormat& default_format = get_file_formats().front();
  if (!options.separator.empty() && training_schema == nullptr) return default_format;
  for (const FileFormat& format : get_file_formats()) {
    if (format.detect_format != nullptr && format.detect_format(file, offset, training_schema))
      return format;
  }
  return default_format;
}

void validate_option_supported(const TextFile& file, const FileFormat& format,
                               std::string_view key) {
  if (format.supports_option(key)) return;
  std::vector<std::string> supporting_names;
  for (const FileFormat& other : get_file_formats()) {
    if (other.supports_option(key)) supporting_names.push_back(other.name);
  }
  throw InputError({file.get_name()}, "conflicting-keys"_code,
                   format_text("`{}` applies only to {} files, but the file format is {}; remove "
                               "the key or set `format`",
                               key, join_strings(supporting_names, " and "), format.name));
}

}  // namespace

bool FileFormat::supports_option(std::string_view key) const {
  return std::ranges::contains(option_keys, key);
}

const FileFormat* find_file_format(std::string_view name) {
  const std::string lower = to_ascii_lower(name);
  for (const FileFormat& format : get_file_formats()) {
    if (format.name == lower || std::ranges::contains(format.extensions, lower)) return &format;
  }
  return nullptr;
}

const FileFormat& resolve_file_format(TextFile& file, size_t offset, const FileOptions& options,
                                      const TrainingFileSchema* training_schema) {
  const FileFormat& format = select_format(file, offset, options, training_schema);
  // The options apply to all files of a dataset, and the other files may have a different format.
  if (training_schema != nullptr) return format;
  if (options.header.has_value()) validate_option_supported(file, format, "header");
  if (!options.separator.empty()) validate_option_supported(file, format, "separator");
  if (options.renumber.has_value()) validate_option_supported(file, format, "renumber");
  return format;
}

void reject_unsupported_file_type(const TextFile& file, std::string_view prefix) {
  const auto reject_signatures = [&](std::initializer_list<const char*> signatures,
                                     DiagnosticCode code, const char* message) {
    for (const char* signature : signatures) {
      if (prefix.starts_with(signature)) throw InputError({file.get_name()}, code, message);
    }
  };
  reject_signatures({"PK\x03\x04", "\xD0\xCF\x11\xE0"}, "unsupported-format"_code,
                    "Excel workbooks and zip archives are not supported; save the worksheet as "
                    "CSV, or extract the archive");
  reject_signatures({"\xFF\xFE", "\xFE\xFF"}, "invalid-encoding"_code,
                    "the file is encoded as UTF-16; set `encoding: utf-16`");
  reject_signatures({"<?xml", "<!DOCTYPE", "<!doctype", "<html", "{\"", "[{", "[\n", "{\n"},
                    "unsupported-format"_code,
                    "XML, HTML and JSON files are not supported; export the table as CSV");
  reject_signatures({"version https://git-lfs"}, "unsupported-format"_code,
                    "the file is a Git LFS pointer; download its content with `git lfs pull`");
  if (prefix.contains('\0')) {
    throw InputError(
        {file.get_name()}, "unsupported-format"_code,
        "the file contains NUL bytes, so it is not plain text; decompress it or export it as CSV, "
        "or if it is UTF-16, set `encoding: utf-16le` or `encoding: utf-16be`");
  }
}

}  // namespace melon::core
