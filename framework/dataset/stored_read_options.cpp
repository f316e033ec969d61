#include "dataset/stored_read_options.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace melon::core {
namespace {

using nlohmann::json;

constexpr int format_version = 1;

void require_valid(bool is_valid) {
  if (!is_valid) throw_corrupt_read_options();
}

size_t parse_index(const json& value, size_t index_limit) {
  require_valid(value.is_number_unsigned() && value.get<size_t>() < index_limit);
  return value.get<size_t>();
}

std::vector<size_t> parse_indices(const json& list, size_t index_limit) {
  require_valid(list.is_array());
  std::vector<size_t> indices;
  for (const json& value : list) indices.push_back(parse_index(value, index_limit));
  return indices;
}

StoredReadOptions parse_read_options_json(const json& stored) {
  if (stored.at("version").get<double>() > format_version) {
    throw InputError("newer-format"_code,
                     "the model's read options were written by a newer version of melon; upgrade "
                     "melon to use this model");
  }
  StoredReadOptions read_options;
  FileOptions& options = read_options.options;
  stored.at("encoding").get_to(options.encoding);
  stored.at("separator").get_to(options.separator);
  stored.at("missing").get_to(options.missing);
  options.not_missing = stored.value("not_missing", options.not_missing);
  require_valid(options.separator.empty() || is_valid_separator(options.separator));
  stored.at("named").get_to(read_options.columns.has_names);
  stored.at("columns").get_to(read_options.columns.names);
  const size_t column_count = read_options.columns.names.size();
  read_options.target = parse_index(stored.at("target"), column_count);
  read_options.first_index = parse_index(stored.at("first_index"), 2);
  read_options.index_0_row_fraction = stored.value("share_with_index_0", 0.0);
  read_options.id_columns = parse_indices(stored.at("ids"), column_count);
  for (const size_t column : parse_indices(stored.at("features"), column_count)) {
    read_options.features.push_back({column});
  }
  const auto parse_feature_indices = [&](const char* key) {
    return parse_indices(stored.at(key), read_options.features.size());
  };
  for (const size_t k : parse_feature_indices("dates")) read_options.features[k].is_date = true;
  for (const size_t k : parse_feature_indices("decimal_commas"))
    read_options.features[k].number_format.decimal_mark = ',';
  for (const size_t k : parse_feature_indices("thousands"))
    read_options.features[k].number_format.has_digit_grouping = true;
  return read_options;
}

}  // namespace

std::string serialize_read_options(const StoredReadOptions& read_options) {
  json stored = json::object();
  stored["version"] = format_version;
  stored["encoding"] = read_options.options.encoding;
  stored["separator"] = read_options.options.separator;
  stored["missing"] = read_options.options.missing;
  stored["named"] = read_options.columns.has_names;
  stored["columns"] = read_options.columns.names;
  stored["target"] = read_options.target;
  stored["first_index"] = read_options.first_index;
  stored["ids"] = read_options.id_columns;
  // These two keys are optional.
  if (!read_options.options.not_missing.empty())
    stored["not_missing"] = read_options.options.not_missing;
  if (read_options.index_0_row_fraction > 0)
    stored["share_with_index_0"] = read_options.index_0_row_fraction;
  for (const char* key : {"features", "dates", "decimal_commas", "thousands"}) {
    stored[key] = json::array();
  }
  for (size_t k = 0; k < read_options.features.size(); ++k) {
    const StoredReadOptions::Feature& feature = read_options.features[k];
    stored["features"].push_back(feature.column);
    if (feature.is_date) stored["dates"].push_back(k);
    if (feature.number_format.decimal_mark == ',') stored["decimal_commas"].push_back(k);
    if (feature.number_format.has_digit_grouping) stored["thousands"].push_back(k);
  }
  return stored.dump(-1, ' ', false, json::error_handler_t::replace);
}

StoredReadOptions parse_read_options(const std::string& text) {
  try {
    return parse_read_options_json(json::parse(text));
  } catch (const json::exception&) {
    throw_corrupt_read_options();
  }
}

void throw_corrupt_read_options() {
  throw InputError("corrupt-file"_code,
                   "the model's stored read options are corrupt; fit the model again");
}

}  // namespace melon::core
