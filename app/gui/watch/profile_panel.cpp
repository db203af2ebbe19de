#include "app/gui/watch/profile_panel.h"

#include <QtWidgets>

#include "app/gui/editor/editor_tabs.h"
#include "app/gui/session/session.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/analysis/differences.h"
#include "core/formats/gpu_catalogue.h"
#include "core/presentation/findings.h"
#include "core/presentation/profile_text.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

const char* const no_profile =
    "Profile (Shift+F6) says what each line costs on a GPU and what to change. It needs no GPU.";

}  // namespace

ProfilePanel::ProfilePanel(Session& session, EditorTabs& editors)
    : session_(session),
      editors_(editors),
      gpu_(make_combo_box("profile_gpu", "The GPU to count for")),
      launch_(make_combo_box("profile_launch", "The launch on view")),
      advice_(new QListWidget),
      lines_(new QTableWidget) {
  gpu_->addItem("Installed GPU, or H100");
  for (const Gpu& gpu : known_gpus()) gpu_->addItem(qs(gpu.name + " · " + gpu.title), qs(gpu.name));
  launch_->setMaximumWidth(320);
  advice_->setObjectName("profile_advice");
  advice_->setWordWrap(true);
  advice_->setSpacing(2);
  advice_->setResizeMode(QListView::Adjust);
  advice_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  advice_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  lines_->setObjectName("profile_lines");
  set_up_table(lines_);
  lines_->setSelectionBehavior(QAbstractItemView::SelectRows);
  lines_->horizontalHeader()->setStretchLastSection(true);
  QSplitter* split = make_splitter(Qt::Vertical, "profile_split");
  split->addWidget(advice_);
  split->addWidget(lines_);
  split->setSizes({500, 500});
  auto* button = new QPushButton("Profile");
  button->setToolTip("Watch every launch, and count what a GPU would do (Shift+F6)");
  QVBoxLayout* column = column_in(this);
  column->addLayout(row_of({button, gpu_, launch_, nullptr}, 6));
  column->addWidget(state_ = new EmptyState(split, no_profile), 1);
  setFocusProxy(advice_);
  launch_->hide();

  connect(button, &QPushButton::clicked, this, &ProfilePanel::start);
  connect(gpu_, &QComboBox::activated, this, &ProfilePanel::start);
  connect(launch_, &QComboBox::activated, this, &ProfilePanel::show_chosen);
  for (const auto signal : {&QAbstractItemView::clicked, &QAbstractItemView::activated}) {
    connect(advice_, signal, this,
            [this](const QModelIndex& index) { go_to(advice_places_.at(index.row())); });
    connect(lines_, signal, this, [this](const QModelIndex& index) { go_to(line_places_.at(index.row())); });
  }
  connect(&session_.runner, &Runner::profiled, this,
          [this](const Experiment& experiment, const auto& profiles) {
            was_asked_for_ = true;
            adopt(experiment, profiles);
            follow_selection();
          });
  connect(&session_.results, &ResultsStore::selection_changed, this, &ProfilePanel::follow_selection);
  connect(&Appearance::instance(), &Appearance::changed, this, &ProfilePanel::show_chosen);
  // Line numbers hold only for the text that was profiled.
  const auto forget = [this] {
    was_asked_for_ = false;
    if (!profiles_.empty()) adopt({}, {});
  };
  connect(&editors_, &EditorTabs::edited, this, forget);
  connect(&session_.project, &Project::opened, this, forget);
}

void ProfilePanel::start() {
  if (!session_.runner.busy()) session_.runner.profile(gpu_->currentData().toString().toStdString());
}

void ProfilePanel::adopt(Experiment experiment, std::vector<Profile> profiles) {
  experiment_ = std::move(experiment);
  profiles_ = std::move(profiles);
  if (std::ranges::count(profiles_, Status::ok, &Profile::status) > 0)
    std::erase_if(profiles_, [](const Profile& profile) { return profile.status == Status::skipped; });
  launch_->clear();
  for (const Profile& profile : profiles_) launch_->addItem(qs(profile_title(profile)));
  launch_->setVisible(!profiles_.empty());
  show_chosen();
}

void ProfilePanel::follow_selection() {
  const Cell* cell = session_.results.current();
  if (was_asked_for_) {
    const auto own = std::ranges::find_if(
        profiles_, [&](const Profile& profile) { return cell && is_profile_of(profile, *cell); });
    if (own == profiles_.end()) return;
    launch_->setCurrentIndex(static_cast<int>(own - profiles_.begin()));
    show_chosen();
  } else if (cell && cell->inspection && cell->inspection->profile && session_.results_match_text()) {
    adopt({.files = session_.results.outcome()->results.find_experiment(cell->experiment)->files},
          {*cell->inspection->profile});
  } else if (!profiles_.empty()) {
    adopt({}, {});
  }
}

void ProfilePanel::show_chosen() {
  const Profile* profile = profiles_.empty() ? nullptr : &profiles_.at(launch_->currentIndex());
  if (!profile || profile->status != Status::ok) {
    state_->show_hint(profile ? qs(profile->message) : no_profile);
    editors_.show_heat({});
    return;
  }
  state_->show_content();
  list_advice(*profile);
  list_lines(*profile);
  show_heat(*profile);
}

void ProfilePanel::list_advice(const Profile& profile) {
  advice_->clear();
  advice_places_.clear();
  const auto add = [this](const std::string& text, const QIcon& mark, const Location& place = {}) {
    advice_->addItem(new QListWidgetItem(mark, qs(text)));
    advice_places_.push_back(place);
  };
  for (const Finding& finding : profile.findings)
    add(finding.message, icon("error", &charts::Theme::bad), finding.visit.location);
  for (const Advice& advice : profile.advice)
    add(describe(advice), icon("warning", &charts::Theme::warning), advice.location);
  if (profile.advice.empty()) add(no_advice, icon("check", &charts::Theme::good));
  std::vector<Profile> rivals;
  std::ranges::copy_if(profiles_, std::back_inserter(rivals),
                       [&](const Profile& other) { return other.problem == profile.problem; });
  for (const std::string& sentence : compare_profiles(rivals))
    add(sentence, icon("compare", &charts::Theme::accent));
  for (const std::string& sentence : describe_profile(profile))
    add(sentence, icon("note", &charts::Theme::muted));
}

void ProfilePanel::list_lines(const Profile& profile) {
  const Table table = without_empty_columns(line_table(profile, experiment_));
  lines_->setRowCount(0);
  lines_->setColumnCount(static_cast<int>(table.columns.size()));
  for (int c = 0; c < lines_->columnCount(); ++c) {
    lines_->setHorizontalHeaderItem(c, new QTableWidgetItem(qs(table.columns[c].title)));
    lines_->horizontalHeaderItem(c)->setToolTip(
        plain_tooltip(qs(table.notes.front() + " " + profile_legend)));
  }
  line_places_.clear();
  const std::vector<LineProfile> lines = costly_lines(profile);
  for (size_t r = 0; r < table.rows.size(); ++r) {
    const int row = lines_->rowCount();
    lines_->insertRow(row);
    line_places_.push_back(lines[r].location);
    for (int c = 0; c < lines_->columnCount(); ++c) {
      const Entry& entry = table.rows[r][c];
      auto* item = new QTableWidgetItem(qs(entry.text));
      item->setForeground(theme().ink(entry.tone));
      if (entry.bar > 0) item->setBackground(theme().tint(theme().accent, 0.4 * entry.bar));
      if (table.columns[c].numeric) item->setTextAlignment(Qt::AlignRight | Qt::AlignVCenter);
      item->setToolTip(plain_tooltip(qs(join(describe_line(profile, lines[r]), "\n"))));
      lines_->setItem(row, c, item);
    }
  }
  lines_->resizeColumnsToContents();
  const auto costliest = std::ranges::max_element(lines, {}, &LineProfile::share);
  lines_->scrollToItem(lines_->item(static_cast<int>(costliest - lines.begin()), 0));
}

void ProfilePanel::show_heat(const Profile& profile) {
  std::vector<LineHeat> heat;
  heat.reserve(profile.lines.size());
  for (const LineProfile& line : profile.lines) {
    std::vector<std::string> notes = describe_line(profile, line);
    const size_t figures = notes.size();
    for (const Advice& advice : profile.advice) {
      if (advice.location.line == line.location.line && advice.location.file == line.location.file)
        notes.push_back(describe(advice));
    }
    heat.push_back({(session_.project.folder() / line.location.file).lexically_normal(), line.location.line,
                    line.share, notes.size() > figures, qs(join(notes, "\n"))});
  }
  editors_.show_heat(std::move(heat));
}

void ProfilePanel::go_to(const Location& location) {
  if (location.line > 0)
    session_.show_line((session_.project.folder() / location.file).lexically_normal(), location.line,
                       location.column);
}

}  // namespace kl::gui
