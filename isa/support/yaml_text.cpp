// YamlNode to and from text. yaml-cpp's own tree is bypassed: it expands aliases without limit and is slow.
#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "isa/support/yaml.h"

namespace portent {
namespace {

using Kind = YamlNode::Kind;

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const std::string& file) : file_(file) { root_.location = {file, 1}; }

  YamlNode take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(make(Kind::null, mark), anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = make(Kind::scalar, mark);
    node.text = value;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Error(locate(mark), "an alias cannot stand inside its own anchor");
    count_copy(found->second, open_.size(), locate(mark));
    add(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Kind::list, mark), anchor});
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Kind::map, mark), anchor});
  }
  void OnMapEnd() override { close(); }

  SourceLocation locate(const YAML::Mark& mark) const {
    return {file_, static_cast<unsigned>(mark.line + 1)};
  }

 private:
  struct Open {
    YamlNode node;
    YAML::anchor_t anchor;
    std::optional<YamlNode> key;
  };

  YamlNode make(Kind kind, const YAML::Mark& mark) {
    YamlNode node{.kind = kind, .location = locate(mark)};
    count_copy(node, open_.size(), node.location);
    return node;
  }

  void count_copy(const YamlNode& node, std::size_t depth, const SourceLocation& where) {
    if (depth > max_yaml_depth) throw Error(where, fmt::format("nested more than {} deep", max_yaml_depth));
    bytes_ += node.text.size() + node.key.size();
    if (++values_ > max_yaml_values || bytes_ > max_yaml_bytes) {
      throw Error(where, fmt::format("more than {} values or {} MiB once aliases are expanded",
                                     max_yaml_values, max_yaml_bytes >> 20));
    }
    for (const YamlNode& child : node.children) count_copy(child, depth + 1, where);
  }

  void close() {
    Open finished = std::move(open_.back());
    open_.pop_back();
    if (finished.node.is_map()) refuse_repeated_keys(finished.node);
    add(std::move(finished.node), finished.anchor);
  }

  static void refuse_repeated_keys(const YamlNode& map) {
    std::map<std::string_view, unsigned> lines;
    for (const YamlNode& entry : map.children) {
      const auto [first, is_new] = lines.emplace(entry.key, entry.location.line);
      if (!is_new) entry.fail(fmt::format("'{}' was already given on line {}", entry.key, first->second));
    }
  }

  void add(YamlNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count_copy(node, open_.size(), node.location);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (node.kind == Kind::null) return;
      if (root_.kind != Kind::null)
        node.fail("a second YAML document starts here; the file may hold only one");
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.is_map()) {
      if (!parent.key) {
        parent.key = std::move(node);
        return;
      }
      node.key = parent.key->as_text();
      node.location.line = parent.key->location.line;
      parent.key.reset();
    }
    parent.node.children.push_back(std::move(node));
  }

  const std::string& file_;
  YamlNode root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

void emit(YAML::Emitter& out, const YamlNode& node, unsigned depth) {
  if (node.is_scalar()) {
    out << node.text;
  } else if (node.kind == Kind::null) {
    out << YAML::Null;
  } else {
    const bool flat = std::ranges::all_of(node.children, &YamlNode::is_scalar);
    if (depth > 0 && flat && (node.is_list() || depth > 2)) out << YAML::Flow;
    out << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const YamlNode& child : node.children) {
      if (node.is_map()) out << child.key;
      emit(out, child, depth + 1);
    }
    out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

/// yaml-cpp's own message for this does not name the cause.
void refuse_tab_indentation(std::string_view text, const std::string& file) {
  const std::size_t tab = text.find("\n\t");
  if (tab == std::string_view::npos) return;
  const auto line = static_cast<unsigned>(std::ranges::count(text.substr(0, tab), '\n') + 2);
  throw Error({file, line}, "this line is indented with a tab; YAML needs spaces");
}

}  // namespace

YamlNode parse_yaml(std::string_view text, const std::string& file) {
  if (text.size() > max_yaml_bytes) {
    throw Error({file}, fmt::format("larger than the limit of {} MiB", max_yaml_bytes >> 20));
  }
  // yaml-cpp scans all of a bracketed value before it reports any of it, at 250 bytes for each of these.
  const auto opens_value = [](char letter) { return letter == ',' || letter == '[' || letter == '{'; };
  if (std::cmp_greater(std::ranges::count_if(text, opens_value), 2 * max_yaml_values)) {
    throw Error({file}, fmt::format("more than the limit of {} values", max_yaml_values));
  }
  std::istringstream stream{std::string(text)};
  TreeBuilder builder(file);
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    refuse_tab_indentation(text, file);
    throw Error(builder.locate(error.mark), "not valid YAML: " + error.msg);
  }
  return builder.take_root();
}

std::string to_yaml(const YamlNode& node) {
  YAML::Emitter out;
  emit(out, node, 0);
  return std::string(out.c_str()) + "\n";
}

}  // namespace portent
