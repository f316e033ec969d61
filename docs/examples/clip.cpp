// A preprocessing step: clips each numeric column to a range of quantiles of the training data.
#include <algorithm>
#include <melon/plugin.hpp>

class Clip {
 public:
  static constexpr auto summary = "Clips each column to its training range";

  void parameters(melon::Parameters& declare) {
    declare(lower_,
            {.name = "lower", .default_value = "0", .help = "Quantile", .min = 0, .max = 1});
    declare(upper_,
            {.name = "upper", .default_value = "1", .help = "Quantile", .min = 0, .max = 1});
  }

  void validate_parameters(melon::ParameterErrors errors) const {
    if (lower_ >= upper_) errors.add("lower", "lower must be less than upper; decrease it");
  }

  static melon_capabilities capabilities() { return MELON_TRANSFORM | MELON_IN_PLACE; }

  void fit(melon::Context /*context*/, const melon::Training& training) {
    for (size_t j = 0; j < training.table.columns(); ++j) {
      std::vector<double> cells(training.table.column(j).begin(), training.table.column(j).end());
      std::ranges::sort(cells);
      const auto last_index = static_cast<double>(cells.size() - 1);
      lows_.push_back(cells[static_cast<size_t>(lower_ * last_index)]);
      highs_.push_back(cells[static_cast<size_t>(upper_ * last_index)]);
    }
  }

  void transform(melon::Context /*context*/, melon::Table table, double* output) const {
    for (size_t j = 0; j < table.columns(); ++j) {
      for (const double cell : table.column(j)) *output++ = std::clamp(cell, lows_[j], highs_[j]);
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(lows_, highs_);
  }

  // A corrupt model file must not make transform read past the end.
  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(lows_.size() == problem.columns && highs_.size() == problem.columns);
  }

 private:
  double lower_ = 0;
  double upper_ = 1;
  std::vector<double> lows_;
  std::vector<double> highs_;
};

MELON_EXPORT(Clip)
