#include "app/gui/session/project.h"

#include "app/gui/support/text.h"
#include "core/formats/experiment_file.h"
#include "core/run/guess/guess.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

namespace fs = std::filesystem;

// Longer than the gap between two keys of a word, and leaves the compiler most of 300 ms.
constexpr int typing_pause_ms = 120;
// A header that is not open is still opened by a click on one of its problems.
constexpr size_t most_open_files = 16;

struct Parse {
  std::optional<Experiment> experiment;
  std::optional<Error> error;
};

}  // namespace

struct Project::Compilation {
  bool succeeded = true;
  Files files;
  std::vector<Problem> problems;
  std::vector<KernelSignature> kernels;
  std::vector<Experiment> guesses;
  std::optional<Error> error;
};

std::vector<Experiment> Target::to_build() const {
  if (!stored.empty()) return stored;
  return {is_bare_kernel() ? load_source(path, unsaved) : load_experiment(path, unsaved)};
}

std::vector<Experiment> Target::to_run(Lab& lab, const RunOptions& options,
                                       const std::stop_token& stop) const {
  return is_bare_kernel() ? lab.open(path, {}, unsaved, options, stop) : to_build();
}

std::vector<Problem> problems_of(const std::vector<Diagnostic>& diagnostics, const Experiment& experiment,
                                 const fs::path& folder, const QString& source) {
  std::vector<Problem> problems;
  for (const Diagnostic& diagnostic : diagnostics) {
    const Location& at = diagnostic.location;
    const bool own = experiment.files.contains(at.file);
    problems.push_back({diagnostic.severity,
                        own ? (folder / at.file).lexically_normal() : fs::path(),
                        own ? at.line : 0,
                        at.column,
                        qs(diagnostic.message),
                        {source}});
  }
  return problems;
}

Project::Project(Engine& engine, OpenFiles& files) : engine_(engine), files_(files) {
  pause_.setSingleShot(true);
  pause_.setTimerType(Qt::PreciseTimer);
  connect(&pause_, &QTimer::timeout, this, &Project::parse);
  connect(this, &Project::edited, this, [this] { pause_.start(typing_pause_ms); });
  connect(this, &Project::saved, this, [this] { pause_.start(typing_pause_ms); });
}

Project::~Project() {
  closing_.request_stop();
}

void Project::reset(Kind kind, const fs::path& path) {
  parser_.abandon();
  compiler_.abandon();
  files_.close_all();
  kind_ = kind;
  path_ = path;
  stored_.clear();
  experiment_.reset();
  error_.reset();
  kernels_.clear();
  guesses_.clear();
  chosen_guess_ = 0;
  compiler_problems_.clear();
}

void Project::open(const fs::path& path, const Overlay& unsaved) {
  // A file that cannot be shown is refused before the present project is given up.
  if (!unsaved.contains(path)) clean_text(read_file(path, limits::source_bytes), path);
  reset(path.extension() == ".toml" ? Kind::experiment : Kind::kernel, path);
  if (kind_ == Kind::experiment) {
    try {
      const Experiment experiment = load_experiment(path, unsaved);
      if (!experiment.source.empty()) files_.add((folder() / experiment.source).lexically_normal());
    } catch (const Error& error) {
      error_ = error;
    }
  }
  files_.add(path);
  for (const auto& [file, bytes] : unsaved) files_.edit(file, bytes);
  emit opened();
  emit parsed();
  pause_.start(0);
}

void Project::open_stored(const fs::path& path, std::vector<Experiment> experiments) {
  reset(Kind::results, path);
  stored_ = std::move(experiments);
  emit opened();
  if (!stored_.empty()) show_stored(stored_.front().name);
}

void Project::show_stored(const std::string& name) {
  const auto found = std::ranges::find(stored_, name, &Experiment::name);
  if (found == stored_.end() || (experiment_ && experiment_->name == name)) return;
  experiment_ = *found;
  files_.close_all();
  const auto show = [this](const std::string& file, const std::string& text) {
    const fs::path shown = (folder() / file).lexically_normal();
    if (files_.count() < most_open_files) files_.add_read_only(shown, text);
  };
  if (found->files.contains(found->source)) show(found->source, found->files.at(found->source));
  show("experiment.toml", found->text);
  for (const auto& [file, text] : found->files) show(file, text);
  emit parsed();
}

Experiment Project::with_headers() const {
  Experiment experiment = target().to_build().front();
  if (experiment_) experiment.files.insert(experiment_->files.begin(), experiment_->files.end());
  return experiment;
}

Target Project::target() const {
  return {path_, files_.unsaved(), stored_};
}

const Experiment* Project::experiment() const {
  if (kind_ == Kind::kernel) return chosen_guess_ < guesses_.size() ? &guesses_[chosen_guess_] : nullptr;
  return experiment_ ? &*experiment_ : nullptr;
}

const std::map<std::string, std::string>* Project::parsed_files() const {
  const bool pending = kind_ != Kind::results && (pause_.isActive() || parser_.busy());
  return experiment_ && !error_ && !pending ? &experiment_->files : nullptr;
}

void Project::choose_guess(size_t index) {
  chosen_guess_ = index;
  emit parsed();
}

std::vector<Problem> Project::problems() const {
  std::vector<Problem> problems = compiler_problems_;
  if (error_) {
    const Location& at = error_->location();
    const std::string key = error_->key().empty() ? "" : error_->key() + ": ";
    problems.push_back({Severity::error, at.file.empty() ? path_ : (folder() / at.file).lexically_normal(),
                        at.line, at.column, qs(key + error_->message())});
  }
  return problems;
}

std::string Project::experiment_text() const {
  if (kind_ == Kind::experiment) return valid_utf8(files_.text_of(path_));
  return experiment() ? experiment()->text : "";
}

void Project::set_experiment_text(const std::string& text) {
  if (kind_ == Kind::experiment) {
    files_.edit(path_, text);
  } else if (kind_ == Kind::kernel) {
    fs::path file = fs::path(path_).replace_extension(".toml");
    for (int number = 2; fs::exists(file); ++number) {
      file = folder() / (path_.stem().string() + "-" + std::to_string(number) + ".toml");
    }
    files_.edit(file, text);
    parser_.abandon();
    kind_ = Kind::experiment;
    path_ = file;
    emit parsed();
  }
}

void Project::add_file(const std::string& name, const std::string& text) {
  files_.edit(folder() / name, text);
  files_.go_to(folder() / name, 0, 0);
}

void Project::parse() {
  if (kind_ != Kind::kernel && kind_ != Kind::experiment) return;
  parser_.start(
      [target = target()](const std::stop_token&) {
        try {
          return Parse{.experiment = std::move(target.to_build().front())};
        } catch (const Error& error) {
          return Parse{.error = error};
        }
      },
      [this](Parse result) {
        error_ = std::move(result.error);
        if (result.experiment) {
          // The last text's headers stand until the compiler has named this one's.
          Files known = experiment_ ? experiment_->files : Files{};
          experiment_ = result.experiment;
          experiment_->files.merge(known);
          open_files(*experiment_);
        }
        emit parsed();
        if (result.experiment && !error_) {
          compile(*result.experiment);
        } else {
          emit compiled();
        }
      },
      [this](const QString& message) {
        error_ = Error(message.toStdString());
        emit parsed();
      });
}

void Project::open_files(const Experiment& experiment) {
  std::vector<fs::path> wanted = {path_};
  for (const auto& file : experiment.files) wanted.push_back((folder() / file.first).lexically_normal());
  files_.close_all_but(wanted);
  try {
    for (const fs::path& file : wanted) {
      if (files_.count() < most_open_files) files_.add(file);
    }
  } catch (const Error& error) {
    error_ = error;
  }
}

void Project::compile(const Experiment& experiment) {
  compiler_.start(
      [lab = engine_.access().lab, experiment, folder = folder(), stop = closing_.get_token(),
       bare = kind_ == Kind::kernel](const std::stop_token& stale) {
        Compilation result{.files = experiment.files};
        const Inventory inventory = lab->discover(stop);
        if (inventory.devices.empty() || stale.stop_requested()) return result;
        Experiment source = experiment;
        lab->read_headers(source, stop);
        result.files = source.files;
        // The first device is the built-in one. One flag set is enough to find mistakes.
        Experiment lean = source;
        lean.baselines.clear();
        const auto general = std::ranges::find_if(source.flags, [](const FlagSet& set) {
          return set.only.devices.empty() && set.only.extensions.empty();
        });
        lean.flags = {general == source.flags.end() ? FlagSet{.name = "default"} : *general};
        for (const BuildResult& built : lab->build(lean, {.devices = {inventory.devices.front().id}}, stop)) {
          result.succeeded = result.succeeded && !is_failure(built.status);
          std::ranges::copy(problems_of(built.build.diagnostics, source, folder, qs(built.device)),
                            std::back_inserter(result.problems));
          std::ranges::copy(built.kernels, std::back_inserter(result.kernels));
        }
        if (!bare) return result;
        for (const KernelSignature& kernel : result.kernels) {
          try {
            result.guesses.push_back(guess_experiment(source, kernel));
          } catch (const Error& error) {
            result.error = error;
          }
        }
        return result;
      },
      [this](Compilation result) {
        compiler_problems_ = std::move(result.problems);
        if (result.error) error_ = result.error;
        // Text that was parsed since has a compilation of its own to come.
        if (!pause_.isActive() && !parser_.busy()) {
          experiment_->files = std::move(result.files);
          open_files(*experiment_);
        }
        if (result.succeeded) {
          kernels_ = std::move(result.kernels);
          guesses_ = std::move(result.guesses);
          if (chosen_guess_ >= guesses_.size()) chosen_guess_ = 0;
        }
        emit parsed();
        emit compiled();
      },
      [this](const QString& message) {
        compiler_problems_ = {{.message = message}};
        emit compiled();
      });
}

}  // namespace kl::gui
