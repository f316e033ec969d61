#include "report/figures/figure_types.hpp"

#include <algorithm>
#include <array>

namespace melon::core::reporting {
namespace {

// To add a figure, declare its function in figures.hpp and add a row here.
constexpr auto figure_types = std::to_array<FigureType>({
    {FigureSection::run, add_critical_difference_figure},

    {FigureSection::scores, add_scores_figure},
    {FigureSection::scores, add_bias_variance_figure},
    {FigureSection::scores, add_sweep_figures},

    {FigureSection::fitted_models, add_decision_surface_figure},
    {FigureSection::fitted_models, add_tree_figure},
    {FigureSection::fitted_models, add_weights_figure},
    {FigureSection::fitted_models, add_importances_figure},

    {FigureSection::errors, add_roc_and_precision_recall_figures},
    {FigureSection::errors, add_confusion_matrix_figure},
    {FigureSection::errors, add_predicted_vs_actual_figure},

    {FigureSection::training, add_training_curve_figure},
    {FigureSection::training, add_staged_error_figure},
    {FigureSection::training, add_tuning_figure},
});

static_assert(std::ranges::all_of(figure_types, [](const FigureType& type) {
  return (type.section == FigureSection::run) ==
         std::holds_alternative<RunFigureFunction>(type.add_figures);
}));

}  // namespace

std::span<const FigureType> get_figure_types() { return figure_types; }

}  // namespace melon::core::reporting
