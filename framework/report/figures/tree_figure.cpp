// The decision tree figure, in the Graphviz DOT language.

#include <algorithm>
#include <cmath>

#include "report/figures/figures.hpp"
#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/phrases.hpp"
#include "text/truncation.hpp"

namespace melon::core::reporting {
namespace {

// Escapes `text` for a quoted label, in which Graphviz interprets both backslash escapes and HTML
// entities.
std::string escape_dot_label(std::string_view text, size_t max_display_width) {
  std::string escaped;
  for (const char c : elide_middle(text, max_display_width)) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? std::string("&amp;") : std::string(1, c);
  }
  return escaped;
}

std::string format_leaf_prediction(const ModelFigureContext& context, const TreeSummaryNode& node) {
  const TreeSummary& tree = context.details.summary.tree;
  if (!tree.predicts_classes) {
    double spread = 0;
    for (const TreeSummaryNode& other : tree.nodes)
      spread = std::max(spread, std::abs(other.value - node.value));
    return format_for_spread(node.value, spread);
  }
  if (!tree.member_class.empty()) return node.value > 0 ? tree.member_class : "the rest";
  return context.dataset.classes.at(static_cast<size_t>(node.value));
}

std::string format_dot_node(const ModelFigureContext& context, size_t index) {
  const TreeSummary& tree = context.details.summary.tree;
  const TreeSummaryNode& node = tree.nodes[index];
  const bool is_leaf = node.split_column_name.empty();
  std::string label = escape_dot_label(
      is_leaf ? format_leaf_prediction(context, node) : node.split_column_name, is_leaf ? 18 : 26);
  label += "\\nn = " + format_significant(node.weight);
  if (is_leaf && node.purity < 1)
    label += ", " + format_fixed_point(std::floor(100 * node.purity), 0) + "%";
  const Color color = tree.predicts_classes && tree.member_class.empty()
                          ? get_class_color(static_cast<size_t>(node.value))
                          : context.get_color();
  std::string text =
      format_text("  n{} [label=\"{}\" fillcolor=\"{}\" style=\"filled{}{}\"]\n", index, label,
                  format_hex_color(is_leaf ? tint_color(color, 0.28) : white),
                  is_leaf ? ",rounded" : "", node.is_truncated ? ",dashed" : "");
  if (index == 0) return text;
  return text + format_text("  n{} -> n{} [label=\" {} \"]\n", node.parent_index, index,
                            escape_dot_label(node.branch_label, 26));
}

std::string make_tree_caption(const ModelFigureContext& context) {
  const ModelSummary& summary = context.details.summary;
  const TreeSummary& tree = summary.tree;
  std::string caption = tree.member_count > 1
                            ? "The first of " + format_count(tree.member_count, "member")
                            : "The tree";
  caption += " of " + context.describe_fit() +
             describe_preprocessing(summary, tree.member_step_names) +
             ". A node's n is its training weight";
  caption += tree.predicts_classes
                 ? ", and a percentage is the fraction of a leaf's weight in its predicted class."
                 : ".";
  if (tree.nodes.size() < tree.total_node_count) {
    caption +=
        format_text(" It is truncated to the top {} of its {}; dashed boxes have omitted children.",
                    tree.nodes.size(), format_count(tree.total_node_count, "node"));
  }
  return caption;
}

}  // namespace

void add_tree_figure(Figures& figures, const ModelFigureContext& context) {
  const size_t node_count = context.details.summary.tree.nodes.size();
  if (node_count < 2) return;
  std::string source = format_text(R"(digraph tree {{
  graph [label="{0}" labelloc=t labeljust=l fontname="sans-serif" fontsize=10 fontcolor="{1}"
         nodesep=0.12 ranksep=0.16 ordering=out pad=0.08]
  node [shape=box fontname="sans-serif" fontsize=9 fontcolor="{1}" color="{2}" penwidth=0.7
        margin="0.07,0.04" width=0.4 height=0.3]
  edge [fontname="sans-serif" fontsize=8.5 fontcolor="{1}" color="{2}" penwidth=0.7 arrowsize=0.5]
)",
                                   escape_dot_label(context.model.name, 60),
                                   format_hex_color(text_color), format_hex_color(gray));
  for (size_t index = 0; index < node_count; ++index) source += format_dot_node(context, index);
  figures.push_back({.language = Figure::Language::dot,
                     .source = source + "}\n",
                     .name = context.make_file_name("tree"),
                     .caption = make_tree_caption(context)});
}

}  // namespace melon::core::reporting
