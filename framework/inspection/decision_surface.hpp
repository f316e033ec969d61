// Computes the decision surface of a model with one or two input columns by predicting on a grid.
#pragma once

#include "dataset/dataset.hpp"
#include "estimator/fitted_pipeline.hpp"
#include "inspection/description_summary.hpp"
#include "table/category_recoding.hpp"

namespace melon::core::reporting {

// A sample of the rows that a pipeline was fitted on.
struct TrainingSample {
  const FittedPipeline* pipeline = nullptr;
  const Dataset* dataset = nullptr;
  size_t total_row_count = 0;
  std::vector<size_t> training_indices = {};  // indices into the training rows
  std::vector<RowIndex> rows = {};            // indices into the dataset

  DataTable make_input_table() const {
    return select_and_recode_rows(dataset->features, rows, pipeline->input_schema);
  }
};

// Uses the raw columns if there are one or two and they are numeric. Otherwise uses the
// preprocessed columns, which `model_input` holds for `sample`. Returns an empty surface if neither
// qualifies.
DecisionSurface compute_decision_surface(const TrainingSample& sample, const DataTable& model_input,
                                         const SurfaceAnnotations& annotations,
                                         const CallContext& call_context);

}  // namespace melon::core::reporting
