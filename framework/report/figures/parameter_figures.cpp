// Figures of a score against parameters: sweeps, learning curves and tuned grids.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "report/figures/figures.hpp"
#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/strings.hpp"

namespace melon::core::reporting {
namespace {

constexpr size_t max_sweep_figure_count = 4;
constexpr size_t max_labeled_value_count = 24;

// Returns the index of `item` in `list`, appending it first if it is not there.
size_t find_or_append(std::vector<std::string>& list, const std::string& item) {
  const auto index = static_cast<size_t>(std::ranges::find(list, item) - list.begin());
  if (index == list.size()) list.push_back(item);
  return index;
}

std::optional<std::string> find_parameter_value(const NameValuePairs& parameter_values,
                                                const std::string& parameter) {
  for (const auto& [name, value] : parameter_values) {
    if (name == parameter) return value;
  }
  return {};
}

// Returns the axis and the coordinate of each of `values`. The axis is categorical unless all
// values are numbers.
std::pair<Axis, std::vector<double>> make_parameter_axis(const std::string& name,
                                                         const std::vector<std::string>& values) {
  std::vector<double> coordinates;
  for (const std::string& value : values) {
    if (const std::optional<double> number = parse_number(value)) coordinates.push_back(*number);
  }
  if (coordinates.size() == values.size()) {
    Axis axis = make_auto_scale_axis(name, coordinates);
    axis.has_integer_ticks =
        std::ranges::all_of(coordinates, [](double x) { return x == std::round(x); });
    return {axis, coordinates};
  }
  coordinates.clear();
  std::vector<std::string> names;
  const size_t stride = 1 + (values.size() - 1) / max_labeled_value_count;
  for (size_t v = 0; v < values.size(); ++v) {
    coordinates.push_back(static_cast<double>(v));
    names.push_back(v % stride == 0 ? shorten_parameter_value(values[v]) : "");
  }
  return {make_categorical_axis(name, names), coordinates};
}

void sort_by_x(Series& series) {
  std::multimap<double, double> points;
  for (size_t i = 0; i < series.x.size(); ++i) points.emplace(series.x[i], series.y[i]);
  series = {series.name};
  for (const auto& [x, y] : points) series.add_point(x, y);
}

// Returns the name shared by the models on one line, such as "svm[gamma=0.1]" for `parameter` C.
std::string make_line_name(const ModelReportData& model, const std::string& parameter) {
  std::vector<std::string> other_parameters;
  for (const auto& [name, value] : model.swept_parameters) {
    if (name != parameter) other_parameters.push_back(format_text("{}={}", name, value));
  }
  return other_parameters.empty() ? model.family
                                  : model.family + '[' + join_strings(other_parameters) + ']';
}

// The values of one parameter, and a line per family and combination of the other parameters.
struct SweepPlotData {
  std::vector<std::string> values;
  std::vector<LineSeries> lines;  // x is an index into `values`
};

SweepPlotData make_sweep_plot_data(const std::string& parameter, const ReportData& report_data,
                                   const DatasetReportData& dataset) {
  const MetricResults& primary_metric = dataset.metrics.at(0);
  const std::array metrics{&primary_metric, dataset.find_metric("train_" + primary_metric.name),
                           dataset.find_metric("bias2"), dataset.find_metric("variance")};
  SweepPlotData sweep;
  std::vector<std::string> names;
  for (size_t m = 0; m < report_data.models.size(); ++m) {
    const ModelReportData& model = report_data.models[m];
    const std::optional<std::string> value =
        find_parameter_value(model.swept_parameters, parameter);
    if (!value) continue;
    const auto x = static_cast<double>(find_or_append(sweep.values, *value));
    for (size_t k = 0; k < metrics.size(); ++k) {
      const MetricResults* metric = metrics.at(k);
      if (metric == nullptr || (k > 0 && metric == &primary_metric)) continue;
      const std::string name =
          make_line_name(model, parameter) + (k > 0 ? ", " + metric->name : "");
      const size_t line_index = find_or_append(names, name);
      if (line_index == sweep.lines.size())
        sweep.lines.push_back({{name}, get_model_color(model.color_index)});
      sweep.lines[line_index].series.add_point(x, metric->scores.at(m).mean);
    }
  }
  return sweep;
}

Chart make_parameter_chart(const std::string& title, const std::string& parameter,
                           const std::string& metric, SweepPlotData& sweep) {
  const auto [axis, coordinates] = make_parameter_axis(parameter, sweep.values);
  const std::vector<LegendEntry> legend = assign_line_styles(sweep.lines);
  std::vector<double> scores;
  for (LineSeries& line : sweep.lines) {
    for (double& x : line.series.x) x = coordinates[static_cast<size_t>(x)];
    sort_by_x(line.series);
    scores.append_range(line.series.y);
  }
  Chart chart({title, axis, make_auto_scale_axis(metric, scores), legend});
  for (const LineSeries& line : sweep.lines) {
    chart.draw_line(line.series, line.stroke);
    if (line.series.x.size() <= 40) chart.draw_markers(line.series, {line.color});
  }
  return chart;
}

struct TunedParameterValues {
  std::string name;
  std::vector<std::string> values;
};

// Returns "unused" if `parameter` is inactive given the trial's other parameter values.
std::string get_tuned_value(const TuningTrial& trial, const std::string& parameter) {
  return find_parameter_value(trial.parameter_values, parameter).value_or("unused");
}

// Sorted by the number of values, descending.
std::vector<TunedParameterValues> collect_tuned_parameters(const std::vector<TuningTrial>& trials) {
  std::vector<std::string> names;
  for (const TuningTrial& trial : trials) {
    for (const auto& [name, value] : trial.parameter_values) find_or_append(names, name);
  }
  std::vector<TunedParameterValues> parameters;
  for (const std::string& name : names) {
    TunedParameterValues& parameter = parameters.emplace_back(TunedParameterValues{name, {}});
    for (const TuningTrial& trial : trials)
      find_or_append(parameter.values, get_tuned_value(trial, name));
  }
  std::ranges::stable_sort(parameters, std::greater{}, [](const TunedParameterValues& parameter) {
    return parameter.values.size();
  });
  return parameters;
}

// Downsamples `parameter.values` to at most max_labeled_value_count and returns their axis.
Axis make_grid_axis(TunedParameterValues& parameter) {
  const size_t stride = 1 + (parameter.values.size() - 1) / max_labeled_value_count;
  std::vector<std::string> sampled_values;
  std::vector<std::string> names;
  for (size_t v = 0; v < parameter.values.size(); v += stride) {
    sampled_values.push_back(parameter.values[v]);
    names.push_back(shorten_parameter_value(sampled_values.back()));
  }
  parameter.values = sampled_values;
  return make_categorical_axis(parameter.name, names);
}

Chart make_tuning_heatmap(const ModelFigureContext& context, TunedParameterValues column_parameter,
                          TunedParameterValues row_parameter) {
  const Axis column_axis = make_grid_axis(column_parameter);
  const Axis row_axis = make_grid_axis(row_parameter);
  const double sign = context.dataset.tuning_higher_is_better ? 1 : -1;
  const TuningTrial* most_selected_trial =
      context.details.find_most_selected_trial(context.dataset.tuning_higher_is_better);
  std::map<std::pair<std::string, std::string>, double> best_score_by_cell;
  std::vector<double> signed_scores;
  for (const TuningTrial& trial : context.details.trials) {
    const std::pair cell_key{get_tuned_value(trial, row_parameter.name),
                             get_tuned_value(trial, column_parameter.name)};
    double& signed_score = best_score_by_cell.try_emplace(cell_key, missing_number).first->second;
    signed_score = std::fmax(signed_score, sign * trial.mean_inner_score);
    signed_scores.push_back(sign * trial.mean_inner_score);
  }
  const Axis range = make_linear_axis("", signed_scores);
  std::vector<std::vector<HeatmapCell>> cells;
  for (const std::string& row : row_parameter.values) {
    cells.emplace_back();
    for (const std::string& column : column_parameter.values) {
      HeatmapCell& cell = cells.back().emplace_back();
      const auto entry = best_score_by_cell.find({row, column});
      if (entry == best_score_by_cell.end()) continue;
      const double signed_score = entry->second;
      cell = {
          tint_color(context.get_color(), (signed_score - range.low) / (range.high - range.low)),
          std::isnan(signed_score) ? "failed" : format_significant(sign * signed_score),
          row == get_tuned_value(*most_selected_trial, row_parameter.name) &&
              column == get_tuned_value(*most_selected_trial, column_parameter.name)};
    }
  }
  return make_heatmap(context.model.name, column_axis, row_axis, cells);
}

}  // namespace

void add_sweep_figures(Figures& figures, const ReportData& report_data,
                       const DatasetReportData& dataset) {
  std::vector<std::string> parameters;
  for (const ModelReportData& model : report_data.models) {
    for (const auto& [name, value] : model.swept_parameters) find_or_append(parameters, name);
  }
  if (report_data.is_learning_curve) parameters = {"fraction"};
  parameters.resize(std::min(parameters.size(), max_sweep_figure_count));
  const std::string& metric = dataset.metrics.at(0).name;
  for (const std::string& parameter : parameters) {
    SweepPlotData sweep = make_sweep_plot_data(parameter, report_data, dataset);
    if (sweep.values.size() < 2) continue;
    const size_t total_line_count = sweep.lines.size();
    const std::string x_title =
        report_data.is_learning_curve ? "fraction of the training rows" : parameter;
    Chart chart = make_parameter_chart(dataset.name, x_title, metric, sweep);
    std::string caption =
        report_data.is_learning_curve
            ? format_text("Learning curves: {} as the training set grows.", metric)
            : format_text("How {} changes with {}.", metric, parameter);
    if (sweep.lines.size() < total_line_count) {
      caption += format_text(" It shows {} of the {} lines.", sweep.lines.size(), total_line_count);
    }
    const std::string kind =
        report_data.is_learning_curve ? "learning curve" : "sweep " + parameter;
    figures.push_back(chart.get_canvas().to_figure(kind + ' ' + dataset.name, caption));
  }
}

void add_tuning_figure(Figures& figures, const ModelFigureContext& context) {
  const std::vector<TuningTrial>& trials = context.details.trials;
  const std::vector<TunedParameterValues> parameters = collect_tuned_parameters(trials);
  if (parameters.empty() || trials.size() < 2) return;
  std::string caption =
      format_text("Tuning {}: each candidate's {} on the inner splits{}.", context.model.name,
                  context.dataset.tuning_metric,
                  context.dataset.split_count > 1 ? ", averaged over the splits" : "");
  if (parameters.size() == 1) {
    SweepPlotData sweep{parameters[0].values, {{{"inner score"}, context.get_color()}}};
    for (const TuningTrial& trial : trials) {
      const size_t x = find_or_append(sweep.values, get_tuned_value(trial, parameters[0].name));
      sweep.lines[0].series.add_point(static_cast<double>(x), trial.mean_inner_score);
    }
    Chart chart = make_parameter_chart(context.model.name, parameters[0].name,
                                       context.dataset.tuning_metric, sweep);
    figures.push_back(chart.get_canvas().to_figure(context.make_file_name("tuning"), caption));
    return;
  }
  caption += " Darker is better, and the most often selected candidate is outlined.";
  if (parameters.size() > 2)
    caption += " Each cell shows the best score over the other parameters.";
  if (parameters[0].values.size() > max_labeled_value_count)
    caption += " Not every value is shown.";
  figures.push_back(make_tuning_heatmap(context, parameters[0], parameters[1])
                        .get_canvas()
                        .to_figure(context.make_file_name("tuning"), caption));
}

}  // namespace melon::core::reporting
