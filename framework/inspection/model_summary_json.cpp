#include "inspection/model_summary_json.hpp"

namespace melon::core::reporting {

std::string serialize_model_summary(const ModelSummary& summary) { return dump_json(summary); }

ModelSummary parse_model_summary(const std::string& text) {
  return parse_json(text).get<ModelSummary>();
}

}  // namespace melon::core::reporting
