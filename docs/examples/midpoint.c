/* A plugin in plain C, using only abi.h: the hyperplane midway between two class means.
 *
 *   cc -shared -fPIC -I PREFIX/include midpoint.c -o midpoint.so
 */
#include <math.h>
#include <melon/abi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct melon_model {
  uint64_t column_count;
  double weights[]; /* one per column, then the intercept */
};

static uint64_t get_state_size(uint64_t column_count) {
  return (column_count + 1) * sizeof(double);
}

static melon_status set_error(melon_error* error, const char* message) {
  snprintf(error->message, sizeof error->message, "%s", message);
  return MELON_FAILED;
}

static melon_status allocate_model(uint64_t column_count, melon_model** model, melon_error* error) {
  *model = calloc(1, sizeof(melon_model) + get_state_size(column_count));
  if (*model == NULL) return set_error(error, "out of memory");
  (*model)->column_count = column_count;
  return MELON_OK;
}

static melon_capabilities get_capabilities(const melon_value* const* values) {
  (void)values;
  return MELON_SIGNED_LABELS | MELON_SCALE_SENSITIVE;
}

/* Returns the mean of `column` over the rows with `label`, or 0 if there are none. */
static double compute_mean(const melon_rows* rows, uint64_t column, double label) {
  const uint64_t row_count = rows->table->row_count;
  double sum = 0;
  double count = 0;
  for (uint64_t i = 0; i < row_count; ++i) {
    if (rows->targets[i] != label) continue;
    sum += rows->table->cells[column * row_count + i];
    count += 1;
  }
  return count > 0 ? sum / count : 0;
}

static melon_status fit(const melon_context* context, const melon_value* const* values,
                        const melon_training* training, melon_model** model, melon_error* error) {
  const uint64_t column_count = training->problem->column_count;
  (void)context;
  if (allocate_model(column_count, model, error) != MELON_OK) return MELON_FAILED;
  double* weights = (*model)->weights;
  weights[column_count] = values[0]->number;
  for (uint64_t j = 0; j < column_count; ++j) {
    const double positive = compute_mean(training->rows, j, 1);
    const double negative = compute_mean(training->rows, j, -1);
    weights[j] = positive - negative;
    weights[column_count] -= weights[j] * (positive + negative) / 2;
  }
  return MELON_OK;
}

static melon_status predict(const melon_context* context, const melon_model* model,
                            const melon_table* table, const melon_prediction* prediction,
                            melon_error* error) {
  (void)context;
  (void)error;
  for (uint64_t i = 0; i < table->row_count; ++i) {
    prediction->values[i] = model->weights[model->column_count];
    for (uint64_t j = 0; j < model->column_count; ++j) {
      prediction->values[i] += model->weights[j] * table->cells[j * table->row_count + i];
    }
  }
  return MELON_OK;
}

static melon_status save(const melon_context* context, const melon_model* model, melon_sink* sink,
                         melon_error* error) {
  (void)context;
  return sink->write(sink, model->weights, get_state_size(model->column_count), error);
}

static melon_status load(const melon_context* context, const melon_problem* problem,
                         uint32_t state_version, const void* bytes, uint64_t count,
                         melon_model** model, melon_error* error) {
  const uint64_t column_count = problem->column_count;
  (void)context;
  (void)state_version;
  if (column_count >= count || count != get_state_size(column_count))
    return set_error(error, "damaged state");
  if (allocate_model(column_count, model, error) != MELON_OK) return MELON_FAILED;
  memcpy((*model)->weights, bytes, count);
  return MELON_OK;
}

static void destroy(melon_model* model) { free(model); }

static const melon_parameter shift = {.size = sizeof shift,
                                      .types = MELON_REAL,
                                      .name = "shift",
                                      .default_value = "0",
                                      .help = "Added to each decision value",
                                      .min = -INFINITY,
                                      .max = INFINITY,
                                      .open_ends = MELON_ABOVE_MIN | MELON_BELOW_MAX};
static const melon_parameter* const parameters[] = {&shift};

static const melon_estimator estimator = {.size = sizeof estimator,
                                          .abi_major = MELON_ABI_MAJOR,
                                          .abi_minor = MELON_ABI_MINOR,
                                          .summary = "The plane halfway between the classes' means",
                                          .state_version = 1,
                                          .parameter_count = 1,
                                          .parameters = parameters,
                                          .capabilities = get_capabilities,
                                          .fit = fit,
                                          .predict = predict,
                                          .save = save,
                                          .load = load,
                                          .destroy = destroy};

const melon_estimator* melon_entry(void) { return &estimator; }
