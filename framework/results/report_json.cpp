// The JSON form of the report data. The key strings are part of the run directory format: a key may
// be added, but never renamed or redefined.
#include "inspection/model_summary_json.hpp"
#include "results/report_data.hpp"
#include "text/diagnostics.hpp"
#include "text/format.hpp"

namespace melon::core::reporting {

template <>
constexpr auto json_keys<ScoreSummary> = std::tuple{
    JsonKey{"mean", &ScoreSummary::mean},
    JsonKey{"deviation", &ScoreSummary::standard_deviation},
    JsonKey{"pooled", &ScoreSummary::is_pooled},
    JsonKey{"by_split", &ScoreSummary::split_scores},
    JsonKey{"p_adjusted", &ScoreSummary::p_adjusted},
    JsonKey{"significant", &ScoreSummary::is_significant},
    JsonKey{"better", &ScoreSummary::is_better_than_reference},
};

template <>
constexpr auto json_keys<MetricResults> = std::tuple{
    JsonKey{"name", &MetricResults::name},
    JsonKey{"higher_is_better", &MetricResults::higher_is_better},
    JsonKey{"scores", &MetricResults::scores},
    JsonKey{"reference", &MetricResults::reference_model_index},
    JsonKey{"test", &MetricResults::test_name},
};

template <>
constexpr auto json_keys<TuningTrial> = std::tuple{
    JsonKey{"choices", &TuningTrial::parameter_values},
    JsonKey{"score", &TuningTrial::mean_inner_score},
    JsonKey{"wins", &TuningTrial::selection_count},
};

template <>
constexpr auto json_keys<ModelDetails> = std::tuple{
    JsonKey{"model", &ModelDetails::model_index},
    JsonKey{"confusion", &ModelDetails::confusion_matrix},
    JsonKey{"roc", &ModelDetails::roc_curve},
    JsonKey{"precision_recall", &ModelDetails::precision_recall_curve},
    JsonKey{"predicted", &ModelDetails::predicted_vs_actual},
    JsonKey{"trials", &ModelDetails::trials},
    JsonKey{"curves", &ModelDetails::training_curves},
    JsonKey{"stages", &ModelDetails::staged_errors},
    JsonKey{"portrait", &ModelDetails::summary},
};

template <>
constexpr auto json_keys<DatasetReportData> = std::tuple{
    JsonKey{"name", &DatasetReportData::name},
    JsonKey{"target", &DatasetReportData::target_name},
    JsonKey{"rows", &DatasetReportData::row_count},
    JsonKey{"features", &DatasetReportData::feature_count},
    JsonKey{"classes", &DatasetReportData::classes},
    JsonKey{"confusion_classes", &DatasetReportData::confusion_classes},
    JsonKey{"positive", &DatasetReportData::positive_class},
    JsonKey{"commonest_class", &DatasetReportData::majority_class},
    JsonKey{"commonest_share", &DatasetReportData::majority_fraction},
    JsonKey{"protocol", &DatasetReportData::protocol_description},
    JsonKey{"splits", &DatasetReportData::split_count},
    JsonKey{"repeats", &DatasetReportData::repeat_count},
    JsonKey{"tuning_metric", &DatasetReportData::tuning_metric},
    JsonKey{"tuning_maximises", &DatasetReportData::tuning_higher_is_better},
    JsonKey{"metrics", &DatasetReportData::metrics},
    JsonKey{"optimistic", &DatasetReportData::is_optimistic},
    JsonKey{"failed", &DatasetReportData::has_failures},
    JsonKey{"details", &DatasetReportData::model_details},
};

template <>
constexpr auto json_keys<ModelReportData> = std::tuple{
    JsonKey{"name", &ModelReportData::name},
    JsonKey{"family", &ModelReportData::family},
    JsonKey{"colour", &ModelReportData::color_index},
    JsonKey{"swept", &ModelReportData::swept_parameters},
    JsonKey{"chain", &ModelReportData::pipeline_description},
};

template <>
constexpr auto json_keys<MeanRanks> = std::tuple{
    JsonKey{"metric", &MeanRanks::metric_name},
    JsonKey{"datasets", &MeanRanks::dataset_count},
    JsonKey{"ranks", &MeanRanks::ranks},
    JsonKey{"critical_difference", &MeanRanks::critical_difference},
    JsonKey{"p_value", &MeanRanks::p_value},
};

template <>
constexpr auto json_keys<PairwiseTestResult> = std::tuple{
    JsonKey{"better", &PairwiseTestResult::better_model_index},
    JsonKey{"worse", &PairwiseTestResult::worse_model_index},
    JsonKey{"p_adjusted", &PairwiseTestResult::p_adjusted},
    JsonKey{"significant", &PairwiseTestResult::is_significant},
};

template <>
constexpr auto json_keys<ReportData> = std::tuple{
    JsonKey{"format", &ReportData::format_version},
    JsonKey{"name", &ReportData::name},
    JsonKey{"seed", &ReportData::seed},
    JsonKey{"versions", &ReportData::versions},
    JsonKey{"compare_to", &ReportData::compare_to},
    JsonKey{"learning_curve", &ReportData::is_learning_curve},
    JsonKey{"models", &ReportData::models},
    JsonKey{"datasets", &ReportData::datasets},
    JsonKey{"rankings", &ReportData::rankings},
    JsonKey{"pair_tests", &ReportData::pairwise_tests},
    JsonKey{"verdicts", &ReportData::verdicts},
    JsonKey{"notices", &ReportData::notices},
    JsonKey{"failures", &ReportData::failures},
};

namespace {

bool is_complete(const ReportData& report_data) {
  for (const DatasetReportData& dataset : report_data.datasets) {
    if (dataset.metrics.empty()) return false;
    for (const MetricResults& metric : dataset.metrics) {
      if (metric.scores.size() != report_data.models.size()) return false;
    }
  }
  return !report_data.datasets.empty() && !report_data.models.empty();
}

}  // namespace

void write_report_data(const fs::path& path, const ReportData& report_data) {
  write_file(path, dump_json(report_data) + '\n');
}

ReportData read_report_data(const fs::path& path) {
  std::string error_message = "scores are missing";
  try {
    const json root = parse_json(read_file(path));
    if (const int format = root.at("format"); format > report_format_version) {
      throw InputError({path.string()}, "newer-format"_code,
                       format_text("the file has format version {}, but this release of melon "
                                   "reads only versions up to {}; use a later release",
                                   format, report_format_version));
    }
    auto report_data = root.get<ReportData>();
    if (is_complete(report_data)) return report_data;
  } catch (const json::exception& error) {
    error_message = error.what();
  }
  throw InputError(
      {path.string()}, "corrupt-file"_code,
      format_text("the file is corrupt ({}); delete it and run the command again", error_message));
}

}  // namespace melon::core::reporting
