#include "text/escaping.hpp"

#include <utf8proc.h>

#include <map>

namespace melon::core {
namespace {

struct Utf8Character {
  std::string_view bytes;
  utf8proc_category_t category;
};

// Removes the first character from `text`, which must not be empty, and returns it. An invalid
// byte, a noncharacter, a control character or a line separator is returned as a space.
Utf8Character consume_character(std::string_view& text) {
  utf8proc_int32_t code_point = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code_point);
  const utf8proc_category_t category = utf8proc_category(code_point);
  const bool is_printable = length > 0 && code_point != 0xFFFE && code_point != 0xFFFF &&
                            (category < UTF8PROC_CATEGORY_ZL || category > UTF8PROC_CATEGORY_CC);
  const std::string_view bytes = text.substr(0, length > 0 ? length : 1);
  text.remove_prefix(bytes.size());
  return is_printable ? Utf8Character{bytes, category} : Utf8Character{" ", UTF8PROC_CATEGORY_ZS};
}

std::string replace_characters(std::string_view text,
                               const std::map<std::string_view, std::string_view>& replacements) {
  std::string result;
  while (!text.empty()) {
    const Utf8Character character = consume_character(text);
    const auto replacement = replacements.find(character.bytes);
    result += replacement != replacements.end() ? replacement->second : character.bytes;
  }
  return result;
}

}  // namespace

std::string to_single_line(std::string_view text) { return replace_characters(text, {}); }

std::string escape_html(std::string_view text) {
  return replace_characters(
      text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string escape_markdown(std::string_view text) {
  // clang-format off
  return replace_characters(text, {
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\\", "\\\\"}, {"`", "\\`"}, {"*", "\\*"},
      {"_", "\\_"}, {"[", "\\["}, {"]", "\\]"}, {"|", "\\|"}, {"$", "\\$"}, {"~", "\\~"},
      {"#", "\\#"}});
  // clang-format on
}

std::string escape_latex(std::string_view text) {
  // Braces stop LaTeX from parsing [ and * as part of a preceding \\, and -- as a dash.
  // clang-format off
  return replace_characters(text, {
      {"\\", "\\textbackslash{}"}, {"{", "\\{"}, {"}", "\\}"}, {"$", "\\$"}, {"&", "\\&"},
      {"#", "\\#"}, {"%", "\\%"}, {"_", "\\_"}, {"^", "\\textasciicircum{}"},
      {"~", "\\textasciitilde{}"}, {"<", "\\textless{}"}, {">", "\\textgreater{}"},
      {"|", "\\textbar{}"}, {"`", "\\textasciigrave{}"}, {"'", "\\textquotesingle{}"},
      {"\"", "\\texttt{\\char34}"}, {"[", "{[}"}, {"]", "{]}"}, {"*", "{*}"}, {"-", "{-}"},
      {"−", "$-$"}, {"±", "$\\pm$"}, {"†", "$^\\dagger$"}, {"‡", "$^\\ddagger$"},
      {"°", "$^\\circ$"}, {"…", "\\dots{}"}});
  // clang-format on
}

std::string sanitize_file_stem(std::string_view text) {
  constexpr size_t max_stem_bytes = 120;
  std::string stem;
  while (!text.empty() && stem.size() <= max_stem_bytes) {
    const auto [bytes, category] = consume_character(text);
    const bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
    if (is_letter || category == UTF8PROC_CATEGORY_ND || bytes == "_") {
      stem += bytes;
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.ends_with('-')) stem.pop_back();
  return stem;
}

}  // namespace melon::core
