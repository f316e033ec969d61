// Linear discriminant analysis. As a model it classifies; as a preprocessing step it projects the
// rows onto the directions that best separate the classes.

#include <cmath>
#include <melon/plugin.hpp>

#include "common/linear/row_space.hpp"
#include "common/text/format.hpp"
#include "discriminants.hpp"

namespace melon::lda {
namespace {

class Lda {
 public:
  static constexpr auto summary =
      "Linear discriminant analysis, as a classifier or a supervised projection";

  void parameters(Parameters& declare) {
    declare(shrinkage_,
            {.name = "shrinkage",
             .default_value = "0",
             .help = "Shrinks the within-class covariance toward a multiple of the identity by "
                     "this fraction; a singular covariance is always regularized slightly",
             .min = 0,
             .max = 1});
    declare(component_count_, {.name = "n_components",
                               .default_value = "all",
                               .help = "Number of discriminant directions to keep; all is the "
                                       "class count minus 1, limited to the column count",
                               .choices = "all",
                               .min = 1,
                               .jobs = MELON_TRANSFORM});
  }

  melon_capabilities capabilities() const {
    return MELON_CLASSIFICATION | MELON_TRANSFORM | MELON_WEIGHTS | MELON_PROBABILITIES |
           (shrinkage_ > 0 ? MELON_SCALE_SENSITIVE : 0);
  }

  void fit(Context context, const Training& training) {
    if (training.problem.classes == 0) {
      throw Error(
          "a classification target is required, but the target is numeric; use pca for regression");
    }
    is_transform_ = training.problem.job == MELON_TRANSFORM;
    classes_ = ClassScoreMapping(training);
    const size_t projection_count = is_transform_ ? get_direction_count(training.problem) : 0;
    WeightedRows rows(context, training);
    rows.renumber_classes(classes_.get_class_codes());

    // Without shrinkage LDA is invariant to column scales. Standardizing a wide table before the
    // row space reduction preserves that invariance.
    const Shrinkage shrinkage{shrinkage_, training.table.columns(),
                              shrinkage_ == 0 && is_wide(rows.get_examples())};
    std::vector<double> column_scales;
    if (shrinkage.is_standardized) {
      const DesignMatrix design(context, rows.get_examples(), 0);
      column_scales.assign_range(design.get_scales());
    }
    const auto fit_discriminants = [&](const Examples& examples) {
      const Discriminants discriminants(context, examples, classes_.get_class_codes().size(),
                                        shrinkage);
      return is_transform_ ? discriminants.make_projection(projection_count)
                           : discriminants.make_classifier();
    };
    model_ = solve_in_row_space(context, rows.get_examples(), fit_discriminants, column_scales);
    if (is_transform_) normalize_signs(model_);
  }

  void predict(Context context, Table table, Prediction prediction) const {
    classes_.predict(context, model_, table, prediction);
  }

  std::vector<Column> output_columns(Table /*table*/) const {
    return make_numbered_columns("ld", model_.get_output_count());
  }

  void transform(Context context, Table table, double* output) const {
    model_.compute_table_scores(context, table, {output, table.rows() * model_.get_output_count()});
  }

  void describe(Context /*context*/, Description& description) const {
    if (is_transform_) {
      for (size_t k = 0; k < model_.get_output_count(); ++k) {
        description.weights(
            {.name = format_text("ld{}", k + 1), .values = model_.weights.get_column(k)});
      }
    } else {
      classes_.describe(model_, description);
    }
    if (classes_.get_output_count() == 1)
      description.weights({.name = "direction", .values = compute_fisher_direction()});
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(is_transform_, classes_, model_);
  }

  void check_loaded(const Problem& problem) const {
    require_intact(is_transform_ == (problem.job == MELON_TRANSFORM) &&
                   model_.get_output_count() > 0);
    classes_.check_loaded(problem);
    model_.check_loaded(problem.columns,
                        is_transform_ ? model_.get_output_count() : classes_.get_output_count());
  }

 private:
  size_t get_direction_count(const Problem& problem) const {
    const size_t max_direction_count = std::min(problem.classes - 1, problem.columns);
    if (component_count_.value_or(0) > max_direction_count) {
      throw Error(format_text(
          "n_components must be at most {} with {} classes and {} columns, got {}",
          max_direction_count, problem.classes, problem.columns, component_count_.value_or(0)));
    }
    return component_count_.value_or(
        std::min(max_direction_count, classes_.get_class_codes().size() - 1));
  }

  // Fisher's direction S⁻¹ (μ₁ − μ₀), normalized to unit length.
  std::vector<double> compute_fisher_direction() const {
    std::vector<double> unit_direction(model_.weights.get_row_count());
    double norm = 0;
    for (const double weight : model_.weights.get_column(0)) norm = std::hypot(norm, weight);
    if (norm > 0) center_and_scale(model_.weights.get_column(0), 0, 1 / norm, unit_direction);
    return unit_direction;
  }

  double shrinkage_ = 0;
  std::optional<size_t> component_count_;
  bool is_transform_ = false;
  ClassScoreMapping classes_;
  LinearModel model_;
};

}  // namespace
}  // namespace melon::lda

MELON_EXPORT(melon::lda::Lda)
