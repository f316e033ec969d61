#include "protocols/splits.hpp"

#include <boost/test/unit_test.hpp>
#include <melon/random.hpp>
#include <numeric>
#include <set>

#include "support/fitting.hpp"

using namespace melon::core;
using boost::test_tools::per_element;
using RowList = std::vector<RowIndex>;

namespace {

// Class k has class_sizes[k] consecutive rows.
Dataset make_labeled_dataset(const std::vector<size_t>& class_sizes) {
  Dataset dataset;
  for (size_t k = 0; k < class_sizes.size(); ++k) {
    dataset.classes.push_back(std::to_string(k));
    dataset.targets.insert(dataset.targets.end(), class_sizes[k], static_cast<double>(k));
  }
  dataset.training_rows.resize(dataset.targets.size());
  std::ranges::iota(dataset.training_rows, 0);
  return dataset;
}

std::vector<Split> make_all_splits(const Dataset& dataset, const char* protocol_name,
                                   const ProtocolParameters& parameters, uint64_t seed = 0) {
  const Splitter splitter(dataset, dataset.training_rows,
                          {parameters, &get_protocol_descriptor(protocol_name)}, seed);
  std::vector<Split> splits(splitter.get_split_count());
  for (size_t i = 0; i < splits.size(); ++i) splits[i] = splitter.make_split(i);
  return splits;
}

double count_class_rows(const Dataset& dataset, const RowList& rows, size_t k) {
  const std::vector<double> targets = gather_rows(dataset.targets, rows);
  return static_cast<double>(std::ranges::count(targets, k));
}

void check_partition(const Dataset& dataset, const Split& split) {
  RowList merged_rows;
  std::ranges::merge(split.training, split.test, std::back_inserter(merged_rows));
  BOOST_TEST((merged_rows == dataset.training_rows));
  BOOST_TEST((!split.training.empty() && !split.test.empty()));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(splits)

BOOST_AUTO_TEST_CASE(ten_folds_of_17_rows_have_sizes_one_and_two) {
  std::multiset<size_t> fold_sizes;
  for (const Split& split : make_all_splits(make_labeled_dataset({8, 9}), "kfold", {}))
    fold_sizes.insert(split.test.size());
  BOOST_TEST(fold_sizes.count(2) == 7);
  BOOST_TEST(fold_sizes.count(1) == 3);
}

// Users' results must not change between releases or machines.
BOOST_AUTO_TEST_CASE(random_sequence_and_splits_match_recorded_values) {
  melon::Random generator(1234567);  // SplitMix64's reference sequence
  BOOST_TEST(generator.bits() == 6457827717110365317U);
  BOOST_TEST(generator.bits() == 3203168211198807973U);
  const Dataset dataset = make_labeled_dataset({8, 9});
  BOOST_TEST(make_all_splits(dataset, "kfold", {.fold_count = 3}, 7)[0].test ==
                 RowList({2, 5, 6, 8, 11, 12}),
             per_element());
  BOOST_TEST(make_all_splits(dataset, "holdout", {}, 7)[0].test == RowList({1, 7, 9, 11, 16}),
             per_element());
  BOOST_TEST(
      make_all_splits(dataset, "bootstrap", {}, 7)[0].test == RowList({0, 5, 8, 9, 10, 12, 16}),
      per_element());
}

BOOST_AUTO_TEST_CASE(folds_are_balanced_in_size_and_per_class) {
  melon::Random random(1);
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const std::vector<size_t> class_sizes{1 + random.below(3), 5 + random.below(40),
                                          5 + random.below(10)};
    const Dataset dataset = make_labeled_dataset(class_sizes);
    const auto fold_count = 2 + random.below(9);
    std::multiset<RowIndex> test_rows;
    for (const Split& split : make_all_splits(dataset, "kfold", {.fold_count = fold_count}, seed)) {
      check_partition(dataset, split);
      test_rows.insert(split.test.begin(), split.test.end());
      BOOST_TEST(split.test.size() - dataset.training_rows.size() / fold_count <= 1);
      for (size_t k = 0; k < class_sizes.size(); ++k) {
        BOOST_TEST(std::abs(count_class_rows(dataset, split.test, k) -
                            static_cast<double>(class_sizes[k]) / static_cast<double>(fold_count)) <
                   1);
      }
    }
    BOOST_TEST((RowList(test_rows.begin(), test_rows.end()) == dataset.training_rows));
  }
}

BOOST_AUTO_TEST_CASE(holdout_keeps_the_classes_in_proportion_and_repeats_differ) {
  const Dataset dataset = make_labeled_dataset({50, 30, 20});
  const std::vector<Split> splits = make_all_splits(dataset, "holdout", {.repeat_count = 2});
  check_partition(dataset, splits[0]);
  BOOST_TEST(splits[0].test.size() == 30);
  BOOST_TEST(count_class_rows(dataset, splits[0].test, 2) == 6);
  BOOST_TEST((splits[0].test != splits[1].test));
}

BOOST_AUTO_TEST_CASE(no_group_is_in_both_training_and_test_rows) {
  Dataset dataset = make_labeled_dataset({40, 25});
  melon::Random random(2);
  for (size_t i = 0; i < dataset.training_rows.size(); ++i)
    dataset.groups.push_back(3 * random.below(12));
  for (const char* name : {"kfold", "holdout", "loo", "predefined"}) {
    for (const Split& split :
         make_all_splits(dataset, name, {.repeat_count = 3, .group = LocatedString{"g"}})) {
      check_partition(dataset, split);
      const std::vector<uint32_t> training_groups = gather_rows(dataset.groups, split.training);
      for (const RowIndex row : split.test)
        BOOST_TEST(std::ranges::count(training_groups, dataset.groups[row]) == 0);
    }
  }
}

BOOST_AUTO_TEST_CASE(bootstrap_draws_n_rows_with_an_out_of_bag_fraction_near_1_over_e) {
  const Dataset dataset = make_labeled_dataset({1000, 1000});
  for (const Split& split : make_all_splits(dataset, "bootstrap", {.repeat_count = 3})) {
    check_partition(dataset, split);
    BOOST_TEST(std::ranges::fold_left(split.draw_counts, 0.0, std::plus()) == 2000);
    BOOST_CHECK_SMALL(static_cast<double>(split.test.size()) / 2000 - 0.368, 0.03);
  }
}

BOOST_AUTO_TEST_CASE(forward_splits_equal_scikit_learns_time_series_split) {
  const std::vector<Split> splits =
      make_all_splits(make_labeled_dataset({4, 3}), "forward", {.fold_count = 2});
  BOOST_TEST(splits[0].training == RowList({0, 1, 2}), per_element());
  BOOST_TEST(splits[0].test == RowList({3, 4}), per_element());
  BOOST_TEST(splits[1].training.size() == 5);
  BOOST_TEST(splits[1].test == RowList({5, 6}), per_element());
}

BOOST_AUTO_TEST_CASE(forward_trains_only_on_strictly_earlier_times) {
  Dataset dataset = make_labeled_dataset({30, 30});
  melon::Random random(3);
  for (size_t i = 0; i < 60; ++i) dataset.order.push_back(static_cast<double>(random.below(7)));
  for (const Split& split :
       make_all_splits(dataset, "forward", {.fold_count = 5, .order = LocatedString{"t"}})) {
    BOOST_TEST(std::ranges::max(gather_rows(dataset.order, split.training)) <
               std::ranges::min(gather_rows(dataset.order, split.test)));
  }
}

BOOST_AUTO_TEST_CASE(training_subsamples_are_stratified_and_nested) {
  const Dataset dataset = make_labeled_dataset({90, 10});
  const Split full_split{dataset.training_rows, {}, {}};
  const RowList small_subset = subsample_training_rows(dataset, full_split, 0.2, 5).training;
  BOOST_TEST(small_subset.size() == 20);
  BOOST_TEST(count_class_rows(dataset, small_subset, 1) == 2);
  BOOST_TEST(std::ranges::includes(subsample_training_rows(dataset, full_split, 0.5, 5).training,
                                   small_subset));
}

BOOST_AUTO_TEST_CASE(too_many_folds_are_rejected) {
  const std::string message = melon::test::get_exception_message(
      [] { make_all_splits(make_labeled_dataset({3, 3}), "kfold", {}); });
  for (const char* part : {"'folds'", "10 rows", "got 6"})
    BOOST_TEST(melon::test::contains_text(message, part), message);
}

BOOST_AUTO_TEST_CASE(each_protocol_descriptor_splits_and_describes_with_its_defaults) {
  Dataset dataset = make_labeled_dataset({20, 20});
  dataset.validation_rows = {36, 37};
  dataset.test_rows = {38, 39};
  dataset.training_rows.resize(36);
  for (const ProtocolDescriptor& descriptor : get_protocol_descriptors()) {
    BOOST_TEST_CONTEXT(descriptor.name) {
      const Protocol protocol = make_protocol(descriptor.name);
      const Splitter splitter(dataset, dataset.training_rows, protocol, 0);
      const Split split = splitter.make_split(splitter.get_split_count() - 1);
      BOOST_TEST((!split.training.empty() && !split.test.empty()));
      BOOST_TEST((split.training == split.test) ==
                 (descriptor.scored_rows == ScoredRows::training));
      BOOST_TEST(!splitter.describe_protocol().empty());
      BOOST_TEST(
          Splitter(dataset, split.training, protocol.make_inner_protocol(3), 0).get_split_count() ==
          3U);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
