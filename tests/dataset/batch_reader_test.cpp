#include "dataset/batch_reader.hpp"

#include <boost/test/unit_test.hpp>
#include <cstring>

#include "dataset/dataset_helpers.hpp"
#include "text/format.hpp"

using namespace melon::test;
using namespace melon::core;
using Strings = std::vector<std::string>;

namespace {

struct BatchReaderFixture {
  TemporaryDirectory temporary_directory;
  Dataset data =
      load_dataset_from_text("id,x,code,y\n1,0.5,07,a\n2,-9,b,b\n3,2,c,a\n", "missing: -9");

  BatchReader open_reader(const std::string& text, const std::string& overrides = "{}",
                          const std::optional<Strings>& kept_names = {}) const {
    return {temporary_directory.write_file("new", text), data.stored_read_options,
            data.features.get_schema(), parse_yaml(overrides, "--set"), kept_names};
  }
  static RowBatch read_next_batch(BatchReader& reader) {
    return reader.read_next().value_or(RowBatch());
  }
  std::string read_features(const std::string& text, const std::string& overrides = "{}") const {
    BatchReader reader = open_reader(text, overrides);
    return format_as_text(read_next_batch(reader).features.get_view());
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(batch_reader, BatchReaderFixture)

BOOST_AUTO_TEST_CASE(columns_are_found_and_read_as_in_training) {
  for (const char* text : {"id,x,code,y\n8,1.5,07,\n9,-9,7,\n", "CODE;more;x\n07;u;1,5\n7;v;\n",
                           "8,1.5,07,a\n9,?,07,a\n", "8,1.5,07\n9,?,07\n", "1.5,07\n?,07\n"}) {
    BOOST_TEST(read_features(text) == "x,code\n1.5,07\n?,07\n");
  }
  BOOST_TEST(read_features("x;code\n1,234;b\n", "{decimal: comma}") == "x,code\n1.234,b\n");
  check_input_error([&] { read_features("x,cod\n1,b\n"); }, "missing-column", {"'code'", "'cod'?"});
  check_input_error([&] { read_features("x,code\nbig,b\n"); }, "invalid-number",
                    {"new:2:1", "'big'"});
  check_input_error([&] { read_features("x,code\n1,b\n", "{target: x}"); }, "unknown-key",
                    {"'target'"});
  BOOST_TEST(!open_reader("x,code\n").read_next());
}

BOOST_AUTO_TEST_CASE(ids_are_kept_verbatim_and_unseen_categories_are_missing) {
  BatchReader reader = open_reader("x,code,id\n1,new,007\n2,b,NA\n");
  const RowBatch batch = read_next_batch(reader);
  BOOST_TEST(reader.get_kept_names() == Strings{"id"});
  BOOST_TEST(batch.kept_columns.at(0) == (Strings{"007", "NA"}));
  BOOST_TEST(format_as_text(batch.features.get_view()) == "x,code\n1,?\n2,b\n");
  BOOST_TEST(has_notice(reader.get_notices(), "'new'"));
  BatchReader keep_reader = open_reader("x,code\n1.50,b\n", "{}", Strings{"x"});
  BOOST_TEST(read_next_batch(keep_reader).kept_columns.at(0) == Strings{"1.50"});
}

BOOST_AUTO_TEST_CASE(number_format_dates_and_index_base_follow_training) {
  data = load_dataset_from_text("x;day;y\n1.234,5;2024-01-01;a\n2,5;2024-01-05;b\n", "keep: day");
  BOOST_TEST(read_features("x;day\n1.234;1970-01-03\n") == "x,day\n1234,2\n");
  data = load_dataset_from_text("x;y\n0,5;a\n2,5;b\n");
  BOOST_TEST(read_features("x\n1,5\n2,5\n") == "x\n1.5\n2.5\n");
  data = load_dataset_from_text("1 0:1 2:5\n-1 1:1\n");
  BOOST_TEST(read_features("0 0:4 1:3 7:1\n") == "x0,x1,x2\n4,3,0\n");
}

BOOST_AUTO_TEST_CASE(long_file_is_read_in_batches) {
  constexpr size_t row_count = 20'000;
  const std::string padding = '"' + std::string(500, '\n') + '"';
  std::string text = "x,code,note\n";
  for (size_t i = 1; i <= row_count; ++i) text += format_text("{},b,{}\n", i, padding);
  BatchReader reader = open_reader(text);
  size_t read_row_count = 0;
  size_t batch_count = 0;
  for (; std::optional<RowBatch> batch = reader.read_next(); ++batch_count) {
    BOOST_TEST(batch->first_row_number == read_row_count + 1);
    BOOST_TEST(batch->features.get_column(0).front() == read_row_count + 1);
    read_row_count += batch->features.get_row_count();
    BOOST_TEST(batch->features.get_column(0).back() == read_row_count);
  }
  BOOST_TEST(read_row_count == row_count);
  BOOST_TEST(batch_count > 1);
}

// Existing model files contain this format, so it must stay readable.
BOOST_AUTO_TEST_CASE(version_1_read_options_are_parsed_and_corruption_is_rejected) {
  const std::string version_1_json =
      R"({"version":1,"encoding":"","separator":"","missing":["-9"],"named":true,"target":3,)"
      R"("columns":["id","x","code","y"],"first_index":1,"ids":[0],"features":[1,2],"dates":[],)"
      R"("decimal_commas":[],"thousands":[]})";
  data.stored_read_options = version_1_json;
  BOOST_TEST(read_features("code,x\nb,-9\n") == "x,code\n?,b\n");
  for (const auto& [original, replacement] : {std::pair("[1,2]", "[1,4]"),
                                              {"[1,2]", "[1]"},
                                              {"[0]", "[-1]"},
                                              {"\"dates\":[]", "\"dates\":[2]"},
                                              {"true", "7"},
                                              {"}", ""}}) {
    data.stored_read_options =
        std::string(version_1_json)
            .replace(version_1_json.find(original), std::strlen(original), replacement);
    check_input_error([&] { read_features("code,x\nb,1\n"); }, "corrupt-file", {});
  }
  data.stored_read_options = R"({"version":2})";
  check_input_error([&] { read_features("code,x\nb,1\n"); }, "newer-format", {});
}

BOOST_AUTO_TEST_SUITE_END()
