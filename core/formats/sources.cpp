#include "core/formats/sources.h"

#include <functional>
#include <set>

#include "core/formats/experiment_file.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace fs = std::filesystem;
namespace {

/// Each include is written in full, guarded or not, so headers that include each other twice over multiply.
constexpr int most_inclusions = 10'000;

struct Directive {
  std::size_t begin = 0;  ///< The line's offsets, without its line end.
  std::size_t end = 0;
  int line = 0;
  std::string name;
  std::string rest;

  /// The file named by an #include, or "".
  std::string included() const {
    if (name != "include" || rest.size() < 3 || (rest[0] != '"' && rest[0] != '<')) return "";
    return rest.substr(1, rest.find(rest[0] == '<' ? '>' : '"', 1) - 1);
  }
};

/// `code` has no comments.
std::vector<Directive> directives_in(std::string_view code) {
  std::vector<Directive> directives;
  int number = 1;
  for (std::size_t begin = 0, end = 0; begin < code.size(); begin = end + 1, ++number) {
    end = std::min(code.find('\n', begin), code.size());
    std::string_view line = trim(code.substr(begin, end - begin));
    if (!line.starts_with('#') || line.ends_with('\\')) continue;
    line = trim(line.substr(1));
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if_not(line, is_word_character) - line.begin());
    directives.push_back(
        {begin, end, number, std::string(line.substr(0, length)), std::string(trim(line.substr(length)))});
  }
  return directives;
}

/// -I folders are relative to the working directory, as for any compiler; the experiment's own are relative
/// to it.
std::vector<std::string> search_path(const Experiment& experiment, std::string_view options) {
  std::vector<std::string> folders = experiment.include_dirs;
  const std::vector<std::string> words = split_words(options);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!words[i].starts_with("-I")) continue;
    const std::string folder = words[i].size() > 2    ? words[i].substr(2)
                               : i + 1 < words.size() ? words[++i]
                                                      : "";
    if (folder.empty()) continue;
    folders.push_back(folder);
    folders.push_back(
        fs::absolute(folder).lexically_proximate(fs::absolute(experiment.path).parent_path()).string());
  }
  folders.emplace_back(".");
  return folders;
}

std::string find_include(const std::string& name, const std::string& from,
                         const std::vector<std::string>& folders,
                         const std::function<bool(const std::string&)>& exists) {
  if (name.empty()) return "";
  if (std::string key = file_key((fs::path(from).parent_path() / name).string()); exists(key)) return key;
  for (const std::string& folder : folders) {
    if (std::string key = file_key((fs::path(folder) / name).string()); exists(key)) return key;
  }
  return "";
}

[[noreturn]] void too_deep(const Location& where) {
  throw Error(where, "",
              "includes are nested deeper than the limit of " + std::to_string(limits::include_depth));
}

[[noreturn]] void too_large(const std::string& file) {
  throw Error(
      {file}, "",
      "with its includes the source is larger than the limit of " + format_bytes(limits::source_bytes));
}

class Loader {
public:
  Loader(Experiment& experiment, const Overlay& overlay) : experiment_(experiment), overlay_(overlay) {}

  void load(const std::string& source, std::string_view options) {
    visited_.clear();
    bytes_ = 0;
    folders_ = search_path(experiment_, options);
    visit(file_key(source), 0);
  }

private:
  fs::path path_of(const std::string& key) const { return experiment_.path.parent_path() / key; }
  Overlay::const_iterator in_overlay(const std::string& key) const {
    return overlay_.find(fs::absolute(path_of(key)).lexically_normal());
  }

  void visit(const std::string& key, int depth) {
    if (!visited_.insert(key).second) return;
    if (!experiment_.files.contains(key)) {
      const auto edited = in_overlay(key);
      experiment_.files[key] = clean_text(
          edited != overlay_.end() ? edited->second : read_file(path_of(key), limits::source_bytes),
          path_of(key).string());
    }
    bytes_ += experiment_.files[key].size();
    if (bytes_ > limits::source_bytes) too_large(key);
    for (const Directive& directive : directives_in(without_comments(experiment_.files[key]))) {
      const std::string found =
          find_include(directive.included(), key, folders_, [&](const std::string& candidate) {
            std::error_code error;
            return in_overlay(candidate) != overlay_.end() || fs::is_regular_file(path_of(candidate), error);
          });
      if (found.empty()) continue;
      if (depth == limits::include_depth) too_deep({key, directive.line});
      visit(found, depth + 1);
    }
  }

  Experiment& experiment_;
  const Overlay& overlay_;
  std::vector<std::string> folders_;
  std::set<std::string> visited_;
  std::size_t bytes_ = 0;
};

class Expander {
public:
  Expander(const Experiment& experiment, std::string_view options)
      : files_(experiment.files), folders_(search_path(experiment, options)) {}

  std::string run(const std::string& key) {
    if (!files_.contains(key)) throw Error({key}, "", "the source is not among the experiment's files");
    expand(key);
    return std::move(out_);
  }

private:
  void mark(int line, const std::string& key) {
    out_ += "#line " + std::to_string(line) + " \"";
    for (const char c : key)
      out_ += c == '"' || c == '\\' ? std::string{'\\', c} : c == '\n' ? "\\n" : std::string{c};
    out_ += "\"\n";
  }

  void expand(const std::string& key) {
    const std::string& text = files_.at(key);
    if (out_.size() + text.size() > limits::source_bytes + (1 << 16))
      too_large(open_.empty() ? key : open_.front());
    const std::string code = without_comments(text);
    const std::vector<Directive> directives = directives_in(code);
    const auto is_once = [](const Directive& d) { return d.name == "pragma" && d.rest == "once"; };
    const bool once = std::ranges::any_of(directives, is_once);
    const std::string guard = "KL_INCLUDED_" + content_hash(key);
    if (once) out_ += "#ifndef " + guard + "\n#define " + guard + "\n";
    mark(1, key);
    open_.push_back(key);
    std::size_t copied = 0;
    bool shifted = false;
    for (const Directive& directive : directives) {
      const std::string found = find_include(directive.included(), key, folders_,
                                             [&](const std::string& k) { return files_.contains(k); });
      // A #line inside a skipped branch is skipped too, so each branch's end says where it is again.
      const bool ends_branch = shifted && has(std::array{"else", "elif", "endif"}, directive.name);
      if (found.empty() && !ends_branch && !is_once(directive)) continue;
      const std::string line = text.substr(directive.begin, directive.end - directive.begin);
      out_.append(text, copied, directive.begin - copied);
      const std::size_t hash = code.find('#', directive.begin) - directive.begin;
      out_ += line.substr(0, hash) + (ends_branch ? "#" + directive.name + " " + directive.rest : "") + "\n";
      // A file that includes itself can only be relying on its guard.
      if (!found.empty() && !has(open_, found)) {
        if (open_.size() > limits::include_depth) too_deep({key, directive.line});
        if (++inclusions_ > most_inclusions) {
          throw Error({open_.front()}, "",
                      "headers are included more often than the limit of " + std::to_string(most_inclusions) +
                          " times");
        }
        expand(found);
      }
      shifted = true;
      const bool opens_comment = line.rfind("/*") != std::string::npos &&
                                 !contains(line.substr(line.rfind("/*")), "*/") && !contains(line, "//");
      mark(directive.line + (opens_comment ? 0 : 1), key);
      if (opens_comment) out_ += "/*\n";
      copied = std::min(directive.end + 1, text.size());
    }
    out_.append(text, copied) += "\n\n";
    if (once) out_ += "#endif\n";
    open_.pop_back();
  }

  const std::map<std::string, std::string>& files_;
  std::vector<std::string> folders_;
  std::vector<std::string> open_;
  std::string out_;
  int inclusions_ = 0;
};

}  // namespace

std::string file_key(const std::string& path) {
  return fs::path(path).lexically_normal().string();
}

std::string without_comments(std::string_view text) {
  std::string code(text);
  for (std::size_t at = 0; (at = code.find_first_of("/\"'", at)) != std::string::npos;) {
    if (code[at] != '/') {
      const char quote = code[at++];
      while (at < code.size() && code[at] != quote && code[at] != '\n') at += code[at] == '\\' ? 2 : 1;
      ++at;
    } else if (code[at + 1] == '/' || code[at + 1] == '*') {
      const bool block = code[at + 1] == '*';
      const std::size_t close = code.find(block ? "*/" : "\n", at + 2);
      for (const std::size_t end = close == std::string::npos ? code.size() : close + (block ? 2 : 0);
           at < end; ++at) {
        if (code[at] != '\n') code[at] = ' ';
      }
    } else {
      ++at;
    }
  }
  return code;
}

std::string expand_source(const Experiment& experiment, const std::string& source, std::string_view options) {
  return Expander(experiment, options).run(file_key(source));
}

void load_sources(Experiment& experiment, const Overlay& overlay) {
  Loader loader(experiment, overlay);
  std::set<std::string> sources;
  if (!experiment.source.empty()) sources.insert(experiment.source);
  for (const Variant& variant : experiment.variants) {
    if (!variant.source.empty()) sources.insert(variant.source);
  }
  for (const std::string& source : sources) {
    loader.load(source, "");
    for (const FlagSet& set : experiment.flags) {
      if (contains(set.options, "-I")) loader.load(source, set.options);
    }
  }
  for (const Baseline& baseline : experiment.baselines) loader.load(baseline.source, "");
}

}  // namespace kl
