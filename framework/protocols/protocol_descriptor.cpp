#include "protocols/protocol_descriptor.hpp"

#include <stdexcept>

#include "protocols/split_methods.hpp"
#include "text/format.hpp"
#include "text/number_formatting.hpp"
#include "text/phrases.hpp"

namespace melon::core {
namespace {

const PairedTest* select_mcnemar_test(const ProtocolParameters&) { return &mcnemar_test; }

const PairedTest* select_corrected_t_test(const ProtocolParameters&) { return &corrected_t_test; }

const PairedTest* select_kfold_test(const ProtocolParameters& parameters) {
  const bool is_five_by_two = parameters.repeat_count == 5 && parameters.fold_count == 2;
  return is_five_by_two ? &five_by_two_cv_t_test : &corrected_t_test;
}

const PairedTest* select_holdout_test(const ProtocolParameters& parameters) {
  return parameters.repeat_count == 1 ? &mcnemar_test : &corrected_t_test;
}

std::string format_stratification_prefix(const Splitter& splitter) {
  const bool has_classes = !splitter.get_dataset().classes.empty();
  return splitter.get_protocol().stratify && has_classes ? "stratified " : "";
}

std::string format_test_fraction(const Splitter& splitter) {
  return reporting::format_significant(100 * splitter.get_protocol().test_fraction) +
         "% of the rows";
}

std::string describe_test_file(const Splitter&) { return "a separate test set"; }

std::string describe_kfold(const Splitter& splitter) {
  return format_text("{}{}-fold cross-validation", format_stratification_prefix(splitter),
                     splitter.get_fold_count());
}

std::string describe_holdout(const Splitter& splitter) {
  return format_text("a {}hold-out of {}", format_stratification_prefix(splitter),
                     format_test_fraction(splitter));
}

std::string describe_loo(const Splitter&) { return "leave-one-out cross-validation"; }

std::string describe_bootstrap(const Splitter&) {
  return "the rows that a bootstrap sample leaves out";
}

std::string describe_predefined(const Splitter& splitter) {
  return format_count(splitter.get_fold_count(), "predefined fold");
}

std::string describe_forward(const Splitter& splitter) {
  return format_count(splitter.get_fold_count(), "forward fold") +
         ", each trained on the rows before it";
}

std::string describe_training_rows(const Splitter&) { return "the training rows themselves"; }

std::string describe_validation_rows(const Splitter&) { return "the validation rows"; }

std::string describe_learning_curve(const Splitter& splitter) {
  return describe_kfold(splitter) + ", trained on growing fractions of each split";
}

std::string describe_bias_variance(const Splitter& splitter) {
  return format_text("a hold-out of {}, trained on a bootstrap sample of the rest",
                     format_test_fraction(splitter));
}

}  // namespace

// To add a protocol, add a row. The order of the rows affects only the order of the names in
// messages.
std::span<const ProtocolDescriptor> get_protocol_descriptors() {
  static const std::vector<ProtocolDescriptor> descriptors{
      {.name = "test",
       .split_method = &fixed_split_method,
       .scored_rows = ScoredRows::test_file,
       .select_paired_test = select_mcnemar_test,
       .describe_splits = describe_test_file},
      {.name = "kfold",
       .keys = {"folds", "repeats", "stratify", "group"},
       .split_method = &kfold_split_method,
       .select_paired_test = select_kfold_test,
       .describe_splits = describe_kfold},
      {.name = "holdout",
       .keys = {"test_fraction", "repeats", "stratify", "group"},
       .split_method = &holdout_split_method,
       .select_paired_test = select_holdout_test,
       .describe_splits = describe_holdout},
      {.name = "loo",
       .keys = {"group"},
       .split_method = &leave_one_out_split_method,
       .pools_predictions = true,
       .select_paired_test = select_mcnemar_test,
       .describe_splits = describe_loo},
      {.name = "bootstrap",
       .keys = {"repeats"},
       .defaults = {.repeat_count = 100},
       .split_method = &bootstrap_split_method,
       .describe_splits = describe_bootstrap},
      {.name = "predefined",
       .keys = {"column"},
       .required_key =
           RequiredKey{
               "column",
               "the column that contains each row's fold, as in {type: predefined, column: fold}"},
       .split_method = &leave_one_out_split_method,
       .inner_protocol_keeps_group = false,
       .select_paired_test = select_corrected_t_test,
       .describe_splits = describe_predefined},
      {.name = "forward",
       .keys = {"folds", "order"},
       .defaults = {.fold_count = 5},
       .min_fold_count = 1,
       .split_method = &forward_split_method,
       .is_time_ordered = true,
       .inner_protocol_name = "forward",
       .describe_splits = describe_forward},
      {.name = "train",
       .split_method = &fixed_split_method,
       .scored_rows = ScoredRows::training,
       .describe_splits = describe_training_rows},
      {.name = "validation",
       .split_method = &fixed_split_method,
       .scored_rows = ScoredRows::validation,
       .select_paired_test = select_mcnemar_test,
       .describe_splits = describe_validation_rows},
      {.name = "learning_curve",
       .keys = {"fractions", "folds", "repeats", "stratify", "group"},
       .defaults = {.fractions = {0.1, 0.2, 0.4, 0.6, 0.8, 1}},
       .split_method = &kfold_split_method,
       .compares_models = false,
       .describe_splits = describe_learning_curve},
      {.name = "bias_variance",
       .keys = {"repeats", "test_fraction"},
       .defaults = {.repeat_count = 100},
       .min_repeat_count = 2,
       .split_method = &bootstrap_holdout_split_method,
       .decomposes_loss = true,
       .default_metric_names = {"bias2", "variance", "loss"},
       .compares_models = false,
       .describe_splits = describe_bias_variance},
  };
  return descriptors;
}

const ProtocolDescriptor& get_protocol_descriptor(std::string_view name) {
  for (const ProtocolDescriptor& descriptor : get_protocol_descriptors()) {
    if (descriptor.name == name) return descriptor;
  }
  throw std::invalid_argument(format_text("unknown protocol '{}'", name));
}

}  // namespace melon::core
