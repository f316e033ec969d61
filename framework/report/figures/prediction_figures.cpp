// Figures of the predictions for test rows.

#include <algorithm>
#include <ranges>

#include "report/figures/figures.hpp"
#include "text/format.hpp"
#include "text/number_formatting.hpp"

namespace melon::core::reporting {
namespace {

std::string describe_scored_rows(const DatasetReportData& dataset) {
  if (dataset.split_count == 1) return "the scored rows";
  if (dataset.repeat_count == 1) return "the test rows of all the folds";
  return "the test rows of the first repeat";
}

Axis make_rate_axis(std::string title) { return {std::move(title), -0.02, 1.02}; }

std::optional<Chart> make_threshold_curve_chart(const ReportData& report_data,
                                                const DatasetReportData& dataset,
                                                Series ModelDetails::* curve, const char* x_title,
                                                const char* y_title) {
  std::vector<LineSeries> lines;
  for (const ModelDetails& details : dataset.model_details) {
    if ((details.*curve).x.empty()) continue;
    const ModelReportData& model = report_data.models.at(details.model_index);
    lines.push_back({details.*curve, get_model_color(model.color_index)});
    lines.back().series.name = model.name;
  }
  if (lines.empty()) return {};
  Chart chart(
      {dataset.name, make_rate_axis(x_title), make_rate_axis(y_title), assign_line_styles(lines)});
  if (curve == &ModelDetails::roc_curve) chart.draw_line({.x = {0, 1}, .y = {0, 1}}, {gray, 1, 2});
  // Drawn in reverse order, so that the best model is on top.
  for (const LineSeries& line : std::views::reverse(lines))
    chart.draw_line(line.series, line.stroke);
  return chart;
}

}  // namespace

void add_roc_and_precision_recall_figures(Figures& figures, const ReportData& report_data,
                                          const DatasetReportData& dataset) {
  auto roc_chart = make_threshold_curve_chart(report_data, dataset, &ModelDetails::roc_curve,
                                              "false positive rate", "true positive rate");
  auto precision_recall_chart = make_threshold_curve_chart(
      report_data, dataset, &ModelDetails::precision_recall_curve, "recall", "precision");
  if (!roc_chart || !precision_recall_chart) return;
  const std::string caption_suffix = format_text(
      "curves {}, on {}.",
      dataset.classes.size() == 2 ? "for the class " + dataset.classes.at(dataset.positive_class)
                                  : "averaged over each class against the rest",
      describe_scored_rows(dataset));
  figures.push_back(
      roc_chart->get_canvas().to_figure("roc " + dataset.name, "ROC " + caption_suffix));
  figures.push_back(precision_recall_chart->get_canvas().to_figure(
      "precision recall " + dataset.name, "Precision-recall " + caption_suffix));
}

void add_confusion_matrix_figure(Figures& figures, const ModelFigureContext& context) {
  if (context.details.confusion_matrix.empty()) return;
  std::vector<std::vector<HeatmapCell>> cells;
  const bool should_label_zeros = context.details.confusion_matrix.size() <= 6;
  for (const std::vector<double>& counts : context.details.confusion_matrix) {
    const double total = std::ranges::fold_left(counts, 0.0, std::plus{});
    cells.emplace_back();
    for (const double count : counts) {
      cells.back().push_back(
          {count > 0 ? tint_color(context.get_color(), 0.08 + 0.92 * count / total) : white,
           count > 0 || should_label_zeros ? format_significant(count) : ""});
    }
  }
  const std::vector<std::string>& classes = context.dataset.confusion_classes;
  Chart chart = make_heatmap(context.model.name, make_categorical_axis("predicted", classes),
                             make_categorical_axis("actual", classes), cells);
  figures.push_back(chart.get_canvas().to_figure(
      context.make_file_name("confusion"),
      format_text("Confusion matrix of {} on {}, shaded by the fraction of each actual class.",
                  context.model.name, describe_scored_rows(context.dataset))));
}

void add_predicted_vs_actual_figure(Figures& figures, const ModelFigureContext& context) {
  const Series& points = context.details.predicted_vs_actual;
  if (points.x.empty()) return;
  std::vector<double> values = points.x;
  values.append_range(points.y);
  const Axis x = make_linear_axis("actual " + context.dataset.target_name, values);
  Chart chart({context.model.name, x, make_linear_axis("predicted", values)});
  chart.draw_line({.x = {x.low, x.high}, .y = {x.low, x.high}}, {gray, 1, 1});
  chart.draw_markers(points, {context.get_color(), MarkerShape::circle, 2.3, 0.55});
  figures.push_back(chart.get_canvas().to_figure(
      context.make_file_name("predicted"),
      format_text("Predictions of {} for {} of {}. Exact predictions lie on the line.",
                  context.model.name, points.x.size(), describe_scored_rows(context.dataset))));
}

}  // namespace melon::core::reporting
