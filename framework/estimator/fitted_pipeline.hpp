// A model and its preprocessing steps, all fitted on the same training rows.
#pragma once

#include <melon/archive.hpp>
#include <string>
#include <vector>

#include "estimator/model.hpp"
#include "table/predictions.hpp"

namespace melon::core {

struct FittedStep {
  Model model;
  std::string yaml;  // the step's type and parameters
  bool is_inserted = false;
  bool supports_in_place = false;
  SchemaPtr output_schema;
};

struct FittedPipeline {
  SchemaPtr input_schema;  // only the categories present in the training rows
  std::vector<FittedStep> steps;
  Model model;
  std::string yaml;  // the model's type and parameters

  // The columns that `model` receives, and that its description refers to.
  const SchemaPtr& get_model_input_schema() const {
    return steps.empty() ? input_schema : steps.back().output_schema;
  }
  // `table` must have the columns of `input_schema`.
  DataTable transform(DataTable table, const CallContext& context) const;
  Predictions predict(DataTable table, const CallContext& context) const;

  void save(SaveArchive& archive, const CallContext& context) const;
  // Throws an Error if the bytes are corrupt or a plugin cannot be loaded.
  static FittedPipeline load(LoadArchive& archive, const CallContext& context);
};

Predictions predict(const Model& model, Table table, const CallContext& context);

// Transforms `table`. If `may_overwrite`, consumes `table`: it is transformed in place if the step
// supports that, and otherwise freed.
DataTable apply_step(const FittedStep& step, DataTable& table, bool may_overwrite,
                     const CallContext& context);

// Returns whether any cell is missing. Throws an Error that names `producer_name` if a cell is
// infinite.
bool scan_for_missing_values(Table table, const std::string& producer_name);

}  // namespace melon::core
