#pragma once

#include <QTimer>
#include <optional>

#include "app/gui/session/compilation.h"
#include "app/gui/session/engine.h"
#include "app/gui/session/open_files.h"
#include "app/gui/session/problem.h"
#include "core/editing/toml_document.h"

namespace kl::gui {

// The text of a project at one moment, as a value for a background job.
struct Target {
  std::filesystem::path path;
  Overlay unsaved;
  std::vector<Experiment> stored;  // of a results file, which has no files of its own
  Overrides choices;               // of a bare kernel

  bool is_bare_kernel() const { return stored.empty() && path.extension() != ".toml"; }
  // Enough to build. These throw Error.
  std::vector<Experiment> to_build() const;
  std::vector<Experiment> to_build(Lab& lab, const std::stop_token& stop) const;  // with headers and macros
  std::vector<Experiment> to_run(Lab& lab, const RunOptions& options, const std::stop_token& stop) const;
};

// What is open: a bare kernel, an experiment or a results file. It keeps each of its files open, and
// parses and compiles their text whenever typing pauses. It never runs a kernel.
class Project : public QObject {
  Q_OBJECT

public:
  enum class Kind { none, kernel, experiment, results };

  Project(Engine& engine, OpenFiles& files);
  ~Project() override;

  // A kernel or experiment file, with `unsaved` text laid over its files. Throws Error.
  void open(const std::filesystem::path& path, const Overlay& unsaved = {});
  // Shows the sources of one of the experiments of a results file.
  void open_stored(const std::filesystem::path& path, std::vector<Experiment> experiments);
  void show_stored(const std::string& name);

  Kind kind() const { return kind_; }
  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path folder() const { return path_.parent_path(); }
  Target target() const;
  // The present text, with the headers that the compiler last named. Throws Error.
  Experiment with_headers() const;

  // As last parsed without a mistake; for a bare kernel, the guess. Null until there is one.
  const Experiment* experiment() const;
  // The sources as they are now; null while an edit has not been parsed.
  const std::map<std::string, std::string>* parsed_files() const;
  const std::optional<Error>& error() const { return error_; }
  // Of the last text that compiled.
  const std::vector<KernelSignature>& kernels() const { return kernels_; }
  const std::vector<Experiment>& guesses() const { return guesses_; }
  size_t chosen_guess() const { return chosen_guess_; }
  void choose_guess(size_t index);
  // Guesses that were tried for `target`. They stand until its text or choices change.
  void adopt_guesses(const Target& target, const std::vector<Experiment>& tried);
  bool guesses_are_tried() const {
    return tried_ && tried_->choices == choices_ && tried_->files == source_.files;
  }

  // What the user has set for a bare kernel, which is guessed anew with it. It is remembered for the file.
  const Overrides& choices() const { return choices_; }
  void set_choices(const Overrides& choices);
  // The macros that the source lacks or tests.
  const std::vector<MacroUse>& macros() const { return macros_; }
  const std::vector<Include>& missing_headers() const { return missing_headers_; }
  // A bare kernel's source, with the macros that were given or proposed.
  const Experiment& source() const { return source_; }

  // The mistakes in the present text.
  std::vector<Problem> problems() const;

  // The experiment's TOML as it is now; empty when there is none yet.
  std::string experiment_text() const;
  // Replaces it, as an edit of its open file. A bare kernel first becomes an experiment with a file beside
  // it.
  void set_experiment_text(const std::string& text);
  // The present text of one of the open sources.
  std::string source_text(const std::string& key) const {
    return files_.text_of((folder() / key).lexically_normal());
  }
  // Gives a file this text, and brings it to the front at that line. It need not exist yet.
  void add_file(const std::string& name, const std::string& text, int line = 0);

signals:
  // Whoever holds the open files emits these two.
  void edited();
  void saved();
  // Another file is the project now.
  void opened();
  // The experiment, its error or the kernels may have changed.
  void parsed();
  // The compiler has seen the present text.
  void compiled();

private:
  struct Tried {
    Files files;
    Overrides choices;
    std::vector<Experiment> guesses;
  };

  void reset(Kind kind, const std::filesystem::path& path);
  void parse();
  void compile(const Experiment& experiment);
  void open_files(const Experiment& experiment);

  Engine& engine_;
  OpenFiles& files_;
  Kind kind_ = Kind::none;
  std::filesystem::path path_;
  std::vector<Experiment> stored_;
  std::optional<Experiment> experiment_;
  std::optional<Error> error_;
  std::vector<KernelSignature> kernels_;
  std::vector<Experiment> guesses_;
  size_t chosen_guess_ = 0;
  std::optional<Tried> tried_;
  Overrides choices_;
  Experiment source_;
  std::vector<MacroUse> macros_;
  std::vector<Include> missing_headers_;
  // Asking the other drivers takes long, so it stops once the built-in one has built the source.
  bool builtin_has_built_ = false;
  std::vector<Problem> compiler_problems_;
  QTimer pause_;
  // A stale compilation is left to finish, because stopping it would cost the warm worker.
  std::stop_source closing_;
  Background parser_, compiler_;
};

}  // namespace kl::gui
