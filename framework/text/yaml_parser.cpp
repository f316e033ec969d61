// Builds YamlNodes from yaml-cpp parser events. yaml-cpp's own tree would accept duplicate keys,
// ignore a second document and expand aliases without a limit.
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/yaml.hpp"
#include "text/yaml_source.hpp"

namespace melon::core {
namespace {

constexpr size_t max_nesting_depth = 32;
constexpr size_t max_expanded_bytes = 64'000'000;

size_t compute_depth(const YamlNode& node) {
  size_t max_child_depth = 0;
  for (const YamlNode& item : node.items)
    max_child_depth = std::max(max_child_depth, compute_depth(item));
  return node.is_list() || node.is_mapping() ? max_child_depth + 1 : 0;
}

class YamlTreeBuilder : public YAML::EventHandler {
 public:
  YamlTreeBuilder(const YamlSource& source, DiagnosticList& diagnostics)
      : source_(source), diagnostics_(diagnostics), root_{.location = source.get_location(0)} {}

  YamlNode take_root() {
    validate_last_quote();
    return std::move(root_);
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On a stray comma, the parser emits empty documents forever without advancing.
    if (mark.pos == document_start_)
      throw InputError(get_location(mark), "yaml-syntax"_code, "unexpected character; delete it");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // A token such as NULL may be a class label or a missing-value marker. Only "null" and "~" as
    // the value of a mapping key become an empty node; the other cases stay scalars.
    const std::string_view remaining_text = get_text_from(mark);
    const std::optional<YamlNode> key =
        open_collections_.empty() ? std::nullopt : open_collections_.back().key;
    const bool is_value = key.has_value();
    const SourceLocation location = key ? key->location : get_location(mark);
    for (const std::string_view token : {"NULL", "Null", "null", "~"}) {
      if (!remaining_text.starts_with(token) || (is_value && (token == "null" || token == "~")))
        continue;
      if (is_value && get_location(mark).line != location.line) break;
      add_node({.kind = YamlNode::Kind::scalar,
                .location = get_location(mark),
                .text = std::string(token)},
               anchor);
      return;
    }
    add_node({.location = location}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw InputError(get_location(mark), "recursive-alias"_code,
                       "an alias cannot refer to a value that contains it");
    }
    validate_depth(compute_depth(found->second), get_location(mark));
    add_memory_usage(found->second.estimate_memory_bytes(), get_location(mark));
    add_node(found->second, YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    validate_tag(tag, mark);
    if (find_invalid_utf8(value) != std::string::npos) {
      throw InputError(get_location(mark), "invalid-escape"_code,
                       "this escape sequence does not give a valid character; use single quotes");
    }
    last_scalar_ = mark;
    add_node({.kind = YamlNode::Kind::scalar, .location = get_location(mark), .text = value},
             anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_collection(YamlNode::Kind::list, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close_collection(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_collection(YamlNode::Kind::mapping, mark, tag, anchor);
  }
  void OnMapEnd() override { close_collection(); }

 private:
  // A list or mapping whose end event has not been received.
  struct OpenCollection {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key = {};  // the pending key, until its value is parsed
    std::map<std::string, size_t> key_lines = {};
  };

  SourceLocation get_location(const YAML::Mark& mark) const {
    return source_.get_location(std::max(mark.pos, 0));
  }
  std::string_view get_text_from(const YAML::Mark& mark) const {
    const std::string_view text = source_.get_text();
    return text.substr(std::min<size_t>(mark.pos, text.size()));
  }

  void validate_depth(size_t added_depth, const SourceLocation& location) const {
    if (open_collections_.size() + added_depth <= max_nesting_depth) return;
    throw InputError(location, "limit-exceeded"_code,
                     format_text("lists and mappings may nest at most {} deep", max_nesting_depth));
  }

  void add_memory_usage(size_t bytes, const SourceLocation& location) {
    expanded_bytes_ += bytes;
    if (expanded_bytes_ <= max_expanded_bytes) return;
    throw InputError(location, "limit-exceeded"_code,
                     format_text("with its aliases expanded, the document would take more "
                                 "than the limit of {}; shorten or split it",
                                 format_byte_size(max_expanded_bytes)));
  }

  void validate_tag(const std::string& tag, const YAML::Mark& mark) {
    if (tag.size() <= 1) return;
    for (const char* standard_tag :
         {"str", "int", "float", "bool", "null", "seq", "map", "merge"}) {
      if (tag == std::string("tag:yaml.org,2002:") + standard_tag) return;
    }
    diagnostics_.add(get_location(mark), "unsupported-tag"_code,
                     "unsupported YAML tag; remove it, or quote text that starts with '!'");
  }

  // yaml-cpp accepts the end of the file as a closing quote, which would make all later keys part
  // of the scalar.
  void validate_last_quote() const {
    const std::string_view remaining_text = get_text_from(last_scalar_);
    if (!remaining_text.starts_with('"') && !remaining_text.starts_with('\'')) return;
    for (size_t i = 1; i < remaining_text.size(); ++i) {
      if (remaining_text[0] == '"' ? remaining_text[i] == '\\'
                                   : remaining_text.substr(i, 2) == "''") {
        ++i;
      } else if (remaining_text[i] == remaining_text[0]) {
        return;
      }
    }
    throw InputError(get_location(last_scalar_), "unclosed-quote"_code,
                     "this quote is never closed; add the closing quote");
  }

  void open_collection(YamlNode::Kind kind, const YAML::Mark& mark, const std::string& tag,
                       YAML::anchor_t anchor) {
    validate_tag(tag, mark);
    validate_depth(1, get_location(mark));
    open_collections_.push_back({{.kind = kind, .location = get_location(mark)}, anchor});
  }

  void close_collection() {
    OpenCollection closed = std::move(open_collections_.back());
    open_collections_.pop_back();
    if (const std::optional<YamlNode> merge_value = closed.node.extract_item("<<"))
      apply_merge_key(*merge_value, closed);
    add_node(std::move(closed.node), closed.anchor);
  }

  // The merge key `<<: *other` adds the keys that `collection` does not define itself.
  void apply_merge_key(const YamlNode& merge_value, OpenCollection& collection) {
    for (const YamlNode& other :
         merge_value.is_list() ? std::span(merge_value.items) : std::span(&merge_value, 1)) {
      if (!other.is_mapping()) {
        diagnostics_.add(merge_value.key_location, "invalid-value"_code,
                         "'<<' takes a mapping, or a list of them, as in '<<: *name'");
        continue;
      }
      for (const YamlNode& item : other.items) {
        if (collection.key_lines.emplace(item.key, 0).second) collection.node.items.push_back(item);
      }
    }
  }

  void add_node(YamlNode node, YAML::anchor_t anchor) {
    add_memory_usage(sizeof node + node.text.size() + 2 * node.location.file.size(), node.location);
    if (anchor != YAML::NullAnchor) {
      add_memory_usage(node.estimate_memory_bytes(), node.location);
      anchors_[anchor] = node;
    }
    if (open_collections_.empty()) {
      add_document(std::move(node));
    } else if (open_collections_.back().node.is_list()) {
      open_collections_.back().node.items.push_back(std::move(node));
    } else if (const std::optional<YamlNode> key =
                   std::exchange(open_collections_.back().key, {})) {
      add_entry(*key, std::move(node), open_collections_.back());
    } else {
      open_collections_.back().key = std::move(node);
    }
  }

  void add_document(YamlNode node) {
    if (node.kind == YamlNode::Kind::empty) return;
    if (root_.kind != YamlNode::Kind::empty) {
      throw InputError(
          node.location, "multiple-documents"_code,
          "a second document starts here; a file must have one document, with no '---' inside it "
          "and its top-level keys at one indentation");
    }
    root_ = std::move(node);
  }

  void add_entry(const YamlNode& key, YamlNode value, OpenCollection& collection) {
    const auto [first_occurrence, is_new] =
        collection.key_lines.emplace(key.text, key.location.line);
    if (!key.is_scalar()) {
      diagnostics_.add(key.location, "invalid-key"_code,
                       "expected a key here, not " + key.format_for_message());
    } else if (!is_new) {
      diagnostics_.add(key.location, "duplicate-key"_code,
                       format_text("the key {} is already set on line {}; remove one",
                                   key.format_for_message(), first_occurrence->second));
    } else if (value.kind == YamlNode::Kind::empty && is_missing_space_after_colon(key.text)) {
      diagnostics_.add(key.location, "missing-space"_code,
                       "put a space after the colon in " + key.format_for_message());
    } else {
      value.key = key.text;
      value.key_location = key.location;
      collection.node.items.push_back(std::move(value));
    }
  }

  const YamlSource& source_;
  DiagnosticList& diagnostics_;
  YamlNode root_;
  std::vector<OpenCollection> open_collections_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  size_t expanded_bytes_ = 0;
  int document_start_ = -1;
  YAML::Mark last_scalar_ = YAML::Mark::null_mark();
};

std::string translate_syntax_error(const std::string& cause) {
  const std::map<std::string, std::string> translations{
      {YAML::ErrorMsg::MAP_VALUE,
       "a colon is not expected here; check the indentation, and quote any text that contains ': "
       "'"},
      {YAML::ErrorMsg::END_OF_MAP, "expected a key here; check this line's indentation"},
      {YAML::ErrorMsg::END_OF_SEQ, "expected '- ' here; check this line's indentation"},
      {YAML::ErrorMsg::END_OF_MAP_FLOW, "a ',' or '}' is missing here or before"},
      {YAML::ErrorMsg::END_OF_SEQ_FLOW, "a ',' or ']' is missing here or before"},
      {YAML::ErrorMsg::FLOW_END, "this bracket has no matching opening bracket"},
      {YAML::ErrorMsg::UNKNOWN_ANCHOR,
       "no anchor of this name is defined earlier; put a path that starts with '*' in quotes"},
      {YAML::ErrorMsg::INVALID_ESCAPE,
       "a backslash starts an escape inside double quotes; use single quotes"}};
  for (const auto& [prefix, message] : translations) {
    if (cause == prefix || (prefix.ends_with(": ") && cause.starts_with(prefix))) return message;
  }
  return "this is not valid YAML: " + replace_control_characters(cause);
}

}  // namespace

YamlNode parse_yaml(const std::string& text, const std::string& file, DiagnosticList& diagnostics) {
  if (text.size() > max_yaml_bytes) {
    throw InputError({file}, "limit-exceeded"_code,
                     format_text("the file exceeds the size limit of {} for YAML; is it a "
                                 "data file? `melon init DATA` writes an experiment for one",
                                 format_byte_size(max_yaml_bytes)));
  }
  const YamlSource source(text, file);
  YamlTreeBuilder builder(source, diagnostics);
  std::istringstream stream(source.get_text());
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    const size_t offset = std::max(error.mark.pos, 0);
    std::vector<Diagnostic> syntax_errors = source.find_syntax_hints(offset);
    syntax_errors.push_back(
        {source.get_location(offset), "yaml-syntax"_code, translate_syntax_error(error.msg)});
    throw InputError(std::move(syntax_errors));
  }
  return builder.take_root();
}

YamlNode parse_yaml(const std::string& text, const std::string& file) {
  DiagnosticList diagnostics;
  YamlNode node = parse_yaml(text, file, diagnostics);
  diagnostics.throw_if_not_empty();
  return node;
}

}  // namespace melon::core
