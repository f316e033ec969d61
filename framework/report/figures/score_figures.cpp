// Figures that compare the scores of the models.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/figures/figures.hpp"
#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/phrases.hpp"

namespace melon::core::reporting {
namespace {

constexpr size_t max_plotted_model_count = 40;

// Truncates `models` to max_plotted_model_count. Returns a note for the caption, or an empty string
// if nothing was removed.
std::string truncate_model_list(std::vector<size_t>& models) {
  if (models.size() <= max_plotted_model_count) return "";
  std::string note =
      format_text(" It shows {} of the {} models.", max_plotted_model_count, models.size());
  models.resize(max_plotted_model_count);
  return note;
}

ChartOptions make_model_chart_options(std::string title, Axis x, const ReportData& report_data,
                                      const std::vector<size_t>& models) {
  std::vector<std::string> names;
  names.reserve(models.size());
  for (const size_t m : models) names.push_back(report_data.models.at(m).name);
  const auto model_count = static_cast<double>(models.size());
  return {.title = std::move(title),
          .x = std::move(x),
          .y = make_categorical_axis("", names),
          .width = estimate_max_text_width(names, 11) > 200 ? 680.0 : 440.0,
          .plot_height = std::min(model_count * 44, std::max(230.0, model_count * 19))};
}

// Gives each score its own vertical offset within `row`, so that equal scores stay visible.
Series jitter_scores(const std::vector<double>& scores, double row) {
  Series points;
  const auto score_count = static_cast<double>(scores.size());
  for (size_t i = 0; i < scores.size(); ++i) {
    points.add_point(scores[i], row + 0.6 * ((static_cast<double>(i) + 0.5) / score_count - 0.5));
  }
  return points;
}

std::string describe_split_points(size_t plotted_split_count, size_t split_count) {
  if (plotted_split_count < 2) return "";
  if (plotted_split_count >= split_count)
    return " A point is one split, and a diamond is the overall score.";
  return format_text(" The points are {} of the {} splits, and a diamond is the overall score.",
                     plotted_split_count, split_count);
}

// Returns the (first, last) rank of each maximal group that spans at most `critical_difference`.
// `ranks` must be ascending.
std::vector<std::pair<double, double>> find_rank_cliques(const std::vector<double>& ranks,
                                                         double critical_difference) {
  std::vector<std::pair<double, double>> cliques;
  for (size_t first = 0, previous_last = 0; first < ranks.size(); ++first) {
    size_t last = first;
    while (last + 1 < ranks.size() && ranks[last + 1] - ranks[first] <= critical_difference) ++last;
    if (last > first && last > previous_last) cliques.emplace_back(ranks[first], ranks[last]);
    previous_last = last;
  }
  return cliques;
}

// Demšar's critical difference diagram. The better half of the models is labeled on the left of the
// rank axis, and the rest on the right.
Canvas draw_critical_difference_diagram(const ReportData& report_data, const MeanRanks& ranking,
                                        const std::vector<size_t>& models) {
  constexpr double axis_length = 300;
  constexpr double axis_y = 62;
  constexpr double row_height = 19;
  std::vector<double> ranks;
  std::vector<std::string> names;
  for (const size_t m : models) {
    ranks.push_back(ranking.ranks[m]);
    names.push_back(truncate_to_width(report_data.models.at(m).name, 240) + " (" +
                    format_fixed_point(ranks.back(), 2) + ")");
  }
  const auto cliques = find_rank_cliques(ranks, ranking.critical_difference);
  const size_t rank_count = ranking.rank_models().size();
  const size_t left_count = (models.size() + 1) / 2;
  const double left = estimate_max_text_width(names) + 30;
  const double first_row_y = axis_y + 26 + 6 * static_cast<double>(cliques.size());
  const double max_rank =
      std::max(static_cast<double>(rank_count), 1 + ranking.critical_difference);
  const auto to_pixel_x = [&](double rank) {
    return left + axis_length * (rank - 1) / (max_rank - 1);
  };

  Canvas canvas(2 * left + axis_length, first_row_y + row_height * static_cast<double>(left_count));
  canvas.draw_line({{left, 26}, {to_pixel_x(1 + ranking.critical_difference), 26}},
                   {text_color, 3});
  canvas.draw_text({left, 13},
                   "critical difference " + format_fixed_point(ranking.critical_difference, 2));
  canvas.draw_line({{left, axis_y}, {left + axis_length, axis_y}}, {gray});
  for (size_t rank = 1; rank <= rank_count; rank += 1 + rank_count / 11) {
    const double x = to_pixel_x(static_cast<double>(rank));
    canvas.draw_line({{x, axis_y - 5}, {x, axis_y}}, {gray});
    canvas.draw_text({x, axis_y - 14}, std::to_string(rank), {TextAnchor::center, gray, 11});
  }
  for (size_t i = 0; i < models.size(); ++i) {
    const bool is_on_left = i < left_count;
    const double y =
        first_row_y + row_height * static_cast<double>(is_on_left ? i : models.size() - 1 - i);
    const double end_x = is_on_left ? left - 12 : left + axis_length + 12;
    canvas.draw_line({{to_pixel_x(ranks[i]), axis_y}, {to_pixel_x(ranks[i]), y}, {end_x, y}},
                     {get_model_color(report_data.models[models[i]].color_index), 1.6});
    canvas.draw_text({end_x + (is_on_left ? -5 : 5), y}, names[i],
                     {is_on_left ? TextAnchor::right : TextAnchor::left});
  }
  for (size_t r = 0; r < cliques.size(); ++r) {
    const double y = axis_y + 12 + 6 * static_cast<double>(r);
    canvas.draw_line(
        {{to_pixel_x(cliques[r].first) - 3, y}, {to_pixel_x(cliques[r].second) + 3, y}},
        {text_color, 3});
  }
  return canvas;
}

}  // namespace

void add_critical_difference_figure(Figures& figures, const ReportData& report_data) {
  const MeanRanks* ranking = report_data.find_primary_ranking();
  if (ranking == nullptr) return;
  std::vector<size_t> models = ranking->rank_models();
  const std::string truncation_note = truncate_model_list(models);
  figures.push_back(
      draw_critical_difference_diagram(report_data, *ranking, models)
          .to_figure(
              "critical difference",
              format_text("Mean rank by {} over {}; 1 is best. Models joined by a bar do not "
                          "differ significantly by Nemenyi's test.{}",
                          ranking->metric_name, format_count(ranking->dataset_count, "dataset"),
                          truncation_note)));
}

void add_scores_figure(Figures& figures, const ReportData& report_data,
                       const DatasetReportData& dataset) {
  const MetricResults& metric = dataset.metrics.at(0);
  std::vector<size_t> models = metric.rank_models();
  if (models.empty()) return;
  const std::string truncation_note = truncate_model_list(models);
  std::vector<double> values;
  for (const size_t m : models) {
    const ScoreSummary& score = metric.scores[m];
    values.push_back(score.mean);
    values.append_range(score.split_scores);
  }
  const size_t plotted_split_count = metric.scores[models.front()].split_scores.size();
  if (models.size() == 1 && plotted_split_count < 2) return;
  Chart chart(make_model_chart_options(dataset.name, make_auto_scale_axis(metric.name, values),
                                       report_data, models));
  for (size_t i = 0; i < models.size(); ++i) {
    const ScoreSummary& score = metric.scores[models[i]];
    const Color color = get_model_color(report_data.models[models[i]].color_index);
    const auto row = static_cast<double>(i);
    if (plotted_split_count > 1)
      chart.draw_markers(jitter_scores(score.split_scores, row),
                         {color, MarkerShape::circle, 2.5, 0.5});
    chart.get_canvas().draw_marker(chart.to_pixels(score.mean, row),
                                   {white, MarkerShape::diamond, 5.6});
    chart.get_canvas().draw_marker(chart.to_pixels(score.mean, row),
                                   {color, MarkerShape::diamond, 4.5});
  }
  const std::string points_note = describe_split_points(plotted_split_count, dataset.split_count);
  figures.push_back(chart.get_canvas().to_figure(
      "scores " + dataset.name,
      format_text("Each model's {}; {} is better.{}{}", metric.name,
                  metric.higher_is_better ? "higher" : "lower", points_note, truncation_note)));
}

void add_bias_variance_figure(Figures& figures, const ReportData& report_data,
                              const DatasetReportData& dataset) {
  const MetricResults* bias = dataset.find_metric("bias2");
  const MetricResults* variance = dataset.find_metric("variance");
  if (bias == nullptr || variance == nullptr) return;
  // Uses the order of the experiment file, which shows the bias-variance tradeoff along a sweep.
  std::vector<size_t> models = bias->rank_models();
  if (models.empty()) return;
  std::ranges::sort(models);
  const std::string truncation_note = truncate_model_list(models);
  std::vector<double> bar_ends{0};
  for (const size_t m : models)
    bar_ends.push_back(bias->scores[m].mean + variance->scores.at(m).mean);
  Axis x = make_linear_axis("expected loss", bar_ends);
  x.low = 0;
  ChartOptions options = make_model_chart_options(dataset.name, x, report_data, models);
  options.legend = {
      {"bias², with noise", {}, MarkerStyle{text_color, MarkerShape::square, 5}},
      {"variance", {}, MarkerStyle{tint_color(text_color, 0.35), MarkerShape::square, 5}}};
  Chart chart(options);
  for (size_t i = 0; i < models.size(); ++i) {
    const Color color = get_model_color(report_data.models[models[i]].color_index);
    const auto row = static_cast<double>(i);
    const double bias_end = bias->scores[models[i]].mean;
    chart.get_canvas().fill_rectangle(chart.to_pixels(0, row - 0.3),
                                      chart.to_pixels(bias_end, row + 0.3), color);
    chart.get_canvas().fill_rectangle(chart.to_pixels(bias_end, row - 0.3),
                                      chart.to_pixels(bar_ends[i + 1], row + 0.3),
                                      tint_color(color, 0.35));
  }
  figures.push_back(chart.get_canvas().to_figure(
      "bias variance " + dataset.name,
      "Each model's loss, as bias (dark) and variance (light)." + truncation_note));
}

}  // namespace melon::core::reporting
