#include "input/core/text_decoder.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>

#include "text/diagnostics.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

iconv_t open_converter(const std::string& encoding, const std::string& file_name) {
  if (is_utf8_encoding(encoding)) return nullptr;
  // Reject a slash: iconv reads what follows as options, such as ignoring invalid input.
  if (!encoding.contains('/')) {
    const bool is_python_latin1_alias = to_ascii_lower(encoding) == "latin-1";
    iconv_t converter = iconv_open("UTF-8", is_python_latin1_alias ? "latin1" : encoding.c_str());
    if (reinterpret_cast<intptr_t>(converter) != -1) return converter;
  }
  throw InputError({file_name}, "invalid-value"_code,
                   format_text("unknown encoding '{}'; common encodings are utf-8, gbk, big5, "
                               "shift_jis, cp1252, latin1 and utf-16",
                               replace_control_characters(encoding)));
}

}  // namespace

bool is_utf8_encoding(std::string_view encoding) {
  const std::string name = to_ascii_lower(encoding);
  return name.empty() || name == "utf-8" || name == "utf8" || name == "utf-8-bom" ||
         name == "utf-8-sig";
}

TextDecoder::TextDecoder(int descriptor, std::string name, const std::string& encoding)
    : name_(std::move(name)),
      encoding_(encoding),
      file_(gzdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "rb"), gzclose),
      converter_(open_converter(encoding, name_), iconv_close) {
  if (!file_)
    throw InputError({name_}, "unreadable-file"_code, "cannot read the file: too many open files");
  gzbuffer(file_.get(), 1U << 16U);
}

void TextDecoder::append_raw(std::string& bytes, size_t max_bytes) {
  const size_t previous_size = bytes.size();
  bytes.resize(previous_size + max_bytes);
  const int bytes_read = gzread(file_.get(), bytes.data() + previous_size, max_bytes);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) {
    throw InputError({name_}, "unreadable-file"_code,
                     "cannot read the file: " + std::generic_category().message(errno));
  }
  if (bytes_read < 0 || status != Z_OK) {
    throw InputError({name_}, "corrupt-file"_code,
                     "the gzip file is corrupt or truncated; download or create it again");
  }
  bytes.resize(previous_size + bytes_read);
}

void TextDecoder::append(std::string& text, size_t max_bytes) {
  if (!converter_) {
    append_raw(text, max_bytes);
    return;
  }
  constexpr size_t max_expansion_factor = 4;
  constexpr size_t max_character_bytes = 8;
  const size_t previous_size = text.size();
  for (bool has_more_input = true; has_more_input && text.size() == previous_size;) {
    const size_t carried_bytes = unconverted_.size();
    append_raw(unconverted_, max_bytes / max_expansion_factor - max_character_bytes);
    has_more_input = unconverted_.size() > carried_bytes;
    text.resize(previous_size + std::min(max_bytes, max_expansion_factor * unconverted_.size()));
    char* input = unconverted_.data();
    char* output = text.data() + previous_size;
    size_t input_bytes_left = unconverted_.size();
    size_t output_bytes_left = text.size() - previous_size;
    const bool has_failed = iconv(converter_.get(), &input, &input_bytes_left, &output,
                                  &output_bytes_left) == size_t(-1);
    const bool is_invalid = has_failed && (errno == EILSEQ || (errno == EINVAL && !has_more_input));
    line_count_ += std::count(text.data() + previous_size, output, '\n');
    if (is_invalid) {
      throw InputError({name_, line_count_ + 1}, "invalid-encoding"_code,
                       format_text("the text is not valid {}; set `encoding` to the file's "
                                   "encoding; all files of a dataset must have the same encoding",
                                   replace_control_characters(encoding_)));
    }
    text.resize(text.size() - output_bytes_left);
    unconverted_.erase(0, unconverted_.size() - input_bytes_left);
  }
}

size_t TextDecoder::get_consumed_bytes() const {
  return std::max<z_off_t>(0, gzoffset(file_.get()));
}

}  // namespace melon::core
