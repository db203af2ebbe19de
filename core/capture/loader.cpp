#include "core/capture/loader.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>

#include "core/support/files.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

constexpr const char* loader_name = "libOpenCL.so.1";
constexpr const char* unique_name = "libOpenCL.so.with-layers";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// What the dynamic linker would load for the program, with that library first. It runs nothing.
std::string libraries_of(const std::string& program, const std::string& library,
                         const Environment& environment) {
  return run_process({{"/lib64/ld-linux-x86-64.so.2", "--preload", library, "--list", program}, environment})
      .output;
}

/// A script's programs are taken to have no search path of their own.
std::string loader_of(const std::string& program, const Environment& environment) {
  std::error_code absent;
  const std::string loader =
      loader_in(libraries_of(fs::canonical(find_program(program), absent), loader_name, environment));
  return loader.empty() ? loader_in(libraries_of("/bin/sh", loader_name, environment)) : loader;
}

/// The same for all of a library's names.
fs::path file_of(std::string library) {
  const std::string listing = contains(library, "/") ? "" : libraries_of("/bin/sh", library, {});
  const std::string arrow = '\t' + library + " => ";
  if (const std::size_t at = listing.find(arrow); at != std::string::npos)
    library = listing.substr(at + arrow.size(), listing.find(" (0x", at) - at - arrow.size());
  std::error_code absent;
  return fs::weakly_canonical(library, absent);
}

std::vector<fs::path> icd_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".icd" && entry.is_regular_file(absent)) files.push_back(entry.path());
  }
  return files;
}

/// Khronos's loader takes OCL_ICD_FILENAMES and then the vendors' folder. ocl-icd reads only a folder.
void list_drivers(const fs::path& folder, Environment& environment) {
  const std::string vendors = variable("OCL_ICD_VENDORS");
  std::vector<std::string> libraries = split(variable("OCL_ICD_FILENAMES"), ':');
  for (const fs::path& file : icd_files_in(vendors.empty() ? "/etc/OpenCL/vendors" : vendors))
    libraries.emplace_back(trim(read_file(file)));
  // ocl-icd would show a driver once for each of its names.
  std::set<fs::path> seen;
  std::erase_if(libraries, [&](const std::string& library) {
    return library.empty() || !seen.insert(file_of(library)).second;
  });
  make_folder(folder);
  for (std::size_t i = 0; i < libraries.size(); ++i)
    std::ofstream(folder / (std::to_string(i) + ".icd")).flush();
  // The file system decides the order in which they are read.
  const std::vector<fs::path> files = icd_files_in(folder);
  for (std::size_t i = 0; i < files.size(); ++i) std::ofstream(files[i]) << libraries[i] << '\n';
  environment["OCL_ICD_VENDORS"] = (folder / "").string();
  environment["OCL_ICD_FILENAMES"] = std::nullopt;
  environment["OCL_ICD_PLATFORM_SORT"] = "none";
}

void put_first(const char* name, const std::string& entry, Environment& environment) {
  const std::string rest = environment.contains(name) ? environment[name].value_or("") : variable(name);
  environment[name] = rest.empty() ? entry : entry + ':' + rest;
}

}  // namespace

std::string loader_in(const std::string& listing) {
  for (const std::string& line : split(listing, '\n')) {
    const std::size_t start = line.find('/');
    if (start != std::string::npos && contains(line, "/libOpenCL.so"))
      return line.substr(start, line.rfind(" (") - start);
  }
  return "";
}

bool has_layers(const fs::path& loader) {
  std::error_code absent;
  return fs::is_regular_file(loader, absent) && contains(read_file(loader), "OPENCL_LAYERS");
}

std::string loader_with_layers() {
  const std::array<fs::path, 4> folders{builtin_driver_path().replace_filename("kernel-lab"),
                                        "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"};
  const auto found =
      std::ranges::find_if(folders, [](const fs::path& folder) { return has_layers(folder / loader_name); });
  return found != folders.end() ? (*found / loader_name).string() : "";
}

void replace_loader(const std::string& program, const fs::path& folder, Environment& environment) {
  const std::string own = loader_of(program, environment);
  const std::string other = own.empty() || has_layers(own) ? "" : loader_with_layers();
  if (other.empty()) return;
  // A folder of its own, since the loader's neighbours may not suit the program.
  make_folder(folder / "loader");
  for (const char* name : {loader_name, "libOpenCL.so", unique_name})
    fs::create_symlink(other, folder / "loader" / name);
  put_first("LD_LIBRARY_PATH", folder / "loader", environment);
  // The program's RPATH comes before that. LD_PRELOAD cannot hold a path with a space.
  if (!has_layers(loader_of(program, environment)))
    put_first("LD_PRELOAD", contains(other, " ") ? unique_name : other, environment);
  if (!environment.contains("OCL_ICD_VENDORS")) list_drivers(folder / "vendors", environment);
}

}  // namespace kl
