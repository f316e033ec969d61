#include "text/truncation.hpp"

#include <boost/test/unit_test.hpp>

using namespace melon::core;

BOOST_AUTO_TEST_CASE(long_name_is_elided_in_the_middle) {
  BOOST_TEST(elide_middle("boosted[n_estimators=200]", 12) == "boos…rs=200]");
  BOOST_TEST(elide_middle("一二三四五六七八", 9) == "一二…七八");
  BOOST_TEST(elide_middle("short", 5) == "short");
}

BOOST_AUTO_TEST_CASE(truncate_text_keeps_whole_characters_on_one_line) {
  BOOST_TEST(truncate_text("abcdef", 6) == "abcdef");
  BOOST_TEST(truncate_text("abcdefg", 6) == "abcdef...");
  BOOST_TEST(truncate_text("一二三", 8) == "一二...");
  BOOST_TEST(truncate_text("a\nb\xFF!") == "a b !");
}

BOOST_AUTO_TEST_CASE(ellipsis_in_the_middle_counts_toward_the_size) {
  const auto measure_text = [](std::string_view text) { return 2.5 * text.size(); };
  BOOST_TEST(truncate_to_size("abcdefgh", 15, EllipsisPosition::middle, measure_text) == "a…gh");
  BOOST_TEST(truncate_to_size("abcdefgh", 0, EllipsisPosition::middle, measure_text) == "…");
}
