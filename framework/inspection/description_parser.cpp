// Parses with SAX events, because the description of an ensemble can have millions of nodes, and a
// JSON document takes several times the memory of the typed structure.
#include "inspection/description_parser.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "text/format.hpp"
#include "text/truncation.hpp"

namespace melon::core {
namespace {

// ---- The keys of each object ----

// Where the parser stores a JSON value. std::monostate discards it.
using Destination =
    std::variant<std::monostate, bool*, size_t*, double*, std::string*, Fact::Value*,
                 // objects
                 ModelDescription*, DescribedMember*, DescribedWeights*, MarkedRows*, TreeNode*,
                 SplitCandidate*, Column*, std::vector<Fact>*,
                 // arrays
                 std::vector<size_t>*, std::vector<double>*, std::vector<std::string>*,
                 std::vector<DescribedMember>*, std::vector<DescribedWeights>*,
                 std::vector<TreeNode>*, std::vector<SplitCandidate>*, std::vector<Column>*>;

Destination find_field(ModelDescription& model, std::string_view key) {
  if (key == "type") return &model.type;
  if (key == "facts") return &model.facts;
  if (key == "weights") return &model.weights;
  if (key == "importances") return &model.importances;
  if (key == "marked_rows") return &model.marked_rows.emplace();
  if (key == "tree") return &model.tree;
  if (key == "omitted_nodes") return &model.omitted_node_count;
  if (key == "members") return &model.members;
  if (key == "preprocess") return &model.step_names;
  if (key == "input_columns") return &model.input_columns.emplace();
  return {};
}

Destination find_field(DescribedMember& member, std::string_view key) {
  if (key == "facts") return &member.facts;
  if (key == "class") return &member.class_index.emplace();
  if (key == "columns") return &member.column_indices;
  if (key == "model") return &member.model;
  return {};
}

Destination find_field(DescribedWeights& weights, std::string_view key) {
  if (key == "class") return &weights.class_index.emplace();
  if (key == "against") return &weights.against_class_index.emplace();
  if (key == "name") return &weights.name;
  if (key == "intercept") return &weights.intercept.emplace();
  if (key == "values") return &weights.values;
  return {};
}

Destination find_field(MarkedRows& marked_rows, std::string_view key) {
  if (key == "name") return &marked_rows.name;
  if (key == "rows") return &marked_rows.rows;
  return {};
}

Destination find_field(TreeNode& node, std::string_view key) {
  if (key == "weight") return &node.weight;
  if (key == "value") return &node.value;
  if (key == "class_weights") return &node.class_weights;
  if (key == "parent") return &node.parent.emplace();
  if (key == "at_most") return &node.at_most.emplace();
  if (key == "above") return &node.above.emplace();
  if (key == "categories") return &node.categories;
  if (key == "missing") return &node.missing;
  if (key == "column") return &node.column.emplace();
  if (key == "gain") return &node.gain.emplace();
  if (key == "candidates") return &node.candidates;
  return {};
}

Destination find_field(SplitCandidate& candidate, std::string_view key) {
  if (key == "column") return &candidate.column;
  if (key == "gain") return &candidate.gain;
  if (key == "threshold") return &candidate.threshold.emplace();
  return {};
}

Destination find_field(Column& column, std::string_view key) {
  if (key == "name") return &column.name;
  if (key != "categories") return {};
  column.categorical = true;
  return &column.categories;
}

// A repeated fact keeps its first position and its last value.
Destination find_field(std::vector<Fact>& facts, std::string_view key) {
  const auto fact = std::ranges::find(facts, key, &Fact::name);
  return fact != facts.end() ? &fact->value : &facts.emplace_back(std::string(key), NAN).value;
}

template <class T>
constexpr std::array<std::string_view, 0> required_keys{};
template <>
constexpr std::array<std::string_view, 2> required_keys<MarkedRows>{"name", "rows"};
template <>
constexpr std::array<std::string_view, 2> required_keys<TreeNode>{"weight", "value"};
template <>
constexpr std::array<std::string_view, 2> required_keys<SplitCandidate>{"column", "gain"};
template <>
constexpr std::array<std::string_view, 1> required_keys<Column>{"name"};

// ---- Parsing ----

template <class T>
concept JsonObject = requires(T& object) { find_field(object, ""); };
template <class T>
concept JsonArray = !JsonObject<T> && requires(T& array) { array.emplace_back(); };

// Returns `function(*destination)`, or a default-constructed result if `function` does not accept
// that type.
template <class Result, class Function>
Result visit_destination(Destination destination, const Function& function) {
  return std::visit(
      [&](auto pointer) -> Result {
        if constexpr (requires { function(*pointer); }) {
          return function(*pointer);
        } else {
          return {};
        }
      },
      destination);
}

class DescriptionReader final : public nlohmann::json::json_sax_t {
 public:
  explicit DescriptionReader(ModelDescription& model) : field_(&model) {}

  // null is how a number that is not finite is written. It is accepted for an empty list too.
  bool null() override {
    const Destination destination = take_destination();
    return store_value<double>(destination, NAN) || is_array(destination) ||
           std::holds_alternative<std::vector<Fact>*>(destination) || reject_value("null");
  }

  bool boolean(bool value) override {
    return store_value(take_destination(), value) || reject_value("boolean");
  }

  bool number_integer(int64_t value) override { return store_number(static_cast<double>(value)); }
  bool number_unsigned(uint64_t value) override { return store_number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*text*/) override {
    return store_number(value);
  }

  bool string(std::string& value) override {
    return store_value(take_destination(), value) || reject_value("string");
  }

  bool binary(binary_t& /*value*/) override { return reject_value("binary data"); }

  bool start_object(size_t /*size*/) override {
    const Destination destination = take_destination();
    Container& container = containers_.emplace_back(destination);
    const auto set_required_keys = [&]<JsonObject T>(T& /*object*/) {
      container.required_keys = required_keys<T>;
      return true;
    };
    return visit_destination<bool>(destination, set_required_keys) ||
           accepts_any_value(destination) || reject_value("object");
  }

  bool key(std::string& name) override {
    Container& container = containers_.back();
    for (size_t k = 0; k < container.required_keys.size(); ++k) {
      if (container.required_keys[k] == name) container.seen_key_mask |= 1U << k;
    }
    field_ = visit_destination<Destination>(
        container.destination, [&](JsonObject auto& object) { return find_field(object, name); });
    last_key_ = name;
    return true;
  }

  bool end_object() override {
    const Container& container = containers_.back();
    for (size_t k = 0; k < container.required_keys.size(); ++k) {
      if ((container.seen_key_mask & (1U << k)) == 0) {
        throw DescriptionError(
            format_text("required key '{}' is missing", container.required_keys[k]));
      }
    }
    containers_.pop_back();
    return true;
  }

  bool start_array(size_t /*size*/) override {
    const Destination destination = take_destination();
    containers_.push_back({.destination = destination, .is_array = true});
    return is_array(destination) || accepts_any_value(destination) || reject_value("array");
  }

  bool end_array() override {
    containers_.pop_back();
    return true;
  }

  bool parse_error(size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    throw DescriptionError(error.what());
  }

 private:
  // An object or array that has been opened and not yet closed.
  struct Container {
    Destination destination;
    bool is_array = false;
    std::span<const std::string_view> required_keys = {};
    unsigned seen_key_mask = 0;  // bit k is set once required_keys[k] has been read
  };

  // Returns the destination of the next value: a new element in an array, or else the field of the
  // last key.
  Destination take_destination() {
    if (containers_.empty() || !containers_.back().is_array) return field_;
    return visit_destination<Destination>(
        containers_.back().destination,
        [](JsonArray auto& array) { return &array.emplace_back(); });
  }

  static bool is_array(Destination destination) {
    return visit_destination<bool>(destination, [](JsonArray auto& /*array*/) { return true; });
  }

  // A fact that is neither a number nor a string stays NaN.
  static bool accepts_any_value(Destination destination) {
    return std::holds_alternative<std::monostate>(destination) ||
           std::holds_alternative<Fact::Value*>(destination);
  }

  // Returns false if `destination` has another type.
  template <class T>
  static bool store_value(Destination destination, const T& value) {
    if (T** field = std::get_if<T*>(&destination)) {
      **field = value;
      return true;
    }
    if constexpr (std::is_assignable_v<Fact::Value, T>) {
      if (Fact::Value** fact = std::get_if<Fact::Value*>(&destination)) **fact = value;
    }
    return accepts_any_value(destination);
  }

  bool store_number(double value) {
    const Destination destination = take_destination();
    if (store_value(destination, value)) return true;
    const bool is_index = value >= 0 && value < 0x1p63 && value == std::floor(value);
    return (is_index && store_value(destination, static_cast<size_t>(value))) ||
           reject_value("number " + format_number(value));
  }

  [[noreturn]] bool reject_value(std::string_view value_description) const {
    throw DescriptionError(
        format_text("unexpected {} after key '{}'", value_description, truncate_text(last_key_)));
  }

  std::vector<Container> containers_;
  Destination field_;
  std::string last_key_;
};

// ---- Validation ----

void validate_value_count(const std::vector<double>& values, std::string_view key,
                          const DescriptionScope& scope) {
  if (values.size() == scope.columns.size()) return;
  throw DescriptionError(format_text("'{}' has {} numbers; expected {}, one per column", key,
                                     values.size(), scope.columns.size()));
}

void validate_tree(const std::vector<TreeNode>& tree, const DescriptionScope& scope) {
  for (size_t n = 0; n < tree.size(); ++n) {
    const TreeNode& node = tree[n];
    if (node.column) scope.get_column(*node.column);
    for (const SplitCandidate& candidate : node.candidates) scope.get_column(candidate.column);
    if (n == 0) continue;
    if (!node.parent || *node.parent >= n)
      throw DescriptionError(format_text("tree node {} needs a 'parent' less than {}", n, n));
    const std::optional<size_t> split_column_index = tree[*node.parent].column;
    if (!split_column_index) {
      throw DescriptionError(
          format_text("tree node {} has children but no 'column'", *node.parent));
    }
    const size_t category_count = scope.get_column(*split_column_index).categories.size();
    for (const size_t code : node.categories) {
      if (code < category_count) continue;
      throw DescriptionError(
          format_text("category index {} is out of range for {} categories", code, category_count));
    }
  }
}

void validate_description(const ModelDescription& model, const DescriptionScope& scope) {
  for (const DescribedWeights& weights : model.weights)
    validate_value_count(weights.values, "values", scope);
  if (!model.importances.empty()) validate_value_count(model.importances, "importances", scope);
  validate_tree(model.tree, scope);
  for (const DescribedMember& member : model.members)
    validate_description(member.model, scope.enter_member(member));
}

}  // namespace

ModelDescription parse_model_description(std::string_view json, const DescriptionScope& scope) {
  ModelDescription model;
  DescriptionReader reader(model);
  nlohmann::json::sax_parse(json, &reader);
  validate_description(model, scope);
  return model;
}

}  // namespace melon::core
