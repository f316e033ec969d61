// Fuzzes loading a model file, predicting with it and describing it. The checksum is recomputed
// first, because it would otherwise reject every mutation. Seed the corpus with
// tests/frozen/models.
#include <cmath>
#include <melon/archive.hpp>

#include "inspection/show.hpp"
#include "text/diagnostics.hpp"

namespace {

using namespace melon::core;

// Returns three rows: zeros; a large number or the last category; and missing values.
DataTable make_probe_table(const SchemaPtr& schema) {
  DataTable table(schema, 3);
  for (size_t j = 0; j < table.get_column_count(); ++j) {
    const melon::Column& column = schema->get_columns()[j];
    const auto last_category_code = static_cast<double>(column.categories.size()) - 1;
    const std::span<double> cells = table.get_column(j);
    cells[0] = column.categorical && last_category_code < 0 ? NAN : 0;
    cells[1] = column.categorical ? cells[0] + last_category_code : 1e6;
    cells[2] = NAN;
  }
  return table;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const PluginRegistry registry;
  melon::SaveArchive file;
  file.write(data, size - std::min(size, sizeof(Hash)));
  const Hash checksum = Hash::from_bytes(file.bytes());
  file(checksum.high, checksum.low);
  try {
    const CallContext context{&registry};
    const SavedModel saved_model = parse_model_file(file.bytes(), {}, context);
    saved_model.pipeline.predict(make_probe_table(saved_model.pipeline.input_schema), context);
    format_model_text(saved_model, context);
  } catch (const InputError&) {
    return 0;  // the file was rejected
  } catch (const melon::Error&) {
    return 0;  // the loaded model failed to predict or describe itself
  }
  return 0;
}
