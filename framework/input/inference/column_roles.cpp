#include "input/inference/column_roles.hpp"

#include "input/core/cell_parsing.hpp"
#include "input/inference/column_matching.hpp"
#include "text/format.hpp"

namespace melon::core {
namespace {

size_t find_default_target(const FileLayout& layout, const TablePlan& plan,
                           const DatasetSpec& spec) {
  const size_t candidate_count = layout.format->has_indexed_columns ? 1 : layout.columns.size();
  std::vector<size_t> name_matches;
  std::optional<size_t> last_candidate;
  for (size_t j = 0; j < candidate_count; ++j) {
    if (plan.columns[j].role != ColumnRole::feature || plan.columns[j].is_explicitly_selected)
      continue;
    if (is_target_name(layout.columns[j].name)) name_matches.push_back(j);
    last_candidate = j;
  }
  if (name_matches.size() > 1) {
    throw InputError(
        spec.location, "ambiguous-target"_code,
        format_text(
            "cannot choose the target: both {} and {} are default target names; set `target`",
            quote_text(layout.columns[name_matches[0]].name),
            quote_text(layout.columns[name_matches[1]].name)));
  }
  if (!last_candidate)
    throw InputError(
        spec.location, "invalid-target"_code,
        "cannot choose the target: every candidate column has another role; set `target`");
  return name_matches.empty() ? *last_candidate : name_matches[0];
}

class ColumnPlanner {
 public:
  explicit ColumnPlanner(const FileLayout& layout)
      : layout_(layout), role_keys_(layout.columns.size()) {
    plan_.columns.resize(layout.columns.size());
  }

  TablePlan make_plan(const DatasetSpec& spec, const ProtocolColumns& protocol) {
    const std::optional<size_t> target = assign_role(spec.target, "target", ColumnRole::target);
    plan_.weight = assign_role(spec.weight, "weight", ColumnRole::weight);
    plan_.group = assign_role(protocol.group, "evaluation", ColumnRole::protocol);
    plan_.order = assign_role(protocol.order, "evaluation", ColumnRole::protocol);
    for (const LocatedString& reference : spec.features) {
      if (const auto j = assign_role(reference, "features", ColumnRole::feature))
        plan_.features.push_back(*j);
    }
    for (const LocatedString& reference : spec.keep)
      assign_role(reference, "keep", ColumnRole::feature);
    for (const LocatedString& reference : spec.drop)
      assign_role(reference, "drop", ColumnRole::ignored);
    for (const LocatedString& reference : spec.categorical) {
      if (const auto j = find_column(reference)) plan_.columns[*j].is_categorical = true;
    }
    diagnostics_.throw_if_not_empty();
    plan_.target = target ? *target : find_default_target(layout_, plan_, spec);
    plan_.columns[plan_.target].role = ColumnRole::target;
    assign_default_roles(!spec.features.empty());
    return std::move(plan_);
  }

 private:
  std::optional<size_t> find_column(const LocatedString& reference) {
    if (!lookup_) lookup_.emplace(layout_);
    try {
      return lookup_->find_column(reference);
    } catch (const InputError& error) {
      diagnostics_.add(error);
      return {};
    }
  }

  std::optional<size_t> assign_role(const std::optional<LocatedString>& reference,
                                    std::string_view key, ColumnRole role) {
    const std::optional<size_t> j = reference ? find_column(*reference) : std::nullopt;
    if (!j) return {};
    ColumnPlan& column = plan_.columns[*j];
    const std::string name = quote_text(layout_.columns[*j].name);
    if (role_keys_[*j].empty()) {
      role_keys_[*j] = key;
      column.role = role;
      column.is_explicitly_selected = role == ColumnRole::feature;
    } else if (key == "features" && role_keys_[*j] == key) {
      diagnostics_.add(reference->location, "duplicate-item"_code,
                       format_text("column {} is listed twice in `features`", name));
    } else if (role != column.role &&
               (role != ColumnRole::ignored || column.role < ColumnRole::weight)) {
      diagnostics_.add(
          reference->location, "conflicting-keys"_code,
          format_text("column {} is used in both `{}` and `{}`; remove it from one of them", name,
                      role_keys_[*j], key));
    }
    return j;
  }

  void assign_default_roles(bool has_feature_list) {
    for (size_t j = 0; j < plan_.columns.size(); ++j) {
      ColumnPlan& column = plan_.columns[j];
      if (role_keys_[j] == "features" || column.role == ColumnRole::target ||
          column.is_explicitly_selected) {
        if (role_keys_[j] == "keep") plan_.features.push_back(j);
        continue;
      }
      column.is_identifier = is_id_name(layout_.columns[j].name);
      if (column.role != ColumnRole::feature) continue;
      if (has_feature_list || column.is_identifier) {
        column.role = ColumnRole::ignored;
        if (!has_feature_list) column.exclusion_reason = "the name indicates an ID";
      } else {
        plan_.features.push_back(j);
      }
    }
  }

  const FileLayout& layout_;
  std::optional<ColumnLookup> lookup_;
  std::vector<std::string_view> role_keys_;  // the spec key that assigned each column's role
  TablePlan plan_;
  DiagnosticList diagnostics_;
};

}  // namespace

TablePlan plan_columns(const FileLayout& layout, const DatasetSpec& spec,
                       const ProtocolColumns& protocol) {
  return ColumnPlanner(layout).make_plan(spec, protocol);
}

}  // namespace melon::core
