// k-nearest neighbors (section 10.1 of the book): predicts the majority class, or the mean target,
// of the k nearest training rows.

#include <cmath>
#include <melon/plugin.hpp>
#include <numeric>

#include "common/text/format.hpp"
#include "knn/search.hpp"

namespace melon::knn {
namespace {

enum class Weighting : uint8_t { uniform, distance };

// Returns the rows that can be a neighbor. Ties go to the lowest row index, so among identical rows
// only the first ones, up to a total weight of `k`, qualify.
std::vector<Index> find_candidate_rows(const Rows& training, double k) {
  const std::vector<Index> first_duplicates = common::find_first_duplicates(training);
  std::vector<double> cumulative_weights(training.size());
  std::vector<Index> rows;
  for (Index i = 0; i < training.size(); ++i) {
    if (training.weight(i) <= 0 || cumulative_weights[first_duplicates[i]] >= k) continue;
    cumulative_weights[first_duplicates[i]] += training.weight(i);
    rows.push_back(i);
  }
  return rows;
}

class Knn {
 public:
  static constexpr auto summary = "k-nearest neighbors: the majority class or mean target";

  void parameters(Parameters& declare) {
    declare(neighbor_count_, {.name = "n_neighbors",
                              .default_value = "5",
                              .help = "Number of neighbors; larger values give smoother "
                                      "predictions. A row with weight 2 counts as two neighbors",
                              .min = 1});
    declare(weighting_,
            {.name = "weights",
             .default_value = "uniform",
             .help = "uniform weights all neighbors equally; distance weights each by 1 / "
                     "distance, and uses only the neighbors at distance 0 if there are any",
             .choices = "uniform|distance"});
  }

  static melon_capabilities capabilities() {
    return MELON_CLASSIFICATION | MELON_REGRESSION | MELON_WEIGHTS | MELON_PROBABILITIES |
           MELON_SCALE_SENSITIVE;
  }

  void fit(Context context, const Training& training) {
    const Table table = training.table;
    class_count_ = training.problem.classes;
    index_.k = static_cast<double>(neighbor_count_);
    const std::vector<Index> rows = find_candidate_rows(training, index_.k);
    context.check_memory(
        12.0 * static_cast<double>(common::round_up_to_panels(rows.size()) * table.columns()),
        common::format_text("a knn index of {} rows and {} columns", rows.size(), table.columns()));
    index_.points = common::extract_points<double>(
        context, table, rows, common::CoordinateFrame::make_identity(table.columns()));
    for (const Index i : rows) index_.weights.push_back(std::min(training.weight(i), index_.k));
    index_.targets = common::select_elements(training.targets, rows);
    index_.frame = common::fit_coordinate_frame(table, rows);
    index_.build_tree(context);

    const double total_weight = std::accumulate(index_.weights.begin(), index_.weights.end(), 0.0);
    if (total_weight < index_.k * (1 - 1e-9)) {
      context.warn(common::format_text(
          "n_neighbors ({}) exceeds the number of training rows (their total weight, if weighted), "
          "so all rows are used as neighbors; decrease n_neighbors",
          neighbor_count_));
    }
  }

  void predict(Context context, Table table, Prediction prediction) const {
    find_neighbors(context, index_, table, [&](size_t row, std::span<const Neighbor> neighbors) {
      if (class_count_ > 0) {
        predict_class(neighbors, row, prediction);
      } else {
        prediction.values[row] = compute_weighted_mean(neighbors);
      }
    });
  }

  void describe(Context /*context*/, Description& description) const {
    description.fact("n_neighbors", index_.k);
    description.fact("rows_kept", static_cast<double>(index_.targets.size()));
  }

  // The tree is not saved, because rebuilding it is as fast as validating it.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(weighting_, class_count_, index_.targets, index_.points, index_.weights, index_.k,
            index_.frame);
    if constexpr (std::is_same_v<Archive, LoadArchive>) {
      validate_points();
      index_.build_tree(Context(*archive.context()));
    }
  }

  void check_loaded(const Problem& problem) const {
    const auto is_valid_class = [&](double k) {
      return k >= 0 && k < static_cast<double>(class_count_);
    };
    require_intact(class_count_ == problem.classes && index_.points.dimension == problem.columns &&
                   (class_count_ == 0 || std::ranges::all_of(index_.targets, is_valid_class)));
  }

 private:
  double compute_vote_weight(const Neighbor& neighbor, const Neighbor& nearest) const {
    if (weighting_ == Weighting::uniform || neighbor.squared_distance == nearest.squared_distance) {
      return neighbor.weight;
    }
    // Relative to the nearest neighbor, to avoid overflow.
    return neighbor.weight * std::sqrt(nearest.squared_distance / neighbor.squared_distance);
  }

  void predict_class(std::span<const Neighbor> neighbors, size_t row, Prediction prediction) const {
    std::vector<double> votes(class_count_);
    double total_weight = 0;
    for (const Neighbor& neighbor : neighbors) {
      const double vote_weight = compute_vote_weight(neighbor, neighbors.front());
      votes[static_cast<size_t>(neighbor.target)] += vote_weight;
      total_weight += vote_weight;
    }
    prediction.values[row] = static_cast<double>(std::ranges::max_element(votes) - votes.begin());
    if (prediction.scores.empty()) return;
    for (size_t k = 0; k < class_count_; ++k) prediction.score(row, k) = votes[k] / total_weight;
  }

  double compute_weighted_mean(std::span<const Neighbor> neighbors) const {
    double total_weight = 0;
    double sum = 0;
    for (const Neighbor& neighbor : neighbors) {
      const double vote_weight = compute_vote_weight(neighbor, neighbors.front());
      sum += vote_weight * neighbor.target;
      total_weight += vote_weight;
    }
    return sum / total_weight;
  }

  void validate_points() const {
    const auto is_finite = [](double value) { return std::isfinite(value); };
    const auto is_valid_weight = [&](double weight) { return weight > 0 && weight <= index_.k; };
    const size_t point_count = index_.points.size();
    require_intact(point_count > 0 && index_.targets.size() == point_count &&
                   index_.weights.size() == point_count &&
                   index_.frame.center.size() == index_.points.dimension);
    require_intact(is_finite(index_.k) && index_.k >= 1 &&
                   std::ranges::all_of(index_.weights, is_valid_weight) &&
                   is_finite(index_.frame.scale) && index_.frame.scale > 0 &&
                   std::ranges::all_of(index_.frame.center, is_finite) &&
                   std::ranges::all_of(index_.points.coordinates, is_finite));
  }

  uint32_t neighbor_count_ = 0;
  Weighting weighting_ = Weighting::uniform;
  size_t class_count_ = 0;  // 0 for regression
  SearchIndex index_;
};

}  // namespace
}  // namespace melon::knn

MELON_EXPORT(melon::knn::Knn)
