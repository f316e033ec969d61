// Principal component analysis: projects the centered rows onto the leading eigenvectors of their
// covariance matrix, which are the directions of greatest variance.

#include <melon/plugin.hpp>

#include "common/linear/row_space.hpp"
#include "common/text/format.hpp"
#include "covariance.hpp"

namespace melon::pca {
namespace {

using Method = Covariance::Method;

bool has_small_scale_column(Context context, const Examples& examples) {
  const std::vector<Moments> moments_by_column = compute_column_moments(context, examples);
  const double max_deviation =
      std::ranges::max(moments_by_column, {}, &Moments::standard_deviation).standard_deviation;
  return std::ranges::any_of(moments_by_column, [&](const Moments& column) {
    return column.standard_deviation > 0 && column.standard_deviation < 1e-4 * max_deviation;
  });
}

class Pca {
 public:
  static constexpr auto summary =
      "Principal component analysis: projects onto the directions of greatest variance";

  void parameters(Parameters& declare) {
    declare(
        requested_components_,
        {.name = "n_components",
         .default_value = "all",
         .help =
             "Number of components to keep, or the fraction of the variance that they must explain",
         .choices = "all",
         .above = 0});
  }

  static melon_capabilities capabilities() {
    return MELON_TRANSFORM | MELON_WEIGHTS | MELON_SCALE_SENSITIVE;
  }

  void fit(Context context, const Training& training) {
    const size_t column_count = training.table.columns();
    if (requested_components_.kind == Amount::Kind::count &&
        requested_components_.number > static_cast<double>(column_count)) {
      throw Error(format_text("n_components must be at most {}, the number of columns, got {}",
                              column_count, requested_components_.number));
    }
    const WeightedRows rows(context, training);
    const Examples all_examples = rows.get_examples();
    const bool needs_few_components =
        requested_components_.kind == Amount::Kind::count &&
        2 * requested_components_.number < static_cast<double>(all_examples.x.row_count);
    if (needs_few_components && is_wide(all_examples)) {
      model_ = compute_components(context, all_examples, Method::row_gram);
    } else {
      model_ = solve_in_row_space(context, all_examples, [&](const Examples& examples) {
        return compute_components(context, examples, Method::column_gram);
      });
    }
    // Forming ZᵀZ or Z Zᵀ loses small components to rounding, so they are recomputed by SVD. In a
    // tall table with similar column scales, small components come only from collinearity and do
    // not justify the slower method.
    constexpr double min_variance_ratio = 1e-6;  // relative to the variance of the first component
    if (explained_variance_ratios_.back() <=
            min_variance_ratio * explained_variance_ratios_.front() &&
        (is_wide(all_examples) || has_small_scale_column(context, all_examples))) {
      model_ = compute_components(context, all_examples, Method::svd);
    }
    normalize_signs(model_);
  }

  std::vector<Column> output_columns(Table /*table*/) const {
    return make_numbered_columns("pc", model_.get_output_count());
  }

  void transform(Context context, Table table, double* output) const {
    model_.compute_table_scores(context, table, {output, table.rows() * model_.get_output_count()});
  }

  void describe(Context /*context*/, Description& description) const {
    for (size_t k = 0; k < model_.get_output_count(); ++k) {
      const std::string name = format_text("pc{}", k + 1);
      description.fact(name + "_variance_share", explained_variance_ratios_[k]);
      description.weights({.name = name, .values = model_.weights.get_column(k)});
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(model_, explained_variance_ratios_);
  }

  void check_loaded(const Problem& problem) const {
    model_.check_loaded(problem.columns, explained_variance_ratios_.size());
  }

 private:
  // Requested components beyond the rank of the centered rows are 0.
  LinearModel compute_components(Context context, const Examples& examples, Method method) {
    const size_t column_count = examples.x.column_count;
    Covariance covariance(context, examples, method);
    const double total_variance = covariance.get_trace();

    const bool is_count = requested_components_.kind == Amount::Kind::count;
    const size_t max_component_count =
        is_count ? static_cast<size_t>(requested_components_.number) : column_count;
    const Eigenpairs eigenpairs = covariance.compute_eigenpairs(
        std::min({max_component_count, column_count, examples.x.row_count - 1}));
    const bool is_fraction =
        requested_components_.kind == Amount::Kind::fraction && requested_components_.number < 1;
    explained_variance_ratios_.clear();
    double cumulative_ratio = 0;
    for (const double variance : eigenpairs.values) {
      cumulative_ratio += explained_variance_ratios_.emplace_back(
          total_variance > 0 ? variance / total_variance : 0);
      if (is_fraction && cumulative_ratio >= requested_components_.number) break;
    }
    const size_t found_count = explained_variance_ratios_.size();
    explained_variance_ratios_.resize(is_count ? max_component_count
                                               : std::max<size_t>(found_count, 1));

    LinearModel model = LinearModel::make_zero(column_count, explained_variance_ratios_.size());
    model.center = covariance.get_means();
    std::copy_n(eigenpairs.vectors.get_elements().begin(), column_count * found_count,
                model.weights.get_elements().begin());
    return model;
  }

  Amount requested_components_;
  LinearModel model_;
  std::vector<double> explained_variance_ratios_;
};

}  // namespace
}  // namespace melon::pca

MELON_EXPORT(melon::pca::Pca)
