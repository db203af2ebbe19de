#include "app/gui/results/problems_panel.h"

#include <QtWidgets>
#include <set>

#include "app/gui/editor/editor_tabs.h"
#include "app/gui/session/session.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/presentation/findings.h"

namespace kl::gui {
namespace {

const char* const no_problems =
    "No problems. Mistakes appear here as you type; Build (F7) asks every driver, and Check (F6) "
    "looks for races and bad accesses.";
constexpr size_t most_problems = 500;

QIcon icon_of(Severity severity) {
  if (severity == Severity::error) return icon("error", &charts::Theme::bad);
  return severity == Severity::warning ? icon("warning", &charts::Theme::warning)
                                       : icon("note", &charts::Theme::accent);
}

std::vector<Problem> problems_found(const Cell& cell, const std::vector<Finding>& findings,
                                    const Experiment& experiment, const std::filesystem::path& folder) {
  std::vector<Problem> problems;
  for (const Finding& finding : findings) {
    const Visit* visit = &finding.visit;
    for (Problem& problem : problems_of(diagnostics_of(finding), experiment, folder, "check")) {
      problem.culprit = std::make_shared<const Culprit>(
          Culprit{cell, {.item = visit->item, .launch = finding.launch, .stop_at = visit->location}});
      problems.push_back(std::move(problem));
      if (finding.other) visit = &*finding.other;
    }
  }
  return problems;
}

}  // namespace

ProblemsPanel::ProblemsPanel(Session& session, EditorTabs& editors, std::function<void(int)> counted)
    : session_(session),
      editors_(editors),
      counted_(std::move(counted)),
      list_(new QTreeWidget),
      state_(new EmptyState(list_, no_problems)) {
  list_->setObjectName("problems");
  list_->setHeaderLabels({"Place", "From", "Message"});
  list_->setRootIsDecorated(false);
  list_->setUniformRowHeights(true);
  list_->header()->setResizeContentsPrecision(30);
  list_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  list_->header()->setSectionResizeMode(2, QHeaderView::Stretch);
  column_in(this)->addWidget(state_);
  setFocusProxy(list_);

  const auto open = [this](const QModelIndex& index) {
    const std::shared_ptr<const Culprit> culprit = shown_[index.row()].culprit;
    show_problem(index.row());
    if (culprit) session_.runner.trace(culprit->request, culprit->cell);
  };
  connect(list_, &QTreeWidget::clicked, this, open);
  connect(list_, &QTreeWidget::activated, this, open);
  connect(&session_.project, &Project::compiled, this, &ProblemsPanel::refresh);
  connect(&session_.project, &Project::parsed, this, &ProblemsPanel::collect_from_results);
  connect(&session_.results, &ResultsStore::selection_changed, this, &ProblemsPanel::collect_from_results);
  const auto forget = [this] {
    job_.abandon();
    from_drivers_.clear();
    from_check_.clear();
  };
  connect(&editors_, &EditorTabs::edited, this, forget);
  connect(&session_.project, &Project::opened, this, [this, forget] {
    forget();
    shown_.clear();
    refresh();
  });
  connect(&session_.runner, &Runner::built, this, [this](const auto& experiments, const auto& builds) {
    from_drivers_.clear();
    for (const BuildResult& built : builds) {
      const auto experiment = std::ranges::find(experiments, built.experiment, &Experiment::name);
      if (experiment == experiments.end()) continue;
      std::ranges::move(
          problems_of(built.build.diagnostics, *experiment, session_.project.folder(), qs(built.device)),
          std::back_inserter(from_drivers_));
    }
    refresh();
  });
  connect(&session_.runner, &Runner::checked, this, [this](const Experiment& experiment, const auto& checks) {
    from_check_.clear();
    std::erase_if(from_drivers_, [](const Problem& problem) { return problem.culprit != nullptr; });
    for (const CheckResult& check : checks) {
      std::ranges::move(problems_found(check.cell, check.findings, experiment, session_.project.folder()),
                        std::back_inserter(from_check_));
    }
    refresh();
  });
}

void ProblemsPanel::collect_from_results() {
  if (!session_.results_match_text()) return;
  job_.start(
      [view = session_.results.view(), current = session_.results.current()->build.get(),
       folder = session_.project.folder()](const std::stop_token&) {
        const Experiment& experiment = *view.outcome->results.find_experiment(view.experiment);
        std::vector<Problem> problems;
        std::set<const Build*> seen;
        std::set<std::string> faulty;
        for (const size_t index : view.outcome->analysis.cells_of(view.experiment)) {
          const Cell& cell = view.outcome->results.cells[index];
          // A variant's findings are much the same at every size.
          if (cell.inspection && !cell.inspection->findings.empty() && faulty.insert(cell.variant).second)
            std::ranges::move(problems_found(cell, cell.inspection->findings, experiment, folder),
                              std::back_inserter(problems));
          if (!cell.build || !seen.insert(cell.build.get()).second) continue;
          // Remarks describe one piece of generated code: the selected cell's.
          for (Problem& problem : problems_of(cell.build->diagnostics, experiment, folder, qs(cell.device))) {
            if (problem.severity != Severity::remark || cell.build.get() == current)
              problems.push_back(std::move(problem));
          }
        }
        return merge_problems(problems);
      },
      [this](std::vector<Problem> problems) {
        from_drivers_ = std::move(problems);
        refresh();
      },
      [this](const QString& message) { state_->show_hint(message); });
}

void ProblemsPanel::refresh() {
  std::vector<Problem> all = session_.project.problems();
  for (const auto* more : {&from_drivers_, &from_check_}) all.insert(all.end(), more->begin(), more->end());
  all = merge_problems(all);
  counted_(static_cast<int>(std::ranges::count_if(
      all, [](const Problem& problem) { return problem.severity <= Severity::warning; })));
  all.resize(std::min(all.size(), most_problems));
  editors_.show_problems(all);
  if (all.empty()) {
    state_->show_hint(no_problems);
  } else {
    state_->show_content();
  }
  if (all == shown_ && list_->topLevelItemCount() == std::ssize(all)) return;
  shown_ = std::move(all);
  list_->clear();
  const QIcon icons[] = {icon_of(Severity::error), icon_of(Severity::warning), icon_of(Severity::note),
                         icon_of(Severity::remark)};
  for (const Problem& problem : shown_) {
    const QString place = path_text(problem.file.filename()) +
                          (problem.line > 0 ? QString(":%1").arg(problem.line) : QString());
    auto* item =
        new QTreeWidgetItem(list_, {place, problem.sources.join(", "), problem.message.simplified()});
    item->setIcon(0, icons[static_cast<int>(problem.severity)]);
    item->setToolTip(2, plain_tooltip(problem.message));
  }
}

void ProblemsPanel::show_problem(int row) {
  const Problem problem = shown_[row];
  list_->setCurrentItem(list_->topLevelItem(row));
  session_.show_line(problem.file, problem.line, problem.column);
}

void ProblemsPanel::show_next() {
  if (!shown_.empty()) show_problem((list_->currentIndex().row() + 1) % static_cast<int>(shown_.size()));
}

}  // namespace kl::gui
