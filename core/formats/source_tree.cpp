#include "core/formats/source_tree.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <fstream>

#include "core/support/files.h"
#include "core/support/text.h"

namespace kl {
namespace fs = std::filesystem;
namespace {

/// The folder in a tree that stands for "/".
constexpr std::string_view root_name = "%";

/// Some drivers take no quotes in -I, so a folder that would need them also has a link by this name.
std::string unquoted(const std::string& name) {
  return boost::replace_all_copy(boost::replace_all_copy(name, " ", "%_"), "'", "%^");
}

struct SortedOptions {
  std::vector<std::string> folders;
  std::vector<std::string> others;  ///< With their quotes, which each driver reads in its own way.
};

SortedOptions sort_options(std::string_view options) {
  SortedOptions sorted;
  const std::vector<Word> words = shell_words(options);
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->value == "-I" && word + 1 != words.end()) {
      sorted.folders.push_back((++word)->value);
    } else if (word->value != "-I" && word->value.starts_with("-I")) {
      sorted.folders.push_back(word->value.substr(2));
    } else {
      sorted.others.push_back(word->spelling);
    }
  }
  return sorted;
}

}  // namespace

fs::path write_tree(const fs::path& root, const Files& files, const std::vector<std::string>& folders) {
  fs::path inner;
  const auto make_room = [&](const fs::path& name) {
    while (std::ranges::count(name, "..") > std::ranges::distance(inner)) inner /= "inner";
  };
  for (const auto& file : files) {
    const fs::path name = name_in_tree(file.first);
    if (!name.has_filename() || name.filename() == ".." || contains(file.first, {"\0", 1}))
      throw Error("cannot copy '" + file.first + "': it is not the name of a file");
    make_room(name);
  }
  for (const std::string& key : folders) make_room(name_in_tree(key));
  make_folder(root / inner);
  for (const auto& [key, bytes] : files) {
    const fs::path path = (root / inner / name_in_tree(key)).lexically_normal();
    make_folder(path.parent_path());
    if (!(std::ofstream(path, std::ios::binary) << bytes).flush())
      throw Error("cannot write " + path.string());
  }
  // Even one without a header may be on the way to another, as in "../x.h".
  for (const std::string& key : folders) {
    fs::path path = root;
    for (const fs::path& name : (inner / name_in_tree(key)).lexically_normal()) {
      std::error_code is_there;
      fs::create_directory(path / name, is_there);
      if (unquoted(name) != name) fs::create_symlink(name, path / unquoted(name), is_there);
      path /= name;
    }
  }
  return root / inner;
}

std::string name_in_tree(const std::string& key) {
  return std::string(key.starts_with('/') ? root_name : "") + fs::path(key).lexically_normal().string();
}

std::string file_key(const std::string& path) {
  const std::string key =
      fs::path(boost::replace_all_copy(boost::replace_all_copy(path, "%_", " "), "%^", "'"))
          .lexically_normal();
  return key.substr(key.starts_with(std::string(root_name) + "/") ? root_name.size() : 0);
}

std::vector<std::string> include_folders(std::string_view options) {
  return sort_options(options).folders;
}

std::string options_in_tree(std::string_view options, const std::vector<std::string>& folders) {
  std::string text;
  for (const std::string& folder : folders) text += "-I " + unquoted(name_in_tree(folder)) + " ";
  return text + join(sort_options(options).others, " ");
}

}  // namespace kl
