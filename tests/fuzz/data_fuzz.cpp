// Fuzzes all the data readers. An input is the training file, then a record separator (0x1E) and a
// second file used for testing and prediction. A first line that starts with & gives the dataset
// keys: "&target=2&drop=a".
//
//   bin/data_fuzz CORPUS ../data -max_len=2000
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "dataset/batch_reader.hpp"
#include "dataset/dataset.hpp"
#include "dataset/file_summary.hpp"
#include "dataset/spec_parser.hpp"
#include "text/strings.hpp"

namespace {

using namespace melon::core;

void require_invariant(bool condition) {
  if (!condition) std::abort();
}

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) : descriptor_(memfd_create("data", 0)) {
    require_invariant(write(descriptor_, bytes.data(), bytes.size()) ==
                      static_cast<ssize_t>(bytes.size()));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string get_path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

std::string_view consume_until(std::string_view& text, char delimiter) {
  const std::string_view token = text.substr(0, text.find(delimiter));
  text.remove_prefix(std::min(text.size(), token.size() + 1));
  return token;
}

// Keys that name files are skipped, so the fuzz input cannot choose a file to open.
YamlNode parse_dataset_keys(std::string_view line, const std::string& path) {
  YamlNode keys{.kind = YamlNode::Kind::mapping};
  keys.items.push_back({.kind = YamlNode::Kind::scalar, .text = path, .key = "path"});
  while (!line.empty()) {
    std::string_view value = consume_until(line, '&');
    const std::string key(consume_until(value, '='));
    if (key.empty() || key == "path" || key == "test" || key == "validation") continue;
    keys.items.push_back({.kind = YamlNode::Kind::scalar, .text = std::string(value), .key = key});
  }
  return keys;
}

void check_cells(melon::Table table) {
  for (size_t j = 0; j < table.columns(); ++j) {
    const auto category_count = static_cast<double>(table.category_count(j));
    for (const double cell : table.column(j)) {
      require_invariant(!std::isinf(cell));
      require_invariant(!table.categorical(j) || std::isnan(cell) ||
                        (cell >= 0 && cell < category_count));
    }
  }
}

void check_dataset(const Dataset& data) {
  const size_t row_count = data.features.get_row_count();
  check_cells(data.features.get_view());
  require_invariant(data.targets.size() == row_count && data.row_numbers.size() == row_count);
  require_invariant(
      data.training_rows.size() + data.validation_rows.size() + data.test_rows.size() == row_count);
  for (const double target : data.targets) {
    require_invariant(std::isfinite(target));
    require_invariant(data.task_type == MELON_REGRESSION ||
                      target < static_cast<double>(data.classes.size()));
  }
  for (const double weight : data.weights) require_invariant(weight > 0 && std::isfinite(weight));
}

void read_prediction_rows(const Dataset& data, const std::string& path,
                          const std::string& read_options) {
  BatchReader reader(path, read_options, data.features.get_schema(), {}, {});
  while (const std::optional<RowBatch> batch = reader.read_next())
    check_cells(batch->features.get_view());
  reader.get_notices();
}

// InputError is the expected result of invalid input. Any other exception is a bug.
template <class Function>
void run_ignoring_input_errors(const Function& function) {
  try {
    function();
  } catch (const InputError&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  std::string_view input(reinterpret_cast<const char*>(bytes), size);
  const std::string_view keys = input.starts_with('&') ? consume_until(input, '\n') : "";
  const MemoryFile training_file(consume_until(input, '\x1E'));
  const MemoryFile second_file(input);
  DiagnosticList diagnostics;
  for (DatasetSpec& spec :
       parse_dataset_specs(parse_dataset_keys(keys, training_file.get_path()), {}, diagnostics)) {
    run_ignoring_input_errors([&] { describe_file(spec); });
    run_ignoring_input_errors([&] {
      ProtocolColumns protocol;
      if (size % 8 == 0) protocol.group = {"1"};
      if (size % 16 < 2) protocol.order = {"1"};
      const Dataset data = load_dataset(spec, protocol);
      check_dataset(data);
      run_ignoring_input_errors(
          [&] { read_prediction_rows(data, training_file.get_path(), data.stored_read_options); });
      if (input.empty()) return;
      run_ignoring_input_errors(
          [&] { read_prediction_rows(data, second_file.get_path(), data.stored_read_options); });
      run_ignoring_input_errors(
          [&] { read_prediction_rows(data, training_file.get_path(), std::string(input)); });
      spec.test = second_file.get_path();
      check_dataset(load_dataset(spec));
    });
  }
  return 0;
}
