#include "core/capture/layer/header_copies.h"

#include "core/formats/source_tree.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace kl::layer {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> names_in(std::string_view text) {
  constexpr std::string_view word = "include";
  std::vector<std::string> names;
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t open = text.find_first_not_of(" \t(", at + word.size());
    if (open == std::string_view::npos || (text[open] != '"' && text[open] != '<')) continue;
    names.emplace_back(text.substr(open + 1, text.find_first_of("\">\n", open + 1) - open - 1));
  }
  return names;
}

class Copier {
public:
  explicit Copier(RecordedSource& source) : source_(source) {
    for (const std::string& folder : include_folders(source.options))
      folders_.push_back(fs::path(source.folder) / folder);
    folders_.emplace_back(source.folder);
  }

  /// `beside` is the folder of the file that holds the text, if it is in one.
  void copy_named_in(std::string_view text, const fs::path& beside) {
    for (const std::string& name : names_in(text)) {
      if (!beside.empty() && copy(beside / name)) continue;
      for (const fs::path& folder : folders_) {
        if (copy(folder / name)) break;
      }
    }
  }

private:
  /// Returns whether there is such a file.
  bool copy(const fs::path& named) {
    const fs::path path = named.lexically_normal();
    if (source_.copies.contains(path)) return true;
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) return false;
    if (size > room_) return true;
    room_ -= size;
    copy_named_in(source_.copies[path] = valid_utf8(read_file(path)), path.parent_path());
    return true;
  }

  RecordedSource& source_;
  std::vector<fs::path> folders_;
  std::uintmax_t room_ = limits::source_bytes;
};

}  // namespace

void copy_headers(RecordedSource& source) {
  source.copies.clear();
  Copier copier(source);
  copier.copy_named_in(source.text, {});
  for (const auto& header : source.headers) copier.copy_named_in(header.second, {});
}

}  // namespace kl::layer
