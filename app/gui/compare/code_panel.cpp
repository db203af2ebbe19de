#include "app/gui/compare/code_panel.h"

#include <QComboBox>
#include <span>

#include "app/gui/compare/diff_panel.h"
#include "app/gui/editor/editor_tabs.h"
#include "app/gui/session/session.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/formats/source_tree.h"

namespace kl::gui {
namespace {

bool launches(const std::vector<Step>& steps, const std::string& kernel) {
  return std::ranges::any_of(
      steps, [&](const Step& step) { return step.kernel == kernel || launches(step.steps, kernel); });
}

}  // namespace

CodePanel::CodePanel(Session& session, EditorTabs& editors)
    : SelectionPanel(session.results),
      session_(session),
      editors_(editors),
      language_(make_combo_box("code_language", "The kind of generated code")),
      title_(new ElidedLabel("muted")),
      view_(new CodeView(Language::assembly)),
      state_(new EmptyState(view_, {})) {
  view_->setObjectName("generated_code");
  title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  QHBoxLayout* heading = row_of({title_, language_}, 4);
  heading->setContentsMargins(8, 2, 4, 2);
  heading->setStretchFactor(title_, 1);
  heading->addStrut(language_->sizeHint().height());
  QVBoxLayout* column = column_in(this);
  column->addLayout(heading);
  column->addWidget(state_);
  setFocusProxy(view_);

  connect(language_, &QComboBox::textActivated, this, [this](const QString& language) {
    wanted_language_ = language;
    show_build(shown_, files_);
  });
  // Diagnostics come first: generating code holds the driver for longer than a check of the text.
  constexpr int pause_ms = 200;
  pause_.setSingleShot(true);
  pause_.setInterval(pause_ms);
  connect(&pause_, &QTimer::timeout, this, &CodePanel::follow_typing);
  connect(&session_.project, &Project::compiled, &pause_, qOverload<>(&QTimer::start));
  connect(&editors_, &EditorTabs::edited, &pause_, &QTimer::stop);
  connect(&session_.project, &Project::opened, this, [this] {
    is_live_ = false;
    refresh();
  });
  connect(&editors_, &EditorTabs::edited, this, [this] { link(false); });
  connect(&session_.project, &Project::parsed, this, [this] { link(matches_text()); });
  connect(&editors_, &EditorTabs::cursor_moved, this, &CodePanel::follow_source);
  connect(&editors_, &EditorTabs::cursor_moved, this, [this] {
    const Variant* variant = is_live_ ? variant_at_cursor().second : nullptr;
    if (variant && variant->name != live_variant_) pause_.start();
  });
  connect(view_, &QsciScintilla::cursorPositionChanged, this, &CodePanel::follow_code);
}

void CodePanel::refresh() {
  const Cell* cell = results_.current();
  if (!cell && is_live_) return;
  if (!cell) pause_.start();
  generator_.abandon();
  is_live_ = false;
  label_ = cell ? qs(results_.outcome()->label(results_.selection().back())) : "Generated code";
  const bool has_code = cell && cell->build && !cell->build->listings.empty();
  if (has_code && cell->build == shown_) {
    link(matches_text());
    return;
  }
  show_build(has_code ? cell->build : nullptr,
             has_code ? results_.outcome()->sources(results_.selection().back()) : files_);
  if (!has_code) {
    state_->show_hint(
        !cell ? "The code appears here once a kernel compiles. After a run it is the selected cell's."
        : !cell->build || cell->status == Status::build_failed ? "This cell has no built code."
        : cell->dropped && !cell->build->code_hash.empty()
            ? "A search keeps the code of its starting point and of its best few tries, once it has ended."
            : "This driver shows no generated code. Select a cell of the built-in device for "
              "assembly and IR, or of an NVIDIA GPU for PTX.");
  }
}

// Between kernels it stays the one on view. Both are null without an experiment.
std::pair<const Experiment*, const Variant*> CodePanel::variant_at_cursor() const {
  const Project& project = session_.project;
  const Experiment* shown = project.experiment();
  if (!shown || shown->variants.empty()) return {};
  const auto kernel = std::ranges::find_if(project.kernels(), [&](const KernelSignature& each) {
    const Definition& place = each.outline.definition;
    const SourceEditor* editor = editors_.current();
    return editor && editor->path() == (project.folder() / place.file).lexically_normal() &&
           editor->cursor_line() >= place.first_line && editor->cursor_line() <= place.last_line;
  });
  std::pair chosen(shown, &shown->variants.front());
  const bool is_bare = project.kind() == Project::Kind::kernel;
  for (const Experiment& experiment : is_bare ? std::span(project.guesses()) : std::span(shown, 1)) {
    for (const Variant& variant : experiment.variants) {
      if (kernel != project.kernels().end() && launches(variant.steps, kernel->name))
        return {&experiment, &variant};
      if (variant.name == live_variant_) chosen = {&experiment, &variant};
    }
  }
  return chosen;
}

void CodePanel::follow_typing() {
  const Project& project = session_.project;
  const bool is_editable =
      project.kind() == Project::Kind::kernel || project.kind() == Project::Kind::experiment;
  if (!isVisible() || !is_editable || !project.experiment() || !project.parsed_files() ||
      session_.runner.busy())
    return;
  // A bare kernel's guess is of the last text that compiled.
  if (project.experiment()->files != *project.parsed_files() ||
      (results_.current() && session_.results_match_text() && !is_live_))
    return;
  const auto [whole, wanted] = variant_at_cursor();
  if (!wanted) return;
  Experiment experiment = *whole;
  std::swap(experiment.variants.front(), experiment.variants[wanted - whole->variants.data()]);
  generator_.start(
      [lab = session_.engine.access().lab, experiment](const std::stop_token&) {
        Experiment bound = experiment;
        lab->bind_macros(bound);
        return std::make_shared<const Build>(lab->generate_code(bound));
      },
      [this, experiment](std::shared_ptr<const Build> build) {
        if (build->listings.empty()) return;
        const Variant& variant = experiment.variants.front();
        std::vector<std::string> files{file_key(variant.source.empty() ? experiment.source : variant.source)};
        for (const auto& file : experiment.files) {
          if (file.first != files.front()) files.push_back(file.first);
        }
        is_live_ = true;
        live_files_ = experiment.files;
        live_variant_ = variant.name;
        label_ = qs("builtin · " + variant.name + " · as typed");
        show_build(std::move(build), std::move(files));
      },
      [this](const QString& message) { state_->show_hint(message); });
}

bool CodePanel::matches_text() const {
  const Files* text = session_.project.parsed_files();
  return is_live_ ? text && *text == live_files_ : session_.results_match_text();
}

void CodePanel::show_build(std::shared_ptr<const Build> build, std::vector<std::string> files) {
  job_.abandon();
  origins_.clear();
  link(false);
  shown_ = std::move(build);
  files_ = std::move(files);
  language_->setVisible(shown_ != nullptr);
  if (!shown_) return;
  language_->clear();
  for (const Listing& listing : shown_->listings) language_->addItem(listing_caption(listing.language));
  language_->setCurrentText(wanted_language_);
  job_.start([build = shown_, index = language_->currentIndex(),
              files = files_](const std::stop_token&) { return map_code(build->listings[index], files); },
             [this](CodeMap map) {
               view_->set_bytes(map.text);
               origins_ = std::move(map.origins);
               state_->show_content();
               // Constants come first in a listing, and say little.
               const auto code = std::ranges::find_if(
                   origins_, [](const CodeMap::Origin& origin) { return origin.file >= 0; });
               if (code != origins_.end())
                 view_->setFirstVisibleLine(std::max(static_cast<int>(code - origins_.begin()) - 1, 0));
               link(matches_text());
             },
             [this](const QString& message) { state_->show_hint(message); });
}

SourceEditor* CodePanel::editor_of(int file) const {
  return file < 0 ? nullptr : editors_.find((session_.project.folder() / files_[file]).lexically_normal());
}

void CodePanel::link(bool linked) {
  title_->set_text(label_ + (!linked && !origins_.empty() ? " · before your edits" : ""));
  linked = linked && !origins_.empty();
  if (std::exchange(linked_, linked) == linked) return;
  for (SourceEditor* editor : editors_.editors()) editor->set_shades({});
  view_->set_shades({});
  if (!linked) return;

  std::vector<int> shades;
  std::vector<std::vector<int>> source_shades(files_.size());
  for (const CodeMap::Origin& origin : origins_) {
    shades.push_back(origin.file < 0 ? -1 : CodeView::band_of(origin.line));
    constexpr int most_lines = 1 << 24;  // no source is longer, whatever a listing claims
    if (origin.file < 0 || origin.line > most_lines) continue;
    std::vector<int>& lines = source_shades[origin.file];
    lines.resize(std::max<size_t>(lines.size(), origin.line), -1);
    lines[origin.line - 1] = shades.back();
  }
  view_->set_shades(std::move(shades));
  for (int file = 0; file < std::ssize(files_); ++file) {
    if (SourceEditor* editor = editor_of(file)) editor->set_shades(std::move(source_shades[file]));
  }
  follow_source();
}

void CodePanel::follow_source() {
  SourceEditor* editor = editors_.current();
  if (!linked_ || !editor || view_->hasFocus()) return;
  int file = static_cast<int>(files_.size()) - 1;
  while (file >= 0 && editor_of(file) != editor) --file;
  const CodeMap::Origin wanted{file, editor->cursor_line()};
  constexpr size_t most_marked = 2000;
  std::vector<int> lines;
  for (size_t i = 0; i < origins_.size() && lines.size() < most_marked; ++i) {
    if (origins_[i] == wanted) lines.push_back(static_cast<int>(i) + 1);
  }
  editor->set_linked({});
  view_->set_linked(lines);
  if (!lines.empty()) view_->reveal(lines.front());
}

void CodePanel::follow_code() {
  const auto line = static_cast<size_t>(view_->cursor_line());
  if (!linked_ || !view_->hasFocus() || line > origins_.size()) return;
  const CodeMap::Origin origin = origins_[line - 1];
  view_->set_linked({static_cast<int>(line)});
  for (SourceEditor* editor : editors_.editors()) editor->set_linked({});
  if (SourceEditor* editor = editor_of(origin.file)) {
    editors_.activate(editor->path());
    editor->set_linked({origin.line});
    editor->reveal(origin.line);
  }
}

}  // namespace kl::gui
