// Generates all products of the columns up to `degree`. For columns a and b, degree 2 gives a, b,
// a^2, a*b and b^2. There is no constant column, because the models have an intercept.

#include <melon/plugin.hpp>

#include "common/text/format.hpp"

namespace {

// An output column that is an earlier output column times an input column. The first input_count_
// outputs are copies of the inputs and have no Product.
struct Product {
  size_t parent_output = 0;
  size_t input_column = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(parent_output, input_column);
  }
};

class Polynomial {
 public:
  static constexpr auto summary =
      "Generates the powers and products of the columns up to a given degree";

  void parameters(melon::Parameters& declare) {
    declare(degree_, {.name = "degree",
                      .default_value = "2",
                      .help = "Maximum degree of the generated products",
                      .min = 1,
                      .max = 100});
    declare(interaction_only_,
            {.name = "interaction_only",
             .default_value = "false",
             .help = "Use each column at most once in a product: a*b but not a^2"});
  }

  static melon_capabilities capabilities() { return MELON_TRANSFORM | MELON_WEIGHTS; }

  void fit(melon::Context context, const melon::Training& training) {
    input_count_ = training.table.columns();
    constexpr double bytes_per_header = 400;
    const double count = compute_expected_output_count();
    context.check_memory(
        count * (static_cast<double>(training.size()) * sizeof(double) + bytes_per_header),
        melon::common::format_text(
            "an output table of {} rows and {:.12g} columns (decrease degree for fewer columns)",
            training.size(), count));
    // Each degree multiplies the products of the previous degree by input columns in ascending
    // order.
    size_t first = 0;
    for (size_t degree = 2; degree <= degree_; ++degree) {
      const size_t last = get_output_count();
      for (size_t parent_output = first; parent_output < last; ++parent_output) {
        const size_t first_input = get_last_factor(parent_output) + (interaction_only_ ? 1 : 0);
        for (size_t j = first_input; j < input_count_; ++j) products_.push_back({parent_output, j});
      }
      first = last;
    }
  }

  std::vector<melon::Column> output_columns(melon::Table table) const {
    std::vector<melon::Column> columns(get_output_count());
    for (size_t t = 0; t < get_output_count(); ++t) columns[t].name = format_column_name(table, t);
    return columns;
  }

  void transform(melon::Context context, melon::Table table, double* output) const {
    const size_t row_count = table.rows();
    context.parallel_blocks(row_count, 2048, [&](size_t first, size_t last) {
      for (size_t j = 0; j < input_count_; ++j) {
        std::copy_n(&table.column(j)[first], last - first, output + j * row_count + first);
      }
      for (size_t t = input_count_; t < get_output_count(); ++t) {
        const double* a = output + get_product(t).parent_output * row_count;
        const double* b = output + get_product(t).input_column * row_count;
        double* destination = output + t * row_count;
        for (size_t i = first; i < last; ++i) destination[i] = a[i] * b[i];
        if (std::any_of(destination + first, destination + last,
                        [](double x) { return std::isinf(x); })) {
          throw melon::Error(
              melon::common::format_text("output column '{}' overflows double precision; decrease "
                                         "degree, or add zscore before polynomial in preprocess",
                                         format_column_name(table, t)));
        }
      }
    });
  }

  void describe(melon::Context /*context*/, melon::Description& description) const {
    description.fact("columns", static_cast<double>(get_output_count()));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(input_count_, products_);
  }

  void check_loaded(const melon::Problem& problem) const {
    melon::require_intact(input_count_ == problem.columns && get_output_count() >= input_count_);
    for (size_t t = input_count_; t < get_output_count(); ++t) {
      melon::require_intact(get_product(t).parent_output < t &&
                            get_product(t).input_column < input_count_);
    }
  }

 private:
  size_t get_output_count() const { return input_count_ + products_.size(); }
  const Product& get_product(size_t t) const { return products_[t - input_count_]; }
  size_t get_last_factor(size_t t) const {
    return t < input_count_ ? t : get_product(t).input_column;
  }

  // For d inputs there are C(d + k - 1, k) products of degree k, or C(d, k) with interaction_only.
  double compute_expected_output_count() const {
    const auto d = static_cast<double>(input_count_);
    double degree_term_count = 1;
    double count = 0;
    for (size_t degree = 1; degree <= degree_; ++degree) {
      const auto k = static_cast<double>(degree);
      degree_term_count = degree_term_count * (interaction_only_ ? d - k + 1 : d + k - 1) / k;
      count += degree_term_count;
    }
    return count;
  }

  std::string format_column_name(melon::Table table, size_t t) const {
    std::vector<size_t> factors{get_last_factor(t)};
    while (t >= input_count_) {
      t = get_product(t).parent_output;
      factors.push_back(get_last_factor(t));
    }
    std::string text;
    while (!factors.empty()) {
      const size_t j = factors.back();
      const size_t power = std::erase(factors, j);
      if (!text.empty()) text += '*';
      text += table.name(j);
      if (power > 1) text += melon::common::format_text("^{}", power);
    }
    return text;
  }

  size_t degree_ = 0;
  bool interaction_only_ = false;
  size_t input_count_ = 0;
  std::vector<Product> products_;
};

}  // namespace

MELON_EXPORT(Polynomial)
