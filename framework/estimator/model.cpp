#include "estimator/model.hpp"

#include <algorithm>
#include <cmath>
#include <melon/archive.hpp>

#include "estimator/row_weights.hpp"
#include "plugin/estimator_parser.hpp"
#include "plugin/parameter_conditions.hpp"
#include "system/floating_point.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr uint64_t resampling_stream = UINT64_MAX - 1;

std::vector<double> make_signed_labels(const Rows& rows, size_t positive_class) {
  std::vector<double> labels(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) labels[i] = rows.label(i) == positive_class ? 1 : -1;
  return labels;
}

std::optional<size_t> find_single_class(const Rows& rows) {
  std::optional<size_t> first_class;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows.weight(i) <= 0) continue;
    if (first_class && *first_class != rows.label(i)) return {};
    first_class = rows.label(i);
  }
  return first_class;
}

Model fit_one_vs_rest(const Estimator& base, const Training& training, const CallContext& call) {
  const EstimatorPtr default_wrapper =
      make_default_estimator(one_vs_rest_plugin_name, *call.registry);
  const EstimatorPtr non_owning_base(EstimatorPtr(), &base);
  std::vector<ParameterValue> values = default_wrapper->get_parameter_values();
  for (ParameterValue& value : values) {
    if (value.child)
      value.child = std::make_shared<const ChildPipeline>(Pipeline{{}, non_owning_base});
  }
  return Model::fit(Estimator(default_wrapper->get_plugin(), std::move(values), false), training,
                    call);
}

// Limits the recursion depth that a corrupt model file can cause.
class RecursionGuard {
 public:
  RecursionGuard() {
    require_intact(depth < 64);
    ++depth;
  }
  RecursionGuard(const RecursionGuard&) = delete;
  RecursionGuard& operator=(const RecursionGuard&) = delete;
  ~RecursionGuard() { --depth; }

 private:
  static inline thread_local size_t depth = 0;
};

}  // namespace

template <class Function, class... Arguments>
void Model::call_plugin(Function function, Arguments... arguments) const {
  try {
    detail::call_checked(function, arguments...);
  } catch (const Error& error) {
    throw Error(plugin_->name + ": " + error.what(), error.status());
  }
}

Problem Model::get_plugin_problem() const {
  if (plugin_task_type_ == problem_.job) return problem_;
  return {plugin_task_type_, problem_.columns, 0, 0};
}

Model Model::fit(const Estimator& estimator, Training training, const CallContext& call) {
  if (call.cancellation_flag != nullptr && *call.cancellation_flag) throw Cancelled();
  const Problem problem = training.problem;
  Model model(estimator.get_plugin(), problem);
  model.plugin_task_type_ = estimator.get_plugin_task_type(problem.job);
  if (model.plugin_task_type_ == 0 || problem.job == MELON_SIGNED_LABELS) {
    throw Error(format_text("plugin '{}' does not support task '{}'; it supports: {}",
                            estimator.get_plugin().name, format_task_types(problem.job),
                            format_task_types(estimator.get_capabilities())));
  }
  const bool is_signed = model.plugin_task_type_ != problem.job;
  if (is_signed && problem.classes > 2) return fit_one_vs_rest(estimator, training, call);
  if (is_signed && problem.classes < 2)
    throw Error(estimator.get_plugin().name + ": the training rows must have two classes");
  model.has_probabilities_ =
      problem.job == MELON_CLASSIFICATION && estimator.has_capability(MELON_PROBABILITIES);

  std::vector<double> weights;
  if (problem.job == MELON_CLASSIFICATION && estimator.should_balance_classes()) {
    training.weights = weights = compute_balanced_weights(training);
  }
  if (!estimator.has_capability(MELON_VALIDATION_ROWS)) training.validation.reset();
  std::vector<double> labels;
  std::vector<double> validation_labels;
  if (is_signed) {
    training.targets = labels = make_signed_labels(training, problem.positive);
    if (training.validation) {
      training.validation->targets = validation_labels =
          make_signed_labels(*training.validation, problem.positive);
    }
  }
  training.problem = model.get_plugin_problem();
  model.fit_plugin(estimator, training, call);
  return model;
}

void Model::fit_plugin(const Estimator& estimator, Training training, const CallContext& call) {
  std::optional<DataTable> sample;
  std::vector<double> sample_targets;
  if (!training.weights.empty() && (estimator.get_native_capabilities() & MELON_WEIGHTS) == 0) {
    const std::vector<RowIndex> rows =
        resample_by_weight(training.weights, Random(Random::at(call.seed, resampling_stream)));
    sample = select_rows(training.table, rows, copy_schema(training.table));
    sample_targets = gather_rows(training.targets, rows);
    static_cast<Rows&>(training) = {sample->get_view(), sample_targets};
  }
  const PluginContext context(call, *plugin_);
  melon_model* state = nullptr;
  training.with_abi([&](const melon_training* abi_training) {
    call_plugin(std::bind_front(&Plugin::fit, plugin_), &context, estimator.get_abi_values(),
                abi_training, &state);
  });
  state_.reset(state, plugin_->abi.destroy);
  if (state == nullptr)
    throw Error(plugin_->name + ": fit returned MELON_OK but did not set `model`");
}

std::optional<Model> Model::fit_constant(const Estimator& estimator, const Training& training) {
  const std::optional<size_t> single_class =
      training.problem.job == MELON_CLASSIFICATION ? find_single_class(training) : std::nullopt;
  if (!single_class) return {};
  Model model(estimator.get_plugin(), training.problem);
  model.plugin_task_type_ = MELON_CLASSIFICATION;
  model.has_probabilities_ = estimator.has_capability(MELON_PROBABILITIES);
  model.constant_class_ = *single_class;
  return model;
}

// Fills the values with NaN, so that any that the plugin leaves unwritten are detected.
Prediction Model::prepare_prediction_buffer(Prediction prediction) const {
  std::fill(prediction.values.begin(), prediction.values.end(), NAN);
  if (plugin_task_type_ != MELON_CLASSIFICATION) prediction.scores = {};
  return prediction;
}

void Model::finalize_prediction(Prediction prediction) const {
  const bool has_scores = !prediction.scores.empty();
  if (!are_all_finite(prediction.values) ||
      (plugin_task_type_ == MELON_CLASSIFICATION && !are_all_finite(prediction.scores))) {
    throw Error(plugin_->name +
                ": predicted NaN or infinity; predict must write finite values for every row");
  }
  if (plugin_task_type_ == MELON_CLASSIFICATION) {
    const auto class_count = static_cast<double>(problem_.classes);
    for (const double code : prediction.values) {
      if (code >= 0 && code < class_count &&
          code == static_cast<double>(static_cast<int64_t>(code)))
        continue;
      throw Error(format_text(
          "{}: predicted the unknown class {}; class codes must be integers from 0 to {}",
          plugin_->name, format_number(code), problem_.classes - 1));
    }
  } else if (problem_.job == MELON_CLASSIFICATION) {
    const size_t positive_class = problem_.positive;
    for (size_t i = 0; i < prediction.values.size(); ++i) {
      const double decision = prediction.values[i];
      prediction.values[i] =
          static_cast<double>(decision >= 0 ? positive_class : 1 - positive_class);
      if (!has_scores) continue;
      prediction.score(i, positive_class) = decision;
      prediction.score(i, 1 - positive_class) = -decision;
    }
  }
}

void Model::predict(Table table, Prediction prediction, const CallContext& call) const {
  if (table.columns() != problem_.columns) {
    throw Error(format_text("{}: expected a table with {} columns, as in training, got {}",
                            plugin_->name, problem_.columns, table.columns()));
  }
  if (table.rows() == 0) return;
  if (!state_) {
    std::fill(prediction.values.begin(), prediction.values.end(),
              static_cast<double>(constant_class_));
    if (prediction.scores.empty()) return;
    std::fill(prediction.scores.begin(), prediction.scores.end(), has_probabilities_ ? 0 : -1);
    std::fill_n(&prediction.score(0, constant_class_), table.rows(), 1);
    return;
  }
  const PluginContext context(call, *plugin_);
  const melon_prediction abi_prediction = prepare_prediction_buffer(prediction).abi();
  call_plugin(plugin_->abi.predict, &context, state_.get(), &table.abi(), &abi_prediction);
  finalize_prediction(prediction);
}

bool Model::has_stages() const {
  return state_ && plugin_->find_extension_function(MELON_STAGES, &melon_stages::stages) != nullptr;
}

void Model::predict_stages(Table table, Prediction prediction,
                           const std::function<void(size_t)>& on_stage,
                           const CallContext& call) const {
  // The plugin may update the previous stage incrementally, so it gets separate buffers that
  // finalize_prediction does not modify.
  std::vector<double> values(prediction.values.size());
  std::vector<double> scores(prediction.scores.size());
  const Prediction plugin_prediction = prepare_prediction_buffer({values, scores});
  auto forward_stage = [&](size_t member_count) {
    std::copy(plugin_prediction.values.begin(), plugin_prediction.values.end(),
              prediction.values.begin());
    std::copy(plugin_prediction.scores.begin(), plugin_prediction.scores.end(),
              prediction.scores.begin());
    finalize_prediction(prediction);
    on_stage(member_count);
  };
  const melon_stage_receiver receive = [](void* user, uint64_t member_count, melon_error* error) {
    return detail::catch_as_status(
        error, [&] { (*static_cast<decltype(forward_stage)*>(user))(member_count); });
  };
  const PluginContext context(call, *plugin_);
  const melon_prediction abi_prediction = plugin_prediction.abi();
  call_plugin(plugin_->find_extension_function(MELON_STAGES, &melon_stages::stages), &context,
              state_.get(), &table.abi(), &abi_prediction, receive, &forward_stage);
}

SchemaPtr Model::compute_output_schema(const DataTable& table) const {
  if (plugin_->abi.output_columns == nullptr) return table.get_schema();
  std::vector<Column> columns;
  const melon_column_receiver receive = [](void* user, const melon_column* column,
                                           melon_error* error) {
    return detail::catch_as_status(
        error, [&] { static_cast<std::vector<Column>*>(user)->push_back(Column::from(*column)); });
  };
  call_plugin(plugin_->abi.output_columns, state_.get(), &table.get_view().abi(), receive,
              &columns);
  if (columns.empty()) throw Error(plugin_->name + ": output_columns returned no columns");
  return columns == table.get_schema()->get_columns() ? table.get_schema()
                                                      : make_schema(std::move(columns));
}

void Model::transform(Table table, double* output, const CallContext& call) const {
  if (table.rows() == 0) return;
  const PluginContext context(call, *plugin_);
  call_plugin(plugin_->abi.transform, &context, state_.get(), &table.abi(), output);
}

std::string Model::describe(const CallContext& call) const {
  const std::string json_prefix = R"({"type":")" + plugin_->name + '"';
  const auto describe_model =
      plugin_->find_extension_function(MELON_DESCRIBE, &melon_describe::describe);
  if (describe_model == nullptr || !state_) return json_prefix + '}';
  const bool is_brief = call.description_budget_bytes != nullptr;
  if (is_brief && *call.description_budget_bytes <= 0) return json_prefix + '}';
  const PluginContext context(call, *plugin_);
  detail::StringSink sink;
  sink.brief = is_brief ? 1 : 0;
  call_plugin(describe_model, &context, state_.get(), &sink);
  if (is_brief) *call.description_budget_bytes -= static_cast<int64_t>(sink.text.size());
  const size_t first_key_offset = sink.text.find('"');
  return first_key_offset == std::string::npos
             ? json_prefix + '}'
             : json_prefix + ',' + sink.text.substr(first_key_offset);
}

std::string Model::save(const CallContext& call) const {
  SaveArchive archive;
  archive(plugin_->name, plugin_->abi.state_version, problem_, plugin_task_type_,
          has_probabilities_, state_ != nullptr, constant_class_);
  detail::StringSink sink;
  sink.text = std::move(archive.bytes());
  const PluginContext context(call, *plugin_);
  if (state_) call_plugin(plugin_->abi.save, &context, state_.get(), &sink);
  return std::move(sink.text);
}

Model Model::load(std::string_view bytes, const CallContext& call) {
  const RecursionGuard recursion_guard;
  LoadArchive archive(bytes);
  std::string name;
  uint32_t version = 0;
  Problem problem;
  archive(name, version, problem);
  Model model(call.registry->load_plugin(name), problem);
  const melon_estimator& abi = model.plugin_->abi;
  if (version > abi.state_version) {
    throw Error(format_text(
        "the model was saved by a newer {} (state version {}; this one reads up to {}); "
        "upgrade the plugin",
        name, version, abi.state_version));
  }
  bool has_state = false;
  archive(model.plugin_task_type_, model.has_probabilities_, has_state, model.constant_class_);

  const bool is_classification = problem.job == MELON_CLASSIFICATION;
  const bool is_signed =
      model.plugin_task_type_ == MELON_SIGNED_LABELS || model.plugin_task_type_ == MELON_REGRESSION;
  require_intact(problem.job == MELON_TRANSFORM ? abi.transform != nullptr
                                                : abi.predict != nullptr);
  require_intact(problem.job == MELON_TRANSFORM ||
                 (is_classification && problem.positive < problem.classes) ||
                 (problem.job == MELON_REGRESSION && problem.classes == 0));
  require_intact(model.plugin_task_type_ == problem.job ||
                 (is_classification && is_signed && problem.classes == 2));
  if (!has_state) {
    require_intact(is_classification && model.constant_class_ < problem.classes &&
                   archive.bytes_left() == 0);
    return model;
  }
  const std::string_view state_bytes = archive.take(archive.bytes_left());
  const PluginContext context(call, *model.plugin_);
  const melon_problem abi_problem = model.get_plugin_problem().abi();
  melon_model* state = nullptr;
  model.call_plugin(std::bind_front(&Plugin::load, model.plugin_), &context, &abi_problem, version,
                    state_bytes.data(), state_bytes.size(), &state);
  require_intact(state != nullptr);
  model.state_.reset(state, abi.destroy);
  return model;
}

}  // namespace melon::core
