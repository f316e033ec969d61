// The functions that figure_types.cpp lists. Each appends its figures, or nothing if the results
// lack the data.
#pragma once

#include "report/plot/chart.hpp"
#include "results/report_data.hpp"

namespace melon::core::reporting {

using Figures = std::vector<Figure>;

// Figures that compare all models.
void add_critical_difference_figure(Figures& figures, const ReportData& report_data);
void add_scores_figure(Figures& figures, const ReportData& report_data,
                       const DatasetReportData& dataset);
void add_bias_variance_figure(Figures& figures, const ReportData& report_data,
                              const DatasetReportData& dataset);
void add_sweep_figures(Figures& figures, const ReportData& report_data,
                       const DatasetReportData& dataset);
void add_roc_and_precision_recall_figures(Figures& figures, const ReportData& report_data,
                                          const DatasetReportData& dataset);

// The inputs of a figure of one model on one dataset.
struct ModelFigureContext {
  const ModelReportData& model;
  const DatasetReportData& dataset;
  const ModelDetails& details;

  Color get_color() const { return get_model_color(model.color_index); }
  std::string make_file_name(const std::string& kind) const {
    return kind + ' ' + dataset.name + ' ' + model.name;
  }
  // Returns, for example, "svm as fitted on the first split".
  std::string describe_fit() const {
    return model.name + (dataset.split_count > 1 ? " as fitted on the first split" : "");
  }
};

void add_confusion_matrix_figure(Figures& figures, const ModelFigureContext& context);
void add_predicted_vs_actual_figure(Figures& figures, const ModelFigureContext& context);
void add_decision_surface_figure(Figures& figures, const ModelFigureContext& context);
void add_tree_figure(Figures& figures, const ModelFigureContext& context);
void add_weights_figure(Figures& figures, const ModelFigureContext& context);
void add_importances_figure(Figures& figures, const ModelFigureContext& context);
void add_training_curve_figure(Figures& figures, const ModelFigureContext& context);
void add_staged_error_figure(Figures& figures, const ModelFigureContext& context);
void add_tuning_figure(Figures& figures, const ModelFigureContext& context);

// Returns, for example, ", on the columns after zscore, then the member's own pca". Empty if there
// are no steps.
std::string describe_preprocessing(const ModelSummary& summary,
                                   const std::vector<std::string>& member_step_names);

}  // namespace melon::core::reporting
