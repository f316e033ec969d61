// A fitted estimator. It emulates the features that its plugin lacks (class weights, row weights,
// multiclass support, class codes) and validates the plugin's output.
#pragma once

#include <functional>
#include <melon/context.hpp>
#include <memory>
#include <string>

#include "estimator/host_services.hpp"
#include "plugin/estimator.hpp"
#include "table/data_table.hpp"

namespace melon::core {

// Immutable and thread-safe. Methods throw melon::Error, prefixed with the plugin name, and
// melon::Cancelled.
class Model {
 public:
  // training.problem.job must be MELON_CLASSIFICATION, MELON_REGRESSION or MELON_TRANSFORM.
  static Model fit(const Estimator& estimator, Training training, const CallContext& call);
  // If all rows have the same class, as in a small sample, returns a model that always predicts it.
  static std::optional<Model> fit_constant(const Estimator& estimator, const Training& training);
  static Model load(std::string_view bytes, const CallContext& call);

  const Plugin& get_plugin() const { return *plugin_; }
  const Problem& get_problem() const { return problem_; }
  bool has_probabilities() const { return has_probabilities_; }

  void predict(Table table, Prediction prediction, const CallContext& call) const;

  bool has_stages() const;
  // For each ensemble size in turn, fills `prediction` and calls on_stage(member_count).
  void predict_stages(Table table, Prediction prediction,
                      const std::function<void(size_t)>& on_stage, const CallContext& call) const;

  // For a preprocessing step: returns the schema that transform produces from `table`.
  SchemaPtr compute_output_schema(const DataTable& table) const;
  // `output` may alias the cells of `table` if the step has MELON_IN_PLACE.
  void transform(Table table, double* output, const CallContext& call) const;

  // Returns the describe/1 JSON object with the plugin name added as "type". It has only "type" if
  // the plugin gives no description.
  std::string describe(const CallContext& call) const;
  std::string save(const CallContext& call) const;

 private:
  Model(const Plugin& plugin, const Problem& problem) : plugin_(&plugin), problem_(problem) {}

  Problem get_plugin_problem() const;
  void fit_plugin(const Estimator& estimator, Training training, const CallContext& call);
  Prediction prepare_prediction_buffer(Prediction prediction) const;
  void finalize_prediction(Prediction prediction) const;
  template <class Function, class... Arguments>
  void call_plugin(Function function, Arguments... arguments) const;

  const Plugin* plugin_;
  Problem problem_;
  uint32_t plugin_task_type_ = 0;
  bool has_probabilities_ = false;
  std::shared_ptr<melon_model> state_;  // null for a member that always predicts `constant_class_`
  size_t constant_class_ = 0;
};

}  // namespace melon::core
