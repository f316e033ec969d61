// Figures of training progress: the curves that the plugin logged, and error by ensemble size.

#include <algorithm>
#include <cmath>
#include <map>

#include "report/figures/figures.hpp"
#include "text/format.hpp"
#include "text/number_formatting.hpp"

namespace melon::core::reporting {
namespace {

// Returns the quality measure in `curve_name`, such as "loss" for "validation_loss". Empty for
// other curves, such as the learning rate, which are not plotted.
std::string find_curve_quantity(const std::string& curve_name) {
  for (const char* keyword : {"loss", "error", "accuracy"}) {
    if (curve_name.contains(keyword)) return keyword;
  }
  return "";
}

Figure make_curve_figure(const ModelFigureContext& context, const std::string& kind,
                         const std::string& x_title, const std::string& y_title,
                         const std::vector<Series>& curves, std::string caption) {
  std::vector<LineSeries> lines;
  std::vector<double> steps;
  std::vector<double> values;
  for (const Series& curve : curves) {
    const bool needs_distinct_colors = curves.size() > dash_pattern_count;
    lines.push_back(
        {curve, needs_distinct_colors ? get_class_color(lines.size()) : context.get_color()});
    steps.append_range(curve.x);
    values.append_range(curve.y);
  }
  ChartOptions options{context.model.name, {}, {}, assign_line_styles(lines)};
  if (lines.size() < curves.size()) {
    caption += format_text(" It shows {} of the curves.", lines.size());
  }
  const double stop_iteration = context.details.summary.stopped_early_at;
  const Stroke stop_stroke{text_color, 1.5, 1};
  if (!std::isnan(stop_iteration))
    options.legend.push_back(
        {"stopped early at " + format_significant(stop_iteration), stop_stroke});
  steps.push_back(stop_iteration);
  options.x = make_linear_axis(x_title, steps);
  options.x.has_integer_ticks = true;
  options.y = make_auto_scale_axis(y_title, values);
  Chart chart(options);
  for (const LineSeries& line : lines) chart.draw_line(line.series, line.stroke);
  if (!std::isnan(stop_iteration)) chart.draw_vertical_line(stop_iteration, stop_stroke);
  return chart.get_canvas().to_figure(context.make_file_name(kind), caption);
}

}  // namespace

void add_training_curve_figure(Figures& figures, const ModelFigureContext& context) {
  std::map<std::string, std::vector<Series>> curves_by_quantity;
  for (const Series& curve : context.details.training_curves) {
    if (!curve.y.empty()) curves_by_quantity[find_curve_quantity(curve.name)].push_back(curve);
  }
  curves_by_quantity.erase("");
  if (curves_by_quantity.empty()) return;
  // Prefers "loss", then "error", then "accuracy": the reverse of the map's order.
  const auto& [name, curves] = *curves_by_quantity.rbegin();
  figures.push_back(make_curve_figure(
      context, "training", "iteration", name, curves,
      format_text("The {} during training of {}.", name, context.describe_fit())));
}

void add_staged_error_figure(Figures& figures, const ModelFigureContext& context) {
  std::vector<Series> stages = context.details.staged_errors;
  std::erase_if(stages, [](const Series& stage) { return stage.y.empty(); });
  if (stages.empty()) return;
  // The test error gets the solid line.
  std::ranges::reverse(stages);
  figures.push_back(make_curve_figure(
      context, "stages", "members", "error", stages,
      format_text("Training and test error by ensemble size, for {}.", context.describe_fit())));
}

}  // namespace melon::core::reporting
