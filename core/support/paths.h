#pragma once

#include <filesystem>
#include <string>
#include <string_view>

/// Where the product's files are. The build tree and an installation have one layout under a prefix:
///   bin/kernel-lab, bin/kernel-lab-gui, bin/kernel-lab-worker, lib/libkernel-lab-cpu.so,
///   share/kernel-lab/kernels/, share/kernel-lab/resources/
/// The prefix is the parent of the running executable's folder, so an installation can be moved.
namespace kl {

std::string_view lab_version();

std::filesystem::path program_path(std::string_view name);
std::filesystem::path builtin_driver_path();
std::filesystem::path kernels_folder();
std::filesystem::path resources_folder();

/// kernel-lab/ under $XDG_CONFIG_HOME, $XDG_DATA_HOME and $XDG_CACHE_HOME. None is created here.
std::filesystem::path config_folder();
std::filesystem::path data_folder();
std::filesystem::path cache_folder();

std::string home_folder();
/// The text with "~" in place of the home folder, wherever a path leads through that.
std::string without_home(std::string_view text, std::string_view home = home_folder());
/// The path that a leading "~" stands for.
std::filesystem::path with_home(const std::string& path);

}  // namespace kl
