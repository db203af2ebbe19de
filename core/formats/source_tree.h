#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/experiment.h"

/// An experiment's files in a new folder, where a compiler finds them as it would in the user's own.
namespace kl {

/// Returns the folder that stands for the experiment's. It lies deep enough that "../x.h" stays under `root`.
/// `folders` are those for options_in_tree.
std::filesystem::path write_tree(const std::filesystem::path& root, const Files& files,
                                 const std::vector<std::string>& folders = {});

/// A key's path from that folder. An absolute one is moved inside.
std::string name_in_tree(const std::string& key);
/// The key in Experiment::files of a path, as an experiment or a compiler that worked in a tree spells it.
std::string file_key(const std::string& path);

/// The folders of the -I options, as written.
std::vector<std::string> include_folders(std::string_view options);
/// The options with -I for these keys in place of their own.
std::string options_in_tree(std::string_view options, const std::vector<std::string>& folders);

}  // namespace kl
