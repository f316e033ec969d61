#include "text/escaping.hpp"

#include <boost/test/unit_test.hpp>

using namespace melon::core;

BOOST_AUTO_TEST_CASE(markup_characters_are_escaped) {
  BOOST_TEST(escape_html("<b a=\"1\">&'\n") == "&lt;b a=&quot;1&quot;&gt;&amp;&#39; ");
  BOOST_TEST(escape_markdown("a|*b*`c`$[d]<e>\\") == R"(a\|\*b\*\`c\`\$\[d\]&lt;e&gt;\\)");
  BOOST_TEST(escape_latex("\\input{a}_5%$\r") == R"(\textbackslash{}input\{a\}\_5\%\$ )");
  BOOST_TEST(to_single_line("好\xFF瓜\x1B[0m\u2028") == "好 瓜 [0m ");
}

BOOST_AUTO_TEST_CASE(file_stem_has_no_path_separators) {
  BOOST_TEST(sanitize_file_stem("tree ../../a/\\b\n$(c).") == "tree-a-b-c");
  BOOST_TEST(sanitize_file_stem("scores 西瓜 svm[C=0.1]") == "scores-西瓜-svm-C-0-1");
  BOOST_TEST(sanitize_file_stem(std::string(1000, 'x')).size() < 200);
}
