#include "run/predict.hpp"

#include <cerrno>
#include <system_error>

#include "dataset/batch_reader.hpp"
#include "estimator/model_file.hpp"
#include "experiment/overrides.hpp"
#include "system/parallel.hpp"
#include "text/csv.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

void write_output(FILE* output, std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), output) != text.size()) {
    throw std::system_error(errno, std::generic_category(), "cannot write the predictions");
  }
}

std::string format_csv_header(const SavedModel& saved_model,
                              const std::vector<std::string>& kept_columns) {
  std::string line = "row";
  for (const std::string& name : kept_columns) line += ',' + escape_csv_field(name);
  line += ",prediction";
  const std::string prefix = saved_model.pipeline.model.has_probabilities() ? "p_" : "score_";
  for (const std::string& name : saved_model.classes) line += ',' + escape_csv_field(prefix + name);
  return line + '\n';
}

// `labels` holds the class names, already quoted as CSV fields.
std::string format_prediction_rows(const RowBatch& batch, const Predictions& predictions,
                                   const std::vector<std::string>& labels, size_t begin,
                                   size_t end) {
  std::string text;
  text.reserve((end - begin) * (32 + 22 * labels.size()));
  for (size_t i = begin; i < end; ++i) {
    text += std::to_string(batch.first_row_number + i);
    for (const std::vector<std::string>& cells : batch.kept_columns)
      text.append(1, ',').append(escape_csv_field(cells[i]));
    if (labels.empty()) {
      append_number(text += ',', predictions.values[i]);
    } else {
      text.append(1, ',').append(labels[static_cast<size_t>(predictions.values[i])]);
    }
    for (size_t k = 0; k < labels.size(); ++k)
      append_number(text += ',', predictions.get_score(i, k));
    text += '\n';
  }
  return text;
}

}  // namespace

std::vector<std::string> predict_file(const PredictRequest& request, const PluginRegistry& registry,
                                      FILE* output) {
  constexpr size_t rows_per_block = 1024;
  TrainingLog training_log;
  const CallContext call_context{&registry, 0, &training_log};
  const SavedModel saved_model = load_model_file(request.model_path, call_context);
  std::vector<std::string> labels = saved_model.classes;
  for (std::string& label : labels) label = escape_csv_field(label);

  BatchReader reader(request.data_path, saved_model.read_options, saved_model.pipeline.input_schema,
                     parse_overrides(request.overrides), request.kept_columns);
  // The first batch is read before the header is written, so most invalid files produce no output.
  std::optional<RowBatch> batch = reader.read_next();
  write_output(output, format_csv_header(saved_model, reader.get_kept_names()));
  for (; batch; batch = reader.read_next()) {
    const size_t row_count = batch->features.get_row_count();
    const Predictions predictions =
        saved_model.pipeline.predict(std::move(batch->features), call_context);
    std::vector<std::string> blocks((row_count + rows_per_block - 1) / rows_per_block);
    parallel_for_blocks(row_count, rows_per_block, [&](size_t begin, size_t end) {
      blocks[begin / rows_per_block] =
          format_prediction_rows(*batch, predictions, labels, begin, end);
    });
    for (const std::string& block : blocks) write_output(output, block);
  }
  std::vector<std::string> notices = reader.get_notices();
  notices.append_range(training_log.warnings);
  return notices;
}

}  // namespace melon::core
