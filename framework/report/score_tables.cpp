#include "report/score_tables.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core::reporting {
namespace {

// Formats score cells, and records the symbols that they use in order to write the footnotes.
class ScoreCellFormatter {
 public:
  explicit ScoreCellFormatter(const ReportData& report_data) : report_data_(&report_data) {}

  ScoreTableCell make_cell(const DatasetReportData& dataset, const MetricResults& metric,
                           size_t model_index) {
    const ScoreSummary& score = metric.scores.at(model_index);
    if (std::isnan(score.mean))
      return {dataset.has_failures.at(model_index) ? "failed" : "undefined"};
    ScoreTableCell cell{format_mean_and_deviation(score.mean, score.standard_deviation),
                        metric.scores.size() > 1 && metric.is_best_model(model_index)};
    if (score.is_significant) cell.footnote_symbols += score.is_better_than_reference ? "‡" : "†";
    if (score.is_pooled) cell.footnote_symbols += "*";
    if (dataset.is_optimistic.at(model_index) && !metric.name.starts_with("train_"))
      cell.footnote_symbols += "°";
    if (!metric.test_name.empty()) test_names_.insert(get_test_display_name(metric.test_name));
    has_deviations_ |= !std::isnan(score.standard_deviation);
    used_symbols_.insert(cell.footnote_symbols);
    return cell;
  }

  std::string format_footnotes() const {
    std::vector<std::string> footnotes;
    if (has_deviations_) footnotes.emplace_back("Mean ± standard deviation over the splits.");
    if (report_data_->models.size() > 1) footnotes.emplace_back("The best is in bold.");
    if (!test_names_.empty()) {
      const char* significance_text = "None differs significantly from";
      if (has_used_symbol("†")) significance_text = "† Significantly worse than";
      if (has_used_symbol("‡")) significance_text = "† Significantly worse, and ‡ better, than";
      footnotes.push_back(
          format_text("{} {} by {} (5% level, Holm-adjusted).", significance_text,
                      report_data_->compare_to.empty() ? "the best" : report_data_->compare_to,
                      join_strings({test_names_.begin(), test_names_.end()}, " or ")));
    }
    if (has_used_symbol("*")) footnotes.emplace_back("* Computed once, on the pooled predictions.");
    if (has_used_symbol("°"))
      footnotes.emplace_back("° Optimistic: these rows were also trained or validated on.");
    return join_strings(footnotes, " ");
  }

 private:
  bool has_used_symbol(std::string_view symbol) const {
    return std::ranges::any_of(
        used_symbols_, [&](const std::string& symbols) { return symbols.contains(symbol); });
  }

  const ReportData* report_data_;
  std::set<std::string> test_names_;
  std::set<std::string> used_symbols_;
  bool has_deviations_ = false;
};

ScoreTableCell make_model_name_cell(const ModelReportData& model) {
  return {.text = model.name, .color_index = model.color_index};
}

std::vector<ScoreTableCell> make_mean_rank_row(const MeanRanks& ranking) {
  std::vector<ScoreTableCell> row{{"mean rank"}};
  const double best_rank = ranking.ranks[ranking.rank_models().at(0)];
  for (const double rank : ranking.ranks) {
    row.push_back({std::isnan(rank) ? "" : format_fixed_point(rank, 2), rank == best_rank});
  }
  return row;
}

std::vector<std::vector<ScoreTableCell>> transpose_table(
    const std::vector<std::vector<ScoreTableCell>>& rows) {
  std::vector<std::vector<ScoreTableCell>> transposed(rows.front().size());
  for (const auto& row : rows) {
    for (size_t j = 0; j < transposed.size(); ++j) transposed[j].push_back(row.at(j));
  }
  transposed[0][0] = {"model"};
  return transposed;
}

ScoreTable make_metric_table(const ReportData& report_data, const std::string& metric_name) {
  ScoreCellFormatter formatter(report_data);
  std::vector<std::vector<ScoreTableCell>> rows{{{"dataset"}}};
  for (const ModelReportData& model : report_data.models)
    rows.front().push_back(make_model_name_cell(model));
  for (const DatasetReportData& dataset : report_data.datasets) {
    for (const MetricResults& metric : dataset.metrics) {
      if (metric.name != metric_name) continue;
      rows.push_back({{dataset.name}});
      for (size_t m = 0; m < report_data.models.size(); ++m) {
        rows.back().push_back(formatter.make_cell(dataset, metric, m));
      }
    }
  }
  for (const MeanRanks& ranking : report_data.rankings) {
    if (ranking.metric_name == metric_name) rows.push_back(make_mean_rank_row(ranking));
  }
  // The longer dimension becomes the rows.
  const bool should_transpose =
      report_data.models.size() > std::max<size_t>(4, report_data.datasets.size());
  return {metric_name + " on each dataset", should_transpose ? transpose_table(rows) : rows,
          formatter.format_footnotes()};
}

ScoreTable make_dataset_table(const ReportData& report_data, const DatasetReportData& dataset) {
  ScoreCellFormatter formatter(report_data);
  std::vector<std::vector<ScoreTableCell>> rows{{{"model"}}};
  for (const MetricResults& metric : dataset.metrics) rows.front().push_back({metric.name});
  for (const size_t m : dataset.metrics.at(0).rank_all_models()) {
    rows.push_back({make_model_name_cell(report_data.models.at(m))});
    for (const MetricResults& metric : dataset.metrics) {
      rows.back().push_back(formatter.make_cell(dataset, metric, m));
    }
  }
  return {"Scores on " + dataset.name + ", from " + dataset.protocol_description, rows,
          formatter.format_footnotes()};
}

}  // namespace

std::vector<ScoreTable> make_summary_tables(const ReportData& report_data) {
  if (report_data.datasets.size() == 1)
    return {make_dataset_table(report_data, report_data.datasets.front())};
  std::vector<ScoreTable> tables;
  std::set<std::string> seen_metrics;
  for (const DatasetReportData& dataset : report_data.datasets) {
    for (const MetricResults& metric : dataset.metrics) {
      if (seen_metrics.insert(metric.name).second)
        tables.push_back(make_metric_table(report_data, metric.name));
    }
  }
  return tables;
}

}  // namespace melon::core::reporting
