// Converts the description of a model to the fields of its ModelSummary.
#pragma once

#include "dataset/dataset.hpp"
#include "inspection/model_description.hpp"
#include "inspection/model_summary.hpp"

namespace melon::core::reporting {

// The parts of a description that are drawn over the decision surface.
struct SurfaceAnnotations {
  std::string marked_rows_name;
  std::vector<size_t> marked_rows;  // indices into the training rows, ascending
  std::vector<double> direction;    // in the model's input columns
};

// Sets the facts, weights, importances and tree of `summary`. `model` must have been parsed with
// `scope`, and `model_input` holds a sample of the training rows in the columns of `scope`. Throws
// DescriptionError if a class index is out of range.
SurfaceAnnotations summarize_description(const ModelDescription& model,
                                         const DescriptionScope& scope, Table model_input,
                                         const Dataset& dataset, ModelSummary& summary);

}  // namespace melon::core::reporting
