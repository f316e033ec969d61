// Compares the kernels of plugins/common/linalg with Armadillo, on one thread, at the sizes that
// the plugins use. A ratio above 1 means that the kernel is faster. Run it in a Release build:
//
//   cmake --build build --target kernel_benchmark
//   OPENBLAS_NUM_THREADS=1 build/bin/kernel_benchmark

#include <ctime>
#include <functional>
#include <melon/matrix.hpp>
#include <print>

#include "common/linalg/blocks.hpp"
#include "common/linalg/cholesky.hpp"
#include "common/linalg/matrix_products.hpp"
#include "common/linalg/vector_operations.hpp"

namespace melon::common {
namespace {

using Operation = std::function<void()>;

double get_thread_cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// The mean duration of one call, over batches of doubling size until 10 ms have elapsed.
double measure_seconds(const Operation& operation) {
  const double start = get_thread_cpu_seconds();
  for (size_t batch_size = 1;; batch_size *= 2) {
    for (size_t i = 0; i < batch_size; ++i) operation();
    const double elapsed = get_thread_cpu_seconds() - start;
    if (elapsed >= 0.01) return elapsed / static_cast<double>(2 * batch_size - 1);
  }
}

// Prints the minimum of several alternating measurements of each operation.
void print_comparison(const std::string& name, const Operation& kernel,
                      const Operation& armadillo) {
  double kernel_seconds = HUGE_VAL;
  double armadillo_seconds = HUGE_VAL;
  for (int repetition = 0; repetition < 5; ++repetition) {
    kernel_seconds = std::min(kernel_seconds, measure_seconds(kernel));
    armadillo_seconds = std::min(armadillo_seconds, measure_seconds(armadillo));
  }
  std::println("{:<44}{:>12.2f}{:>16.2f}{:>8.2f}", name, 1e6 * kernel_seconds,
               1e6 * armadillo_seconds, armadillo_seconds / kernel_seconds);
}

template <class T = double>
arma::Mat<T> make_random_matrix(size_t row_count, size_t column_count) {
  static Random random(0);
  arma::Mat<T> matrix(row_count, column_count);
  for (T& element : matrix) element = static_cast<T>(random.uniform() - 0.5);
  return matrix;
}

template <class T>
BasicMatrixView<T> get_view(arma::Mat<T>& matrix) {
  return {matrix.memptr(), matrix.n_rows, matrix.n_cols};
}

// C += A B, where A is m × k and B is k × n.
template <class T>
void compare_product(Context context, size_t m, size_t k, size_t n) {
  arma::Mat<T> a = make_random_matrix<T>(m, k);
  arma::Mat<T> b = make_random_matrix<T>(k, n);
  arma::Mat<T> c(m, n);
  print_comparison(
      std::format("add_product float{} {}x{}x{}", 8 * sizeof(T), m, k, n),
      [&] { add_product(context, get_view(a), get_view(b), get_view(c)); }, [&] { c += a * b; });
}

// The two weighted sums that the linear models compute for each block of rows.
void compare_weighted_products(Context context, size_t column_count, size_t output_count) {
  arma::mat z = make_random_matrix(block_size, column_count);
  arma::mat gradients = make_random_matrix(block_size, output_count);
  const arma::vec weights = arma::abs(make_random_matrix(block_size, 1));
  const std::span weight_span(weights.memptr(), weights.n_elem);
  arma::mat sums(column_count, output_count);
  arma::mat gram(column_count, column_count);
  arma::mat weighted;
  print_comparison(
      std::format("add_inner_product {}x{}x{}", column_count, block_size, output_count),
      [&] {
        add_inner_product(context, get_view(z), weight_span, get_view(gradients), get_view(sums));
      },
      [&] {
        weighted = gradients.each_col() % weights;
        sums += z.t() * weighted;
      });
  print_comparison(
      std::format("add_gram_matrix {}x{}", block_size, column_count),
      [&] { add_gram_matrix(context, get_view(z), weight_span, get_view(gram)); },
      [&] {
        weighted = z.each_col() % arma::sqrt(weights);
        gram += weighted.t() * weighted;
      });
}

// arma::chol does not pivot, so unlike Cholesky it fails on a singular matrix.
void compare_cholesky(Context context, size_t dimension) {
  const arma::mat rows = make_random_matrix(2 * dimension, dimension);
  arma::mat a = rows.t() * rows;
  Cholesky factor;
  arma::mat upper;
  print_comparison(
      std::format("Cholesky {}", dimension),
      [&] { factor = Cholesky(context, Matrix::make_copy(get_view(a)), 0.0); },
      [&] { upper = arma::chol(a); });

  const arma::mat lower = upper.t();
  const arma::vec b = make_random_matrix(dimension, 1);
  arma::vec x;
  const auto solve_with = [&](const auto& solver) {
    x = b;
    solver.solve({x.memptr(), x.n_elem});
  };
  const auto solve_with_armadillo = [&] {
    x = arma::solve(arma::trimatl(lower), b, arma::solve_opts::fast);
    x = arma::solve(arma::trimatu(upper), x, arma::solve_opts::fast);
  };
  print_comparison(
      std::format("Cholesky::solve {}", dimension), [&] { solve_with(factor); },
      solve_with_armadillo);
  const FloatCholesky float_factor(factor);
  print_comparison(
      std::format("FloatCholesky::solve {}", dimension), [&] { solve_with(float_factor); },
      solve_with_armadillo);
}

void compare_vector_operations(size_t size) {
  const arma::vec a = make_random_matrix(size, 1);
  arma::vec b = make_random_matrix(size, 1);
  const std::span a_span(a.memptr(), size);
  const std::span b_span(b.memptr(), size);
  volatile double result = 0;
  print_comparison(
      std::format("dot {}", size), [&] { result = dot(a_span, b_span); },
      [&] { result = arma::dot(a, b); });
  print_comparison(
      std::format("add_scaled {}", size), [&] { add_scaled(0.5, a_span, b_span); },
      [&] { b += 0.5 * a; });
  print_comparison(
      std::format("center_and_scale {}", size), [&] { center_and_scale(a_span, 1, 0.5, b_span); },
      [&] { b = (a - 1) * 0.5; });
}

void compare_transposition(size_t column_count) {
  arma::mat source = make_random_matrix(block_size, column_count);
  arma::fmat destination(column_count, block_size);
  print_comparison(
      std::format("copy_transposed to float32 {}x{}", block_size, column_count),
      [&] { copy_transposed(get_view(source), get_view(destination)); },
      [&] { destination = arma::conv_to<arma::fmat>::from(source.t()); });
}

// The host services that the kernels call, with a serial parallel_for.
melon_host make_serial_host() {
  melon_host host{};
  host.size = sizeof host;
  host.parallel_for = [](const melon_context*, uint64_t count, melon_loop_body body, void* user,
                         melon_error* error) {
    melon_status status = MELON_OK;
    for (uint64_t i = 0; i < count && status == MELON_OK; ++i) status = body(user, i, error);
    return status;
  };
  host.cancelled = [](const melon_context*) { return 0U; };
  return host;
}

void run_comparisons() {
  const melon_host host = make_serial_host();
  const melon_context abi_context{sizeof abi_context, &host};
  const Context context(abi_context);
  std::println("{:<44}{:>12}{:>16}{:>8}", "operation", "kernel (us)", "Armadillo (us)", "ratio");
  compare_product<double>(context, block_size, 31, 1);   // binary scores
  compare_product<double>(context, block_size, 17, 26);  // multiclass scores
  compare_product<double>(context, 784, 784, 24);        // a Lanczos step
  compare_product<float>(context, 112, 17, 200);         // an mlp layer with few inputs
  compare_product<float>(context, 112, 785, 200);        // an mlp layer with many inputs
  compare_weighted_products(context, 17, 26);
  compare_weighted_products(context, 31, 1);
  compare_weighted_products(context, 101, 1);
  compare_weighted_products(context, 785, 10);
  for (const size_t dimension : {17, 31, 101, 442, 784}) compare_cholesky(context, dimension);
  for (const size_t size : {31, 256, 7850}) compare_vector_operations(size);
  for (const size_t column_count : {16, 128}) compare_transposition(column_count);
}

}  // namespace
}  // namespace melon::common

int main() { melon::common::run_comparisons(); }
