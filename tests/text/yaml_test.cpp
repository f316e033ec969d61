#include "text/yaml.hpp"

#include <boost/test/unit_test.hpp>

#include "support/diagnostics.hpp"
#include "support/fitting.hpp"
#include "text/format.hpp"

using melon::core::format_flow_yaml;
using melon::core::format_yaml_scalar;
using melon::core::parse_yaml;
using melon::core::YamlNode;
using melon::test::get_exception_message;
using melon::test::has_diagnostic;

namespace {

std::string normalize_yaml(const std::string& text) {
  return format_flow_yaml(parse_yaml(text, "e.yaml"));
}

// Checks that `text` is rejected with a diagnostic that has `code` and contains `part`.
void check_rejected(const std::string& text, std::string_view code, std::string_view part) {
  BOOST_TEST_CONTEXT(text.substr(0, 80)) {
    BOOST_TEST(
        has_diagnostic(get_exception_message([&] { parse_yaml(text, "e.yaml"); }), code, {part}));
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(yaml)

BOOST_AUTO_TEST_CASE(bom_line_endings_and_style_do_not_affect_parsing) {
  const std::string expected = "{a: [1, 瓜], b: 2}";
  for (const char* text :
       {"a: [1, 瓜]\nb: 2", "\uFEFFa: [1, 瓜]\r\nb: 2\r\n", "a: [1, 瓜]\rb: 2\r",
        "---\na:\n- 1\n- 瓜\nb:\t2 \t# note\n...\n", "a: [1,\n\t瓜]\n\t\nb: 2\n---\n",
        "a: [1, 瓜]\n\t# note\nb: 2\n", R"({"a": [1, "\u74dc"], "b": 2})"}) {
    BOOST_TEST(normalize_yaml(text) == expected);
  }
}

BOOST_AUTO_TEST_CASE(columns_count_characters) {
  const YamlNode node =
      parse_yaml("\xEF\xBB\xBFx: {好瓜: 是, b: 2}\r\nempty:\r\nlast: 1", "e.yaml");
  BOOST_TEST(node.find("x")->find("b")->key_location.to_string() == "e.yaml:1:12");
  BOOST_TEST(node.find("x")->find("b")->location.to_string() == "e.yaml:1:15");
  BOOST_TEST(node.find("empty")->location.to_string() == "e.yaml:2:1");
}

BOOST_AUTO_TEST_CASE(scalars_keep_their_source_text) {
  const YamlNode node = parse_yaml("[no, 010, 1e3, NULL, null, 1.5]", "");
  BOOST_TEST(!node.items[0].to_boolean());
  BOOST_TEST(node.items[1].to_integer().value_or(0) == 10);
  BOOST_TEST(node.items[2].to_integer().value_or(0) == 1000);
  BOOST_TEST(node.items[3].text == "NULL");
  BOOST_TEST(node.items[4].text == "null");
  BOOST_TEST(!node.items[5].to_integer());
  BOOST_TEST(normalize_yaml("a: null\nb: ~\nc:\nd: NULL") ==
             R"({a: null, b: null, c: null, d: "NULL"})");
}

BOOST_AUTO_TEST_CASE(quoted_scalars_round_trip) {
  for (const char* text :
       {"",    " a ", "a: b", "a:",  "a, b", "[",    "#",      "a #b",   "null",   "~",  "-",
        "- a", "?",   "? a",  "a?",  "'",    "\"",   "\\",     "a\nb",   "\t",     "*a", "&a",
        "!a",  "%",   "|",    "---", "好瓜", "\x01", "\u0085", "\u00A0", "\uFEFFa"}) {
    const std::string quoted = format_yaml_scalar(text);
    BOOST_TEST(parse_yaml("a: " + quoted + "\n", "").find("a")->text == text);
    BOOST_TEST(parse_yaml("{a: " + quoted + "}", "").find("a")->text == text);
    BOOST_TEST(parse_yaml("[" + quoted + ", b]", "").items.front().text == text);
  }
}

BOOST_AUTO_TEST_CASE(merge_keys_and_aliases_are_expanded) {
  BOOST_TEST(normalize_yaml("a: &s {x: 1, y: 2}\nb: {y: 3, <<: *s}\nc: *s") ==
             "{a: {x: 1, y: 2}, b: {y: 3, x: 1}, c: {x: 1, y: 2}}");
  BOOST_TEST(normalize_yaml("<<: [{x: 1}, {x: 2, y: 2}]") == "{x: 1, y: 2}");
  check_rejected("<<: 3", "invalid-value", "e.yaml:1:1: ");
}

BOOST_AUTO_TEST_CASE(input_that_would_be_ignored_is_rejected) {
  check_rejected("a: 1\nb: 2\na: 3", "duplicate-key", "e.yaml:3:1: ");
  check_rejected("a: 1\n---\nb: 2", "multiple-documents", "e.yaml:3:1: ");
  check_rejected("a: 1\n---\n---\nb: 2", "multiple-documents", "e.yaml:4:1: ");
  check_rejected("  a: 1\nb: 2", "multiple-documents", "e.yaml:2:1: ");
  check_rejected("a: \"x\nb: 2\n", "unclosed-quote", "e.yaml:1:4: ");
  check_rejected("a: 'it''s\nb: 2\n", "unclosed-quote", "e.yaml:1:4: ");
  check_rejected("a: !include b", "unsupported-tag", "e.yaml:1:4: ");
  check_rejected("[a]: 1", "invalid-key", "e.yaml:1:1: ");
}

BOOST_AUTO_TEST_CASE(common_typos_get_specific_hints) {
  check_rejected("a: 1\nmodel：svm\nb: 2\n", "confusable-character", "e.yaml:2:6: ");
  check_rejected("a: {type: svm，C: 10}", "confusable-character", "e.yaml:1:14: ");
  check_rejected("model:svm\nb: 2\n", "missing-space", "e.yaml:1:6: ");
  check_rejected("a: {C:10}", "missing-space", "e.yaml:1:5: ");
  check_rejected("a:\n\tb: 1\n\tc: 2\n", "tab-indentation", "e.yaml:2:1: ");
  check_rejected("a:\n\t- b\n", "tab-indentation", "e.yaml:2:1: ");
  check_rejected("a:\n  b: 1\n\tc: 2\n", "tab-indentation", "e.yaml:3:1: ");
  check_rejected("a: \"C:\\data\"", "yaml-syntax", "single quotes");
  check_rejected("```yaml\na: 1\n```\n", "markdown-fence", "e.yaml:1:1: ");
  check_rejected("a: *.csv", "yaml-syntax", "'*'");
}

BOOST_AUTO_TEST_CASE(invalid_utf8_and_control_characters_are_rejected) {
  check_rejected("a: 1\nb: \xBA\xC3\xB9\xCF", "invalid-encoding", "e.yaml:2:4: ");
  check_rejected(std::string("\xFF\xFEx\0:\0", 6), "invalid-encoding", "e.yaml:1:1: ");
  check_rejected(
      "a: 1\n\x04"
      "b: 2",
      "control-character", "e.yaml:2:1: ");
  check_rejected("a: \"x\\0\"", "invalid-escape", "e.yaml:1:4: ");
}

BOOST_AUTO_TEST_CASE(size_and_depth_limits_are_enforced) {
  check_rejected(",", "yaml-syntax", "e.yaml:1:1: ");
  check_rejected("&a [*a]", "recursive-alias", "e.yaml:1:5: ");
  check_rejected(std::string(33, '[') + std::string(33, ']'), "limit-exceeded", " 32 ");
  check_rejected(std::string(melon::core::max_yaml_bytes + 1, '#'), "limit-exceeded", "2 MB");
  std::string wide = "a0: &a0 [x, x]\n";
  std::string deep = "a0: &a0 x\n";
  for (int i = 1; i < 40; ++i) {
    wide += melon::core::format_text("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", i, i - 1);
    deep += melon::core::format_text("a{0}: &a{0} [*a{1}]\n", i, i - 1);
  }
  check_rejected(wide, "limit-exceeded", "aliases");
  check_rejected(deep, "limit-exceeded", " 32 ");
}

BOOST_AUTO_TEST_SUITE_END()
