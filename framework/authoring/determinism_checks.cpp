#include "authoring/determinism_checks.hpp"

#include <algorithm>

#include "system/parallel.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

constexpr size_t parallel_thread_count = 8;

// Returns the serialized model followed by its output, which together cover every result of a fit.
std::string fit_and_serialize(const CheckConfiguration& configuration, const CheckDataset& dataset,
                              const CallContext& call) {
  const Model model = fit_on_dataset(configuration, dataset, call);
  const ModelOutput output = compute_model_output(model, dataset.table, call);
  return model.save(call).append(reinterpret_cast<const char*>(output.cells.data()),
                                 output.cells.size() * sizeof(double));
}

void check_repeatability(const CheckConfiguration& configuration) {
  const std::string first_bytes = fit_and_serialize(
      configuration, make_training_dataset(configuration), configuration.make_call_context());
  check_requirement(
      fit_and_serialize(configuration, make_training_dataset(configuration),
                        configuration.make_call_context()) == first_bytes,
      "two identical fits gave different results; draw random numbers only from context.random(), "
      "keep no static or global state, and initialize everything that is saved");

  CheckDataset reused_dataset = make_training_dataset(configuration);
  reused_dataset.table.mark_reused();
  std::ranges::reverse(reused_dataset.targets);
  reused_dataset.weights.assign(default_row_count, 2);
  fit_on_dataset(configuration, reused_dataset, configuration.make_call_context());
  std::ranges::reverse(reused_dataset.targets);
  reused_dataset.weights.clear();
  check_requirement(fit_and_serialize(configuration, reused_dataset,
                                      configuration.make_call_context()) == first_bytes,
                    "an earlier fit on the same table changed the result; a cache entry may depend "
                    "only on the cells and its key, and results must not depend on table.reused()");
}

void check_thread_independence(const CheckConfiguration& configuration) {
  constexpr size_t row_count = 600;  // enough rows for several parallel blocks
  const auto fit_with_threads = [&](size_t thread_count, bool reverse_loop_order) {
    CallContext call = configuration.make_call_context();
    call.reverse_loop_order = reverse_loop_order;
    std::string bytes;
    run_with_threads(thread_count, [&] {
      bytes = fit_and_serialize(configuration, make_synthetic_dataset(configuration, row_count, 1),
                                call);
    });
    return bytes;
  };
  const std::string serial_bytes = fit_with_threads(1, false);
  check_requirement(
      fit_with_threads(1, true) == serial_bytes &&
          fit_with_threads(parallel_thread_count, false) == serial_bytes,
      "the result depends on the order in which parallel_for runs; give each index its own output "
      "slot and random stream, and combine the slots in index order after the loop");
}

void check_input_unmodified(const CheckConfiguration& configuration) {
  CheckDataset input = make_training_dataset(configuration);
  input.weights.assign(default_row_count, 2);
  const CheckDataset original = make_training_dataset(configuration);
  const size_t cell_count = default_row_count * input.table.get_column_count();
  const auto check_unmodified = [&](const char* function) {
    check_requirement(are_bitwise_equal({input.table.get_cells(), cell_count},
                                        {original.table.get_view().cells(), cell_count}) &&
                          input.targets == original.targets &&
                          input.weights == std::vector<double>(default_row_count, 2),
                      format_text("{} modified its input, which is shared with other fits; keep "
                                  "views const, and modify a copy",
                                  function));
  };
  const Model model = fit_on_dataset(configuration, input, configuration.make_call_context());
  check_unmodified("fit");
  compute_model_output(model, input.table, configuration.make_call_context());
  check_unmodified(configuration.task_type == MELON_TRANSFORM ? "transform" : "predict");

  const ModelOutput expected = compute_test_output(configuration, model);
  std::fill_n(input.table.get_cells(), cell_count, 0);
  std::ranges::fill(input.targets, 0);
  check_requirement(
      are_bitwise_equal(compute_test_output(configuration, model).cells, expected.cells),
      "the model still reads its training rows after fit; copy the data that it needs, because a "
      "view or a pointer is valid only during the call");
}

void check_batch_independence(const CheckConfiguration& configuration) {
  const Model model = fit_default_model(configuration);
  const CheckDataset test = make_test_dataset(configuration);
  const ModelOutput batch_output =
      compute_model_output(model, test.table, configuration.make_call_context());
  for (RowIndex i = 0; i < batch_output.row_count; ++i) {
    const ModelOutput single_row_output = compute_model_output(
        model, test.select_subset({&i, 1}).table, configuration.make_call_context());
    for (size_t j = 0; j < batch_output.get_column_count(); ++j) {
      check_requirement(
          are_nearly_equal(single_row_output(0, j), batch_output(i, j)),
          format_text(
              "the output for a row is {} alone and {} in a batch; use only the fitted state, not "
              "statistics of the input table, and index the table in column-major order",
              format_number(single_row_output(0, j)), format_number(batch_output(i, j))));
    }
  }
  if (configuration.task_type == MELON_CLASSIFICATION) {
    std::vector<double> values(batch_output.row_count);
    model.predict(test.table.get_view(), {values}, configuration.make_call_context());
    check_requirement(std::equal(values.begin(), values.end(), batch_output.cells.begin()),
                      "the predicted classes change when prediction.scores is empty; compute them "
                      "in the same way with and without scores");
  }
}

void check_concurrent_prediction(const CheckConfiguration& configuration) {
  constexpr size_t round_count = 8;
  const Model model = fit_default_model(configuration);
  std::vector<CheckDataset> tests;
  std::vector<ModelOutput> expected;
  for (size_t t = 0; t < parallel_thread_count; ++t) {
    tests.push_back(make_synthetic_dataset(configuration, default_row_count, 10 + t));
    expected.push_back(
        compute_model_output(model, tests.back().table, configuration.make_call_context()));
  }
  run_with_threads(parallel_thread_count, [&] {
    parallel_for(round_count * parallel_thread_count, [&](size_t index) {
      const size_t t = index % parallel_thread_count;
      check_requirement(
          are_bitwise_equal(
              compute_model_output(model, tests[t].table, configuration.make_call_context()).cells,
              expected[t].cells),
          "concurrent calls changed the output; a fitted model is shared between threads, so keep "
          "scratch buffers in local variables, not in mutable members or static variables");
    });
  });
}

void check_save_and_load(const CheckConfiguration& configuration) {
  check_round_trip(configuration, fit_default_model(configuration));
}

void check_truncated_state_rejected(const CheckConfiguration& configuration) {
  const std::string saved =
      fit_default_model(configuration).save(configuration.make_call_context());
  // Remove 1, 2, 3, ... trailing bytes, with the step growing geometrically.
  for (size_t removed_bytes = 1; removed_bytes <= saved.size();
       removed_bytes += 1 + removed_bytes / 8) {
    const std::vector<char> truncated(saved.begin(),
                                      saved.end() - static_cast<ptrdiff_t>(removed_bytes));
    try {
      Model::load({truncated.data(), truncated.size()}, configuration.make_call_context());
    } catch (const Error&) {
      continue;
    }
    throw ConformanceError(
        format_text("load accepted a state that lacks its last {} byte(s); check every size "
                    "against the remaining byte count, and fail if it is larger",
                    removed_bytes));
  }
}

}  // namespace

void check_round_trip(const CheckConfiguration& configuration, const Model& model) {
  const CallContext call = configuration.make_call_context();
  const std::string saved = model.save(call);
  const Model loaded = Model::load(saved, call);
  check_requirement(are_bitwise_equal(compute_test_output(configuration, loaded).cells,
                                      compute_test_output(configuration, model).cells) &&
                        loaded.describe(call) == model.describe(call) && loaded.save(call) == saved,
                    "the loaded model differs; serialize every member that is used after fit, "
                    "including parameters, because only load initializes a loaded object");
}

std::vector<ConformanceCheck> list_determinism_checks() {
  return {{"gives identical bytes when fitted twice", check_repeatability},
          {"gives identical bytes on 1 and 8 threads", check_thread_independence},
          {"does not modify or retain its input", check_input_unmodified},
          {"gives the same output for a row alone and in a batch", check_batch_independence},
          {"supports concurrent calls", check_concurrent_prediction},
          {"is unchanged after save and load", check_save_and_load,
           "load must read exactly what save wrote"},
          {"rejects truncated state", check_truncated_state_rejected}};
}

}  // namespace melon::core
