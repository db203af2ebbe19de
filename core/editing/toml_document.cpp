#include "core/editing/toml_document.h"

#include <algorithm>
#include <stdexcept>

#include "core/support/toml_reader.h"

namespace kl {
namespace {

TomlPath parent_of(const TomlPath& path) {
  return {path.begin(), path.end() - 1};
}

// "b = { c = value }" for the keys b and c.
std::string assignment(const TomlPath& keys, std::string_view value) {
  const auto* key = std::get_if<std::string>(&keys.front());
  if (!key) throw std::runtime_error("the list has no such element");
  if (keys.size() == 1) return toml_key(*key) + " = " + std::string(value);
  return toml_key(*key) + " = { " + assignment({keys.begin() + 1, keys.end()}, value) + " }";
}

}  // namespace

// The parsed text, with toml++'s positions turned into byte offsets.
struct TomlDocument::Tree {
  std::string text;
  toml::table root;
  std::vector<size_t> line_starts;

  explicit Tree(std::string source) : text(std::move(source)) {
    refuse_deep_keys(text, "");
    try {
      root = toml::parse(text);
    } catch (const toml::parse_error& error) {
      throw std::runtime_error("line " + std::to_string(error.source().begin.line) + ": " +
                               std::string(error.description()));
    }
    line_starts.push_back(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n') line_starts.push_back(i + 1);
    }
  }

  const toml::node* find(const TomlPath& path) const {
    toml::node_view<const toml::node> node(root);
    for (const auto& step : path) {
      const auto* key = std::get_if<std::string>(&step);
      node = key ? node[*key] : node[static_cast<size_t>(std::get<int>(step))];
    }
    return node.node();
  }

  // Columns count code points.
  size_t offset(toml::source_position position) const {
    size_t at = line_starts.at(position.line - 1);
    for (unsigned column = 1; column < position.column && at < text.size(); ++column) {
      ++at;
      while (at < text.size() && (text[at] & 0xC0) == 0x80) ++at;
    }
    return at;
  }
  Span span(const toml::source_region& region) const { return {offset(region.begin), offset(region.end)}; }
  Span key_span(const TomlPath& path) const {
    return span(find(parent_of(path))->as_table()->find(std::get<std::string>(path.back()))->first.source());
  }

  char first_character(const toml::node& node) const { return text[offset(node.source().begin)]; }
  bool is_inline_table(const toml::node& node) const {
    return &node != &root && node.is_table() && first_character(node) == '{';
  }
  // Whether the node is written under [headers] of its own.
  bool is_section(const toml::node& node) const {
    if (node.is_array_of_tables()) return is_section(*node.as_array()->get(0));
    return &node != &root && node.is_table() && first_character(node) == '[';
  }
  // A table that exists only through keys such as "a.b = 1".
  bool is_dotted(const toml::node& node) const {
    return &node != &root && node.is_table() && !is_inline_table(node) && !is_section(node);
  }
  // A table that exists only through headers such as "[a.b]", whose position it shares.
  bool is_implied(const toml::table& table) const {
    return std::ranges::any_of(table, [&](const auto& entry) {
      return is_section(entry.second) && entry.second.source().begin == table.source().begin;
    });
  }

  // The end of the last value written in a table, or of its header.
  size_t last_value_end(const toml::node& node, bool with_sections) const {
    if (!is_section(node) && !is_dotted(node) && &node != &root) return offset(node.source().end);
    size_t end = &node == &root ? 0 : offset(node.source().begin) + 1;
    const auto visit = [&](const toml::node& child) {
      if (with_sections || !is_section(child)) end = std::max(end, last_value_end(child, with_sections));
    };
    if (const auto* table = node.as_table()) {
      for (const auto& entry : *table) visit(entry.second);
    } else {
      std::ranges::for_each(*node.as_array(), visit);
    }
    return end;
  }

  size_t line_start(size_t at) const { return *(std::ranges::upper_bound(line_starts, at) - 1); }
  size_t next_line(size_t at) const {
    const size_t end = text.find('\n', at);
    return end == std::string::npos ? text.size() : end + 1;
  }
  Span whole_section(const toml::node& node) const {
    return {line_start(offset(node.source().begin)), next_line(last_value_end(node, true))};
  }
  std::string newline() const { return text.find("\r\n") == std::string::npos ? "\n" : "\r\n"; }
  // What must come before a new line that is inserted at `at`.
  std::string break_before(size_t at) const {
    return at > line_starts.front() && text[at - 1] != '\n' ? newline() : "";
  }
};

TomlPath operator/(TomlPath path, const TomlPath::value_type& step) {
  path.push_back(step);
  return path;
}

TomlDocument::TomlDocument(std::string text) : text_(std::move(text)), tree_(std::make_shared<Tree>(text_)) {}

TomlDocument::Kind TomlDocument::kind(const TomlPath& path) const {
  const toml::node* node = tree_->find(path);
  if (!node) return Kind::missing;
  if (node->is_table()) return Kind::table;
  if (node->is_array()) return Kind::array;
  return node->is_string() ? Kind::string : Kind::scalar;
}

std::vector<std::string> TomlDocument::keys(const TomlPath& path) const {
  if (kind(path) != Kind::table) return {};
  std::vector<const toml::key*> ordered;
  for (const auto& entry : *tree_->find(path)->as_table()) ordered.push_back(&entry.first);
  std::ranges::sort(ordered, [](auto* a, auto* b) { return a->source().begin < b->source().begin; });
  std::vector<std::string> names;
  names.reserve(ordered.size());
  for (const toml::key* key : ordered) names.emplace_back(key->str());
  return names;
}

int TomlDocument::size(const TomlPath& path) const {
  return kind(path) == Kind::array ? static_cast<int>(tree_->find(path)->as_array()->size()) : 0;
}

std::string TomlDocument::get(const TomlPath& path) const {
  const toml::node* node = tree_->find(path);
  if (!node) return {};
  if (node->is_string()) return node->as_string()->get();
  if (tree_->is_section(*node) || tree_->is_dotted(*node)) {
    std::string joined;
    for (const std::string& key : keys(path)) {
      const std::string value = get(path / key);
      joined += (joined.empty() ? "" : ", ") +
                assignment({key}, kind(path / key) == Kind::string ? toml_string(value) : value);
    }
    return "{ " + joined + " }";
  }
  const Span span = tree_->span(node->source());
  return text_.substr(span.begin, span.end - span.begin);
}

int TomlDocument::line(const TomlPath& path) const {
  const toml::node* node = tree_->find(path);
  return node ? static_cast<int>(node->source().begin.line) : 0;
}

void TomlDocument::splice(Span span, std::string_view replacement) {
  *this = TomlDocument(std::string(text_).replace(span.begin, span.end - span.begin, replacement));
}

void TomlDocument::set(const TomlPath& path, std::string_view value) {
  const toml::node* node = tree_->find(path);
  if (node && !tree_->is_section(*node) && !tree_->is_dotted(*node)) {
    splice(tree_->span(node->source()), value);
    return;
  }
  TomlDocument edited = *this;
  edited.erase(path);
  TomlPath table = parent_of(path);
  while (edited.kind(table) == Kind::missing) table.pop_back();
  edited.insert(table, {path.begin() + std::ssize(table), path.end()}, value);
  *this = edited;
}

void TomlDocument::insert(const TomlPath& table, const TomlPath& rest, std::string_view value) {
  if (kind(table) != Kind::table) throw std::runtime_error("a key can only be added to a table");
  const Tree& tree = *tree_;
  const std::string newline = tree.newline();
  TomlPath holder = table;
  std::string dotted;
  while (tree.is_dotted(*tree.find(holder))) {
    dotted.insert(0, toml_key(std::get<std::string>(holder.back())) + ".");
    holder.pop_back();
  }
  const toml::table& node = *tree.find(holder)->as_table();

  if (tree.is_inline_table(node)) {
    const size_t at = text_.find_last_not_of(" \t", tree.offset(node.source().end) - 2) + 1;
    const std::string entry = dotted + assignment(rest, value);
    splice({at, node.empty() ? tree.offset(node.source().end) - 1 : at},
           node.empty() ? " " + entry + " " : ", " + entry);
  } else if (table.empty() && rest.size() > 1) {
    splice({text_.size(), text_.size()}, tree.break_before(text_.size()) + newline + "[" +
                                             toml_key(std::get<std::string>(rest.front())) + "]" + newline +
                                             assignment({rest.begin() + 1, rest.end()}, value) + newline);
  } else if (!holder.empty() && tree.is_implied(node)) {
    std::string header;
    for (const auto& step : holder) {
      if (const auto* key = std::get_if<std::string>(&step)) {
        header += (header.empty() ? "" : ".") + toml_key(*key);
      }
    }
    const size_t at = tree.line_start(tree.offset(node.source().begin));
    splice({at, at}, "[" + header + "]" + newline + assignment(rest, value) + newline + newline);
  } else {
    const size_t end = tree.last_value_end(node, false);
    const size_t at = end == 0 ? tree.line_starts.front() : tree.next_line(end);
    splice({at, at}, tree.break_before(at) + dotted + assignment(rest, value) + newline);
  }
}

void TomlDocument::erase(const TomlPath& path) {
  const toml::node* node = tree_->find(path);
  if (!node) return;
  const std::shared_ptr<const Tree> tree = tree_;
  if (tree->is_section(*node) && node->is_array()) {
    for (int i = size(path); i-- > 0;) erase(path / i);
    return;
  }
  if (tree->is_section(*node) || tree->is_dotted(*node)) {
    // Its parts may lie anywhere in the file. What remains of a section is then one run of lines.
    for (const std::string& key : keys(path)) {
      if (tree->is_dotted(*node) || tree->is_section(*tree->find(path / key))) erase(path / key);
    }
    if (const toml::node* rest = tree_->find(path)) {
      Span span = tree_->whole_section(*rest);
      const std::string newline = tree_->newline();
      if (text_.substr(0, span.begin).ends_with(newline + newline)) span.begin -= newline.size();
      splice(span, "");
    }
    return;
  }

  TomlPath holder = parent_of(path);
  while (tree->is_dotted(*tree->find(holder))) holder.pop_back();
  Span span = tree->span(node->source());
  if (std::holds_alternative<std::string>(path.back())) span.begin = tree->key_span(path).begin;
  if (kind(holder) == Kind::table && !tree->is_inline_table(*tree->find(holder))) {
    splice({tree->line_start(span.begin), tree->next_line(span.end)}, "");
    return;
  }
  // One of the neighbouring commas goes with it.
  const size_t before = text_.find_last_of(",{[", span.begin - 1);
  const size_t after = text_.find_first_not_of(" \t", span.end);
  if (text_[after] == ',') {
    splice({text_.find_first_not_of(" \t\r\n", before + 1), text_.find_first_not_of(" \t", after + 1)}, "");
  } else {
    splice({text_[before] == ',' ? before : before + 1, span.end}, "");
  }
}

void TomlDocument::rename(const TomlPath& path, std::string_view key) {
  if (tree_->find(path)) splice(tree_->key_span(path), toml_key(key));
}

void TomlDocument::duplicate(const TomlPath& path) {
  const toml::node* node = tree_->find(path);
  if (!node) return;
  const bool section = tree_->is_section(*node);
  const Span span = section ? tree_->whole_section(*node) : tree_->span(node->source());
  const std::string separator = section ? tree_->break_before(span.end) + tree_->newline() : ", ";
  splice({span.end, span.end}, separator + text_.substr(span.begin, span.end - span.begin));
}

std::string toml_string(std::string_view text) {
  return toml_text(text);
}

std::string toml_value(std::string_view typed) {
  refuse_deep_keys(typed, "");
  try {
    // Inside an array a trailing comment cannot pass as part of the value, nor can a stray bracket outside
    // one.
    const toml::table parsed = toml::parse("v = [" + std::string(typed) + "]");
    const toml::array& values = *parsed["v"].as_array();
    const bool one_value = parsed.size() == 1 && values.size() == 1 && split_list(typed).size() == 1 &&
                           toml::parse("v = " + std::string(typed)).size() == 1;
    if (one_value && !values[0].is_date() && !values[0].is_time()) return std::string(typed);
  } catch (const toml::parse_error&) {
    return toml_string(typed);
  }
  return toml_string(typed);
}

std::vector<std::string> split_list(std::string_view typed) {
  std::vector<std::string> parts(1);
  int depth = 0;
  bool quoted = false;
  for (const char c : typed) {
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '(' || c == '[' || c == '{')) ++depth;
    if (!quoted && (c == ')' || c == ']' || c == '}')) --depth;
    if (c == ',' && depth == 0 && !quoted) {
      parts.emplace_back();
    } else if (c != ' ' || !parts.back().empty()) {
      parts.back() += c;
    }
  }
  for (std::string& part : parts) part.erase(part.find_last_not_of(' ') + 1);
  return parts;
}

}  // namespace kl
