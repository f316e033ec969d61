#include "evaluation/split_fitter.hpp"

#include "table/category_recoding.hpp"
#include "text/format.hpp"

namespace melon::core {

SplitFitter::SplitFitter(const DatasetEvaluation& evaluation, Split split,
                         const std::vector<const Candidate*>& candidates, uint64_t seed,
                         const FitRequirements& requirements)
    : evaluation_(&evaluation),
      split_(std::move(split)),
      seed_(seed),
      transform_cache_(*this, {candidates.begin(), candidates.end()},
                       {.seed = seed,
                        .expects_new_rows = requirements.predicts_new_rows,
                        .defer_test_rows = !requirements.needs_training_table &&
                                           can_defer_test_rows(candidates.size())}) {}

GroundTruth SplitFitter::get_training_ground_truth() const {
  const Dataset& dataset = evaluation_->get_dataset();
  return {targets_, weights_, dataset.classes.size(), dataset.positive_class};
}

// Deferring saves memory only if the test set is a large fraction of the rows. It is not possible
// with categorical columns, because categories unseen in training must be known before the fit.
bool SplitFitter::can_defer_test_rows(size_t candidate_count) const {
  return candidate_count == 1 && 3 * split_.test.size() > split_.training.size() &&
         !evaluation_->get_dataset().features.get_schema()->has_categorical_columns();
}

void SplitFitter::load_tables(TransformStage& root, bool include_test_rows) {
  const Dataset& dataset = evaluation_->get_dataset();
  targets_ = gather_rows(dataset.targets, split_.training);
  weights_ =
      dataset.weights.empty() ? split_.draw_counts : gather_rows(dataset.weights, split_.training);
  if (!dataset.weights.empty()) {
    for (size_t i = 0; i < split_.draw_counts.size(); ++i) weights_[i] *= split_.draw_counts[i];
  }
  validation_targets_ = gather_rows(dataset.targets, dataset.validation_rows);
  validation_weights_ = gather_rows(dataset.weights, dataset.validation_rows);

  const SchemaPtr schema = restrict_schema_to_rows(dataset.features, split_.training);
  std::set<std::string> unseen_category_columns;
  root.training = select_and_recode_rows(dataset.features, split_.training, schema);
  root.validation = select_and_recode_rows(dataset.features, dataset.validation_rows, schema,
                                           &unseen_category_columns);
  const std::span<const RowIndex> test_rows(split_.test.data(),
                                            include_test_rows ? split_.test.size() : 0);
  root.test = select_and_recode_rows(dataset.features, test_rows, schema, &unseen_category_columns);
  root.has_missing_values = evaluation_->has_missing_values() || !unseen_category_columns.empty();
  for (const std::string& column : unseen_category_columns) {
    root.notices.insert(format_text(
        "categories of '{}' that do not occur in the training rows are treated as missing values",
        column));
  }
}

DataTable SplitFitter::load_test_table(const SchemaPtr& schema) const {
  return select_and_recode_rows(evaluation_->get_dataset().features, split_.test, schema);
}

Training SplitFitter::make_training(Table training, Table validation) const {
  const Dataset& dataset = evaluation_->get_dataset();
  Training input{
      {training, targets_, weights_},
      {dataset.task_type, training.columns(), dataset.classes.size(), dataset.positive_class}};
  if (!validation_targets_.empty())
    input.validation = Rows{validation, validation_targets_, validation_weights_};
  return input;
}

}  // namespace melon::core
