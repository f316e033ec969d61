// A fitted child of a wrapper plugin: a model, with the preprocessing steps of its own if it has
// any.
#pragma once

#include <string>
#include <string_view>

#include "estimator/fitted_pipeline.hpp"
#include "plugin/pipeline.hpp"

namespace melon::core {

// Immutable and thread-safe. Methods throw as those of Model do.
class FittedMember {
 public:
  static FittedMember fit(const Pipeline& pipeline, const Training& training,
                          const CallContext& context);
  static FittedMember load(std::string_view bytes, const CallContext& context);

  const Plugin& get_plugin() const { return pipeline_.model.get_plugin(); }
  // The problem that the wrapper passed to fit, whose column count is that before the steps.
  Problem get_problem() const;

  void predict(Table table, Prediction prediction, const CallContext& context) const;
  std::string describe(const CallContext& context) const;
  std::string save(const CallContext& context) const;

 private:
  explicit FittedMember(FittedPipeline pipeline) : pipeline_(std::move(pipeline)) {}
  explicit FittedMember(Model model) : pipeline_{nullptr, {}, std::move(model), {}} {}

  // Without steps, the model reads the wrapper's table directly, and input_schema is null.
  FittedPipeline pipeline_;
};

}  // namespace melon::core
