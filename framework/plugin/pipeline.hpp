// A model with the preprocessing steps that come before it, not yet fitted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plugin/estimator.hpp"

namespace melon::core {

inline constexpr const char* impute_plugin_name = "impute";
inline constexpr const char* one_hot_plugin_name = "one_hot";

struct Pipeline {
  std::vector<EstimatorPtr> steps;
  EstimatorPtr model;

  // The steps, then the model.
  std::vector<const Estimator*> list_estimators() const;
  bool uses_validation_rows() const;
  // True if a scale-sensitive estimator comes before any step that could rescale the columns.
  bool is_scale_sensitive() const;
  // Returns the model's YAML, with the steps as its `preprocess`. Pipelines with equal text give
  // equal fits.
  std::string to_yaml(uint32_t task_type) const;
  // Returns every plugin that a fit may call, including inserted ones, possibly with duplicates.
  std::vector<const Plugin*> list_required_plugins(const PluginRegistry& registry,
                                                   size_t class_count, bool has_categories) const;
};

// The value of an estimator parameter, such as a wrapper's `base`. With steps, it accepts missing
// and categorical values, because the host inserts what its own estimators need.
class ChildPipeline : public Pipeline, public melon_child {
 public:
  explicit ChildPipeline(Pipeline pipeline);
};

// What a table may contain, as far as it decides which steps are inserted.
struct TableContents {
  bool may_have_missing_values = true;
  bool has_categories = false;
};

// Returns the names of the plugins that the host inserts between such a table and `estimator`.
std::vector<const char*> list_inserted_steps(const Estimator& estimator, TableContents contents);

struct PlannedEstimator {
  std::string plugin_name;
  std::optional<size_t> index;  // into list_estimators(); nullopt for an inserted step
};

// Returns the estimators of a saved `pipeline` in order, including the inserted steps. A step that
// outputs missing or categorical values causes further insertions at fit time.
std::vector<PlannedEstimator> plan_pipeline(const Pipeline& pipeline, bool has_categories);

}  // namespace melon::core
