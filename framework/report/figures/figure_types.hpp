// The table of all figure types, which decides where each appears in report.html.
#pragma once

#include <span>
#include <variant>

#include "report/figures/figures.hpp"

namespace melon::core::reporting {

// The report has `run` once, and the other sections once per dataset.
enum class FigureSection { run, scores, fitted_models, errors, training };

// Called once per run, once per dataset, and once per model and dataset.
using RunFigureFunction = void (*)(Figures&, const ReportData&);
using DatasetFigureFunction = void (*)(Figures&, const ReportData&, const DatasetReportData&);
using ModelFigureFunction = void (*)(Figures&, const ModelFigureContext&);

struct FigureType {
  FigureSection section;
  // A RunFigureFunction if and only if `section` is FigureSection::run.
  std::variant<RunFigureFunction, DatasetFigureFunction, ModelFigureFunction> add_figures;
};

// In the order of appearance within each section.
std::span<const FigureType> get_figure_types();

}  // namespace melon::core::reporting
