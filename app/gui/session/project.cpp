#include "app/gui/session/project.h"

#include <QFileInfo>
#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "core/formats/experiment_file.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

namespace fs = std::filesystem;

// Longer than the gap between two keys of a word, and leaves the compiler most of 300 ms.
constexpr int typing_pause_ms = 120;
// A header that is not open is still opened by a click on one of its problems.
constexpr size_t most_open_files = 16;

QString choices_key(const fs::path& kernel) {
  return "choices/" + qs(content_hash(kernel.string()));
}

// The options, then each --set and --arg behind a letter that tells them apart.
void remember_choices(const fs::path& kernel, const Overrides& choices) {
  QStringList texts = {"o" + qs(choices.options)};
  for (const std::string& text : choices.sets) texts.push_back("s" + qs(text));
  for (const std::string& text : choices.args) texts.push_back("a" + qs(text));
  set_preference(choices_key(kernel), texts);
}

Overrides remembered_choices(const fs::path& kernel) {
  Overrides choices{.bare = true};
  for (const QString& entry : preference(choices_key(kernel)).toStringList()) {
    const std::string text = entry.mid(1).toStdString();
    if (entry.startsWith('o')) choices.options = text;
    if (entry.startsWith('s')) choices.sets.push_back(text);
    // A data file that has gone would keep the kernel from opening.
    if (entry.startsWith('a') && QFileInfo::exists(entry.section('(', 1).chopped(1)))
      choices.args.push_back(text);
  }
  return choices;
}

struct Parse {
  std::optional<Experiment> experiment;
  std::optional<Error> error;
};

}  // namespace

std::vector<Experiment> Target::to_build() const {
  if (!stored.empty()) return stored;
  return {is_bare_kernel() ? load_source(path, unsaved) : load_experiment(path, unsaved)};
}

std::vector<Experiment> Target::to_run(Lab& lab, const RunOptions& options,
                                       const std::stop_token& stop) const {
  return stored.empty() ? lab.open(path, is_bare_kernel() ? choices : Overrides{}, unsaved, options, stop)
                        : stored;
}

std::vector<Experiment> Target::to_build(Lab& lab, const std::stop_token& stop) const {
  if (is_bare_kernel())
    return {lab.read_kernel(path, choices, unsaved, {.devices = {builtin_device}}, stop).reading.source};
  std::vector<Experiment> experiments = to_build();
  for (Experiment& experiment : experiments) {
    lab.read_headers(experiment, stop);
    lab.bind_macros(experiment, stop);
  }
  return experiments;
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
  tried_.reset();
  choices_ = remembered_choices(path);
  source_ = {};
  macros_.clear();
  missing_headers_.clear();
  builtin_has_built_ = false;
  compiler_problems_.clear();
}

void Project::open(const fs::path& path, const Overlay& unsaved) {
  // A file that cannot be shown is refused before the present project is given up.
  if (!unsaved.contains(path)) read_text_file(path, {});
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
  return {path_, files_.unsaved(), stored_, choices_};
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

void Project::adopt_guesses(const Target& target, const std::vector<Experiment>& tried) {
  if (kind_ != Kind::kernel || target.path != path_ || tried.empty() || guesses_.empty()) return;
  tried_ = {tried.front().files, target.choices, tried};
  if (!guesses_are_tried()) return;
  const std::string shown = guesses_[chosen_guess_].variants.front().name;
  guesses_ = tried;
  const auto same = std::ranges::find_if(
      guesses_, [&](const Experiment& guess) { return find_named(guess.variants, shown); });
  choose_guess(same == guesses_.end() ? 0 : same - guesses_.begin());
}

void Project::set_choices(const Overrides& choices) {
  choices_ = choices;
  remember_choices(path_, choices);
  pause_.start(typing_pause_ms);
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
    const fs::path file = new_experiment_beside(path_);
    files_.edit(file, text);
    parser_.abandon();
    kind_ = Kind::experiment;
    path_ = file;
    emit parsed();
  }
}

void Project::add_file(const std::string& name, const std::string& text, int line) {
  const fs::path file = (folder() / name).lexically_normal();
  files_.edit(file, text);
  files_.go_to(file, line, 0);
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
      [lab = engine_.access().lab, experiment, stop = closing_.get_token(), choices = choices_,
       bare = kind_ == Kind::kernel, builtin_only = builtin_has_built_](const std::stop_token& stale) {
        // The first device is the built-in one.
        std::vector<std::string> devices;
        for (const Device& device : lab->discover(stop).devices) {
          if (devices.empty() || (!builtin_only && !contains(device.id, "@"))) devices.push_back(device.id);
        }
        if (devices.empty() || stale.stop_requested()) return Compilation{.source = experiment};
        return bare ? compile_kernel(*lab, experiment, choices, devices, stop)
                    : compile_experiment(*lab, experiment, devices, stop);
      },
      [this](Compilation result) {
        compiler_problems_ = std::move(result.problems);
        builtin_has_built_ = builtin_has_built_ || (result.by_builtin && !result.kernels.empty());
        // Text that was parsed since has a compilation of its own to come.
        if (!pause_.isActive() && !parser_.busy()) {
          experiment_->files = result.source.files;
          open_files(*experiment_);
        }
        // Clang says nothing of a macro that has a value.
        for (const MacroUse& known : macros_) {
          if (find_named(result.source.defines, known.name) && !find_named(result.macros, known.name))
            result.macros.push_back(known);
        }
        macros_ = std::move(result.macros);
        missing_headers_ = std::move(result.missing_headers);
        source_ = std::move(result.source);
        if (result.succeeded) {
          kernels_ = std::move(result.kernels);
          guesses_ = guesses_are_tried() ? tried_->guesses : std::move(result.guesses);
          if (chosen_guess_ >= guesses_.size()) chosen_guess_ = 0;
        }
        emit parsed();
        emit compiled();
      },
      [this](const QString& message) {
        compiler_problems_.clear();
        error_ = Error(message.toStdString());
        emit parsed();
        emit compiled();
      });
}

}  // namespace kl::gui
