// The averaged perceptron. melon provides multiclass support, categorical encoding, imputation,
// tuning, ensembles and model files. <melon/plugin.hpp> lists the members that this class may
// define.
#include <melon/melon.hpp>

class Perceptron {
 public:
  static constexpr auto summary = "A line that moves towards each row that it gets wrong";

  // Targets arrive as -1 and +1, and each row has a weight.
  static melon_capabilities capabilities() {
    return MELON_SIGNED_LABELS | MELON_WEIGHTS | MELON_SCALE_SENSITIVE;
  }

  void parameters(melon::Parameters& declare) {
    declare(epochs_, {.name = "epochs", .default_value = "20", .help = "Passes", .min = 1});
  }

  void fit(melon::Context context, const melon::Training& training) {
    // One example a column, with a 1 at its end for the bias.
    const arma::mat x =
        arma::join_rows(melon::view(training.table), arma::ones(training.size())).t();
    arma::vec w(x.n_rows, arma::fill::zeros);
    arma::uvec order = arma::regspace<arma::uvec>(0, x.n_cols - 1);
    melon::Random random = context.random();
    average_.zeros(x.n_rows);
    for (int epoch = 0; epoch < epochs_; ++epoch) {
      context.stop_if_cancelled();
      random.shuffle(order);
      for (const size_t i : order) {
        const double y = training.targets[i];
        if (y * arma::dot(w, x.col(i)) <= 0) w += training.weight(i) * y * x.col(i);
        average_ += training.weight(i) * w / epochs_ / training.size();
      }
    }
  }

  // A decision value of 0 or more predicts +1.
  void predict(melon::Context /*context*/, melon::Table table, melon::Prediction prediction) const {
    const size_t bias = table.columns();
    melon::view(prediction.values) = melon::view(table) * average_.head(bias) + average_(bias);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(average_);
  }

 private:
  int epochs_ = 0;
  arma::vec average_;
};

MELON_EXPORT(Perceptron)
