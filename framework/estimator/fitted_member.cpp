#include "estimator/fitted_member.hpp"

#include <nlohmann/json.hpp>

#include "estimator/transform_cache.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

// A saved member without steps starts with its plugin name, which can never be this string.
constexpr std::string_view pipeline_marker = "(pipeline)";

// Copies the wrapper's tables, which are borrowed, so that steps can overwrite them.
class MemberInput : public PipelineInput {
 public:
  explicit MemberInput(const Training& training) : training_(&training) {}

  void load_tables(TransformStage& root, bool /*include_test_rows*/) override {
    const SchemaPtr schema = copy_schema(training_->table);
    root.training = copy_table(training_->table, schema);
    root.validation = training_->validation ? copy_table(training_->validation->table, schema)
                                            : DataTable(schema, 0);
    root.test = load_test_table(schema);
  }

  DataTable load_test_table(const SchemaPtr& schema) const override { return {schema, 0}; }

  Training make_training(Table training, Table validation) const override {
    Training input = *training_;
    input.table = training;
    input.will_describe = false;
    if (input.validation) input.validation->table = validation;
    return input;
  }

 private:
  const Training* training_;
};

// The steps size their output by `schema`, so a table with other columns must never reach them.
void validate_columns(Table table, const Schema& schema, const Plugin& plugin) {
  const std::vector<Column>& columns = schema.get_columns();
  bool is_match = table.columns() == columns.size();
  for (size_t j = 0; is_match && j < columns.size(); ++j) {
    is_match = table.categorical(j) == columns[j].categorical &&
               table.category_count(j) == columns[j].categories.size();
  }
  if (!is_match) {
    throw Error(format_text(
        "{}: a member was given a table whose columns differ from those that it was fitted on",
        plugin.name));
  }
}

}  // namespace

FittedMember FittedMember::fit(const Pipeline& pipeline, const Training& training,
                               const CallContext& context) {
  if (std::optional<Model> constant = Model::fit_constant(*pipeline.model, training))
    return FittedMember(std::move(*constant));
  if (pipeline.steps.empty()) return FittedMember(Model::fit(*pipeline.model, training, context));

  MemberInput input(training);
  TransformCache cache(input, {&pipeline}, {.seed = context.seed, .expects_new_rows = true});
  PipelineFit fit = cache.fit(pipeline, training.will_describe, context);
  if (context.training_log != nullptr) {
    const std::scoped_lock lock(context.training_log->mutex);
    context.training_log->warnings.merge(fit.notices);
  }
  return FittedMember(std::move(fit.pipeline));
}

Problem FittedMember::get_problem() const {
  Problem problem = pipeline_.model.get_problem();
  if (pipeline_.input_schema) problem.columns = pipeline_.input_schema->get_columns().size();
  return problem;
}

void FittedMember::predict(Table table, Prediction prediction, const CallContext& context) const {
  if (!pipeline_.input_schema) {
    pipeline_.model.predict(table, prediction, context);
    return;
  }
  validate_columns(table, *pipeline_.input_schema, get_plugin());
  const DataTable transformed =
      pipeline_.transform(copy_table(table, pipeline_.input_schema), context);
  pipeline_.model.predict(transformed.get_view(), prediction, context);
}

std::string FittedMember::describe(const CallContext& context) const {
  std::string description = pipeline_.model.describe(context);
  std::atomic<int64_t>* budget_bytes = context.description_budget_bytes;
  // A description with only "type" has no column indices.
  if (!pipeline_.input_schema || !description.contains(',')) return description;

  nlohmann::json additions{{"preprocess", nlohmann::json::array()}};
  for (const FittedStep& step : pipeline_.steps) {
    if (!step.is_inserted) additions["preprocess"].push_back(step.model.get_plugin().name);
  }
  for (const Column& column : pipeline_.get_model_input_schema()->get_columns()) {
    nlohmann::json& entry = additions["input_columns"].emplace_back();
    entry["name"] = column.name;
    if (column.categorical) entry["categories"] = column.categories;
  }
  std::string text = additions.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  if (budget_bytes != nullptr) *budget_bytes -= static_cast<int64_t>(text.size());
  text.back() = ',';
  return text.append(description, 1);
}

std::string FittedMember::save(const CallContext& context) const {
  if (!pipeline_.input_schema) return pipeline_.model.save(context);
  SaveArchive archive;
  archive(std::string(pipeline_marker));
  pipeline_.save(archive, context);
  return std::move(archive.bytes());
}

FittedMember FittedMember::load(std::string_view bytes, const CallContext& context) {
  LoadArchive archive(bytes);
  std::string name;
  archive(name);
  if (name != pipeline_marker) return FittedMember(Model::load(bytes, context));
  FittedMember member(FittedPipeline::load(archive, context));
  require_intact(archive.bytes_left() == 0);
  return member;
}

}  // namespace melon::core
