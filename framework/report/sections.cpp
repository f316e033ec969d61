#include "report/sections.hpp"

#include <algorithm>
#include <map>

#include "report/figures/figure_types.hpp"
#include "text/format.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core::reporting {
namespace {

constexpr size_t max_described_model_count = 60;

Figures make_run_figures(const ReportData& report_data) {
  Figures figures;
  for (const FigureType& type : get_figure_types()) {
    if (type.section == FigureSection::run)
      std::get<RunFigureFunction>(type.add_figures)(figures, report_data);
  }
  return figures;
}

// Grouped by figure type, so that the same figure of different models appears side by side.
Figures make_dataset_figures(FigureSection section, const ReportData& report_data,
                             const DatasetReportData& dataset) {
  Figures figures;
  for (const FigureType& type : get_figure_types()) {
    if (type.section != section) continue;
    if (const auto* add_figures = std::get_if<DatasetFigureFunction>(&type.add_figures)) {
      (*add_figures)(figures, report_data, dataset);
      continue;
    }
    for (const ModelDetails& details : dataset.model_details) {
      std::get<ModelFigureFunction>(type.add_figures)(
          figures, {report_data.models.at(details.model_index), dataset, details});
    }
  }
  return figures;
}

std::string describe_dataset(const DatasetReportData& dataset) {
  return format_text("{} has {} and {}, and its target {} {}", dataset.name,
                     format_count(dataset.row_count, "row"),
                     format_count(dataset.feature_count, "feature"), dataset.target_name,
                     dataset.classes.empty()
                         ? "is a number"
                         : "has " + format_count(dataset.classes.size(), "class"));
}

std::vector<std::string> format_model_facts(const ReportData& report_data,
                                            const DatasetReportData& dataset) {
  std::vector<std::string> list_items;
  for (const ModelDetails& details : dataset.model_details) {
    std::vector<std::string> facts;
    for (auto [name, value] : details.summary.facts) {
      std::ranges::replace(name, '_', ' ');
      facts.push_back(format_text("{} {}", name, value));
    }
    if (!facts.empty())
      list_items.push_back(report_data.models.at(details.model_index).name + ": " +
                           join_strings(facts));
  }
  return list_items;
}

void add_dataset_sections(std::vector<ReportSection>& sections, const ReportData& report_data,
                          const DatasetReportData& dataset) {
  const bool is_single_dataset = report_data.datasets.size() == 1;
  const int heading_level = is_single_dataset ? 2 : 3;
  ReportSection scores_section{is_single_dataset ? "Scores" : dataset.name};
  if (is_single_dataset) {
    scores_section.tables = make_summary_tables(report_data);
  } else {
    scores_section.paragraphs = {describe_dataset(dataset) + '.'};
  }
  scores_section.figures = make_dataset_figures(FigureSection::scores, report_data, dataset);
  sections.push_back(std::move(scores_section));

  ReportSection models_section{"Fitted models", heading_level};
  models_section.figures = make_dataset_figures(FigureSection::fitted_models, report_data, dataset);
  models_section.list_items = format_model_facts(report_data, dataset);
  if (dataset.split_count > 1)
    models_section.paragraphs = {"These are the models fitted on the first split."};
  ReportSection errors_section{"Prediction errors", heading_level};
  errors_section.figures = make_dataset_figures(FigureSection::errors, report_data, dataset);
  ReportSection training_section{"Training and tuning", heading_level};
  training_section.figures = make_dataset_figures(FigureSection::training, report_data, dataset);
  if (!dataset.model_details.empty() && dataset.model_details.size() < report_data.models.size()) {
    errors_section.paragraphs = {format_text("Per-model figures are shown for {} of the {} models.",
                                             dataset.model_details.size(),
                                             report_data.models.size())};
  }
  sections.insert(sections.end(), {models_section, errors_section, training_section});
}

std::string describe_methods(const ReportData& report_data) {
  std::vector<std::string> dataset_descriptions;
  std::map<std::string, std::vector<std::string>> datasets_by_protocol;
  for (const DatasetReportData& dataset : report_data.datasets) {
    dataset_descriptions.push_back(describe_dataset(dataset));
    datasets_by_protocol[dataset.protocol_description].push_back(dataset.name);
  }
  std::string text = "The dataset " + join_strings(dataset_descriptions, "; ") + ". ";
  for (const auto& [protocol, datasets] : datasets_by_protocol) {
    text += format_text("Scores{} come from {}. ",
                        datasets_by_protocol.size() > 1 ? " on " + format_list(datasets, 6) : "",
                        protocol);
  }
  std::vector<std::string> versions;
  for (const auto& [name, version] : report_data.versions) {
    versions.push_back(format_text("{} {}", name, version));
  }
  return text + format_text(
                    "All models were evaluated on the same splits, and each preprocessing step was "
                    "fitted on the training rows of its own split. The seed was {}, and the "
                    "software was {}. The models and their preprocessing steps were:",
                    report_data.seed, format_list(versions, versions.size()));
}

ReportSection make_methods_section(const ReportData& report_data) {
  ReportSection section{.title = "Methods", .paragraphs = {describe_methods(report_data)}};
  for (const ModelReportData& model : report_data.models) {
    if (section.list_items.size() == max_described_model_count) {
      section.list_items.push_back(
          format_text("… and {} more, listed in experiment.yaml",
                      report_data.models.size() - max_described_model_count));
      break;
    }
    section.list_items.push_back(model.name + ": " + model.pipeline_description);
  }
  return section;
}

}  // namespace

std::vector<ReportSection> build_sections(const ReportData& report_data) {
  std::vector<ReportSection> sections;
  const bool has_several_datasets = report_data.datasets.size() > 1;
  sections.push_back({.title = has_several_datasets ? "Across the datasets" : "Overview",
                      .figures = make_run_figures(report_data)});
  if (has_several_datasets) {
    for (const ScoreTable& table : make_summary_tables(report_data)) {
      sections.push_back({.title = table.title, .tables = {table}});
    }
    if (report_data.datasets.size() > max_plotted_dataset_count) {
      sections.back().paragraphs = {format_text("Figures are shown for the first {} datasets only.",
                                                max_plotted_dataset_count)};
    }
  }
  for (size_t d = 0; d < std::min(report_data.datasets.size(), max_plotted_dataset_count); ++d) {
    add_dataset_sections(sections, report_data, report_data.datasets[d]);
  }
  if (report_data.models.size() > 1) {
    sections.push_back({.title = "Significance", .list_items = report_data.verdicts});
  }
  sections.push_back(make_methods_section(report_data));
  return sections;
}

}  // namespace melon::core::reporting
