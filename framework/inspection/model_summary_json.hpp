// The JSON keys of a ModelSummary, as stored in task stores and report.json. A key may be added,
// but never renamed or redefined.
#pragma once

#include "inspection/model_summary.hpp"
#include "text/json_keys.hpp"

namespace melon::core::reporting {

template <>
inline constexpr auto json_keys<Series> = std::tuple{
    JsonKey{"name", &Series::name},
    JsonKey{"x", &Series::x},
    JsonKey{"y", &Series::y},
};

template <>
inline constexpr auto json_keys<TopColumnValues> = std::tuple{
    JsonKey{"columns", &TopColumnValues::column_names},
    JsonKey{"all_columns", &TopColumnValues::total_column_count},
    JsonKey{"names", &TopColumnValues::vector_names},
    JsonKey{"all_vectors", &TopColumnValues::total_vector_count},
    JsonKey{"values", &TopColumnValues::values},
    JsonKey{"member_steps", &TopColumnValues::member_step_names},
};

template <>
inline constexpr auto json_keys<TreeSummaryNode> = std::tuple{
    JsonKey{"parent", &TreeSummaryNode::parent_index},
    JsonKey{"branch", &TreeSummaryNode::branch_label},
    JsonKey{"column", &TreeSummaryNode::split_column_name},
    JsonKey{"value", &TreeSummaryNode::value},
    JsonKey{"weight", &TreeSummaryNode::weight},
    JsonKey{"purity", &TreeSummaryNode::purity},
    JsonKey{"cut", &TreeSummaryNode::is_truncated},
};

template <>
inline constexpr auto json_keys<TreeSummary> = std::tuple{
    JsonKey{"nodes", &TreeSummary::nodes},
    JsonKey{"all_nodes", &TreeSummary::total_node_count},
    JsonKey{"members", &TreeSummary::member_count},
    JsonKey{"of_classes", &TreeSummary::predicts_classes},
    JsonKey{"member_class", &TreeSummary::member_class},
    JsonKey{"member_steps", &TreeSummary::member_step_names},
};

template <>
inline constexpr auto json_keys<DecisionSurface> = std::tuple{
    JsonKey{"x_name", &DecisionSurface::x_name},
    JsonKey{"y_name", &DecisionSurface::y_name},
    JsonKey{"box", &DecisionSurface::bounds},
    JsonKey{"points", &DecisionSurface::point_groups},
    JsonKey{"all_points", &DecisionSurface::total_point_count},
    JsonKey{"marked", &DecisionSurface::marked_points},
    JsonKey{"width", &DecisionSurface::grid_width},
    JsonKey{"runs", &DecisionSurface::run_length_grid},
    JsonKey{"direction", &DecisionSurface::direction},
    JsonKey{"curve", &DecisionSurface::fitted_curve},
};

template <>
inline constexpr auto json_keys<ModelSummary> = std::tuple{
    JsonKey{"facts", &ModelSummary::facts},
    JsonKey{"stopped_early_at", &ModelSummary::stopped_early_at},
    JsonKey{"steps", &ModelSummary::step_names},
    JsonKey{"weights", &ModelSummary::weights},
    JsonKey{"weights_decide", &ModelSummary::weights_are_coefficients},
    JsonKey{"importances", &ModelSummary::importances},
    JsonKey{"tree", &ModelSummary::tree},
    JsonKey{"plane", &ModelSummary::decision_surface},
    JsonKey{"notice", &ModelSummary::notice},
};

}  // namespace melon::core::reporting
