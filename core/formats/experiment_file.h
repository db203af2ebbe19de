#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>
#include "core/experiment/overrides.h"

/// Reading and writing experiments. Nothing here runs code or writes a file. Mistakes throw Error with
/// the file, line and key.
namespace kl {

inline constexpr int experiment_format = 1;

/// Parses and validates the TOML alone: `files` stays empty.
Experiment parse_experiment(std::string_view text, const std::filesystem::path& path);

/// A source or header as clean text.
std::string read_text_file(const std::filesystem::path& path, const Overlay& overlay);

/// The keys of the sources that the experiment itself names, baselines' included.
std::set<std::string> main_sources(const Experiment& experiment);

/// Puts those in `files`.
void load_sources(Experiment& experiment, const Overlay& overlay = {});

/// parse_experiment, then load_sources.
Experiment load_experiment(const std::filesystem::path& path, const Overlay& overlay = {});

/// An experiment with only a source: enough for Lab::build and Lab::signatures.
Experiment load_source(const std::filesystem::path& path, const Overlay& overlay = {});

/// TOML that parses back to the same experiment. Assumptions become its opening comment.
std::string to_toml(const Experiment& experiment);
/// A macro's value under [defines].
std::string to_toml(const NamedExpression& define);

/// The experiment that was saved beside a kernel file and has it as its source: NAME.toml, NAME-2.toml and so
/// on, or experiment.toml. Empty when there is none.
std::filesystem::path experiment_beside(const std::filesystem::path& kernel_file);
/// The first of those names that is free.
std::filesystem::path new_experiment_beside(const std::filesystem::path& kernel_file);

struct LibraryEntry {
  std::string name;
  std::string title;
  std::string description;
  Question question = Question::devices;
  std::filesystem::path path;  ///< kernels/NAME/experiment.toml
};

/// The bundled experiments, by name.
std::vector<LibraryEntry> list_library();

/// The file that a TARGET means: an existing file, a folder with experiment.toml, or a library name.
std::filesystem::path resolve_target(const std::string& target);

}  // namespace kl
