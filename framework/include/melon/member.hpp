// Support for meta-estimators. A Child is an estimator passed as a parameter, and a Member is a
// fitted Child.
#pragma once

#include <melon/archive.hpp>
#include <melon/context.hpp>
#include <memory>
#include <string>
#include <string_view>

namespace melon {

class Member {
 public:
  Member() = default;
  Member(const melon_host& host, melon_member* member, const Problem& problem)
      : member_(member, host.destroy_member), problem_(problem) {}

  // The problem that the member was fitted for. After loading, check that it matches what the
  // wrapper expects.
  const Problem& problem() const { return problem_; }

  void predict(Context context, Table table, Prediction prediction) const {
    const melon_prediction abi_prediction = prediction.abi();
    detail::call_checked(context.host().predict_member, context.abi(), member_.get(), &table.abi(),
                         &abi_prediction);
  }

  std::string describe(Context context) const {
    detail::StringSink sink;
    detail::call_checked(context.host().describe_member, context.abi(), member_.get(), &sink);
    return std::move(sink.text);
  }

  void save(SaveArchive& archive) const {
    detail::StringSink sink;
    detail::call_checked(archive.context()->host->save_member, archive.context(), member_.get(),
                         &sink);
    archive(problem_, sink.text);
  }

  void load(LoadArchive& archive) {
    Problem problem;
    uint64_t size = 0;
    archive(problem, size);
    const std::string_view bytes = archive.take(size);
    const melon_problem abi_problem = problem.abi();
    const melon_host& host = *archive.context()->host;
    melon_member* member = nullptr;
    detail::call_checked(host.load_member, archive.context(), &abi_problem, bytes.data(),
                         bytes.size(), &member);
    *this = Member(host, member, problem);
  }

 private:
  std::shared_ptr<melon_member> member_;
  Problem problem_;
};

// Valid only during capabilities and fit.
class Child {
 public:
  Child() = default;
  explicit Child(const melon_child& child) : child_(&child) {}

  // A child always accepts weights, and supports classification if its plugin supports signed
  // labels.
  melon_capabilities capabilities() const { return child_->capabilities; }
  std::string_view type() const { return child_->type; }

  // Members fitted with different `stream` values get independent random numbers. Thread-safe.
  Member fit(Context context, const Training& training, uint64_t stream) const {
    melon_member* member = nullptr;
    training.with_abi([&](const melon_training* abi_training) {
      detail::call_checked(context.host().fit_member, context.abi(), child_, abi_training, stream,
                           &member);
    });
    return {context.host(), member, training.problem};
  }

 private:
  const melon_child* child_ = nullptr;
};

}  // namespace melon
