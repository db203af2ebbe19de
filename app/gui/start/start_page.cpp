#include "app/gui/start/start_page.h"

#include <QtWidgets>

#include "app/gui/start/templates.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"
#include "app/gui/support/two_line_delegate.h"
#include "app/gui/support/widgets.h"
#include "core/formats/experiment_file.h"
#include "core/support/paths.h"

namespace kl::gui {
namespace {

constexpr int path_role = Qt::UserRole;
// Quick, and its chart has something to say.
const char* const first_choice = "nbody";

QListWidget* make_list(const char* name, int detail_lines) {
  auto* list = new QListWidget;
  list->setObjectName(name);
  list->setProperty("framed", true);
  list->setItemDelegate(new TwoLineDelegate(list, detail_lines));
  list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  return list;
}

QListWidgetItem* add_item(QListWidget& list, const QString& title, const QString& detail,
                          const QString& path) {
  auto* item = new QListWidgetItem(title, &list);
  item->setData(TwoLineDelegate::detail_role, detail);
  item->setData(path_role, path);
  item->setToolTip(plain_tooltip(detail));
  QFont bold = list.font();
  bold.setBold(true);
  item->setFont(bold);
  return item;
}

}  // namespace

StartPage::StartPage()
    : search_(new QLineEdit), library_(make_list("library", 1)), recent_(make_list("recent", 1)) {
  auto* logo = new QLabel;
  logo->setPixmap(QIcon(":/icons/kernel-lab.svg").pixmap(QSize(44, 44), devicePixelRatio()));
  QLabel* title = make_label("Kernel Lab");
  QFont large = font();
  large.setPointSizeF(large.pointSizeF() * 1.9);
  title->setFont(large);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(36, 18, 36, 22);
  grid->setHorizontalSpacing(24);
  grid->setVerticalSpacing(14);
  QHBoxLayout* heading =
      row_of({logo, title,
              make_paragraph("Which device and which flags are fastest, is the answer still right, and why?",
                             "muted")},
             0);
  heading->setSpacing(14);
  heading->setStretch(2, 1);
  grid->addLayout(heading, 0, 0, 1, 2);
  grid->addWidget(make_library_column(), 1, 0);
  grid->addWidget(make_files_column(), 1, 1);
  grid->setColumnStretch(0, 7);
  grid->setColumnStretch(1, 3);
  grid->setRowStretch(1, 1);
  setFocusProxy(library_);
  list_library();
}

QWidget* StartPage::make_library_column() {
  search_->setObjectName("library_search");
  search_->setPlaceholderText("Search the library");
  search_->setClearButtonEnabled(true);
  auto* run = new QPushButton("Open and run");
  run->setObjectName("open_and_run");
  run->setProperty("primary", true);
  run->setToolTip("Open the selected experiment and measure it on every device (F5)");
  auto* open = new QPushButton("Open");
  open->setToolTip("Open the selected experiment (Enter)");
  connect(run, &QPushButton::clicked, this, [this] { open_selected(true); });
  connect(open, &QPushButton::clicked, this, [this] { open_selected(false); });
  connect(library_, &QListWidget::itemActivated, this, [this] { open_selected(false); });
  connect(search_, &QLineEdit::textChanged, this, &StartPage::filter_library);
  connect(search_, &QLineEdit::returnPressed, this, [this] { open_selected(false); });
  auto* widget = new QWidget;
  QVBoxLayout* column = column_in(widget, 0, 6);
  QHBoxLayout* top = row_of({make_label("Library", "heading"), nullptr, search_}, 0);
  top->setStretch(1, 2);
  top->setStretch(2, 1);
  column->addLayout(top);
  column->addWidget(library_);
  column->addLayout(
      row_of({run, open, make_label("  You work on your own copy; the bundled one stays as it is.", "muted"),
              nullptr},
             0));
  return widget;
}

QWidget* StartPage::make_files_column() {
  QListWidget* fresh = make_list("templates", 1);
  for (const Template& each : templates())
    add_item(*fresh, each.title, each.description, {})->setIcon(icon("new", &charts::Theme::accent));
  fresh->setFixedHeight(fresh->sizeHintForRow(0) * fresh->count() + 4);
  auto* browse = new QPushButton("Open a file…");
  browse->setToolTip("Open a kernel, an experiment or results (Ctrl+O)");
  connect(browse, &QPushButton::clicked, this, &StartPage::browse_chosen);
  connect(fresh, &QListWidget::activated, this,
          [this](const QModelIndex& index) { emit template_chosen(index.row()); });
  connect(recent_, &QListWidget::itemActivated, this, [this](const QListWidgetItem* item) {
    emit file_chosen(to_path(item->data(path_role).toString()));
  });
  auto* widget = new QWidget;
  QVBoxLayout* column = column_in(widget, 0, 6);
  QHBoxLayout* top = row_of({make_label("New", "heading")}, 0);
  top->addStrut(search_->sizeHint().height());
  column->addLayout(top);
  column->addWidget(fresh);
  column->addSpacing(8);
  column->addWidget(make_label("Recent", "heading"));
  column->addWidget(recent_);
  column->addLayout(row_of({browse, make_label("  or drop one here.", "muted"), nullptr}, 0));
  return widget;
}

void StartPage::list_library() {
  job_.start([](const std::stop_token&) { return kl::list_library(); },
             [this](const std::vector<LibraryEntry>& entries) {
               for (const LibraryEntry& entry : entries) {
                 QListWidgetItem* item =
                     add_item(*library_, qs(entry.title.empty() ? entry.name : entry.title),
                              qs(entry.description), path_text(entry.path));
                 if (entry.name != first_choice) continue;
                 library_->insertItem(0, library_->takeItem(library_->row(item)));
               }
               library_->setCurrentRow(0);
             },
             [this](const QString& message) { emit failed(message); });
}

void StartPage::filter_library() {
  for (int row = library_->count(); row-- > 0;) {
    QListWidgetItem* item = library_->item(row);
    const QString text = item->text() + " " + item->data(TwoLineDelegate::detail_role).toString() + " " +
                         item->data(path_role).toString().section('/', -2, -2);
    item->setHidden(!text.contains(search_->text().trimmed(), Qt::CaseInsensitive));
    if (!item->isHidden()) library_->setCurrentItem(item);
  }
}

void StartPage::open_selected(bool run) {
  const QListWidgetItem* item = library_->currentItem();
  if (item && !item->isHidden()) emit library_chosen(to_path(item->data(path_role).toString()), run);
}

void StartPage::add_recent(const std::filesystem::path& file) {
  QStringList files = preference("recent").toStringList();
  files.removeAll(path_text(file));
  files.prepend(path_text(file));
  set_preference("recent", QStringList(files.mid(0, 12)));
}

QStringList StartPage::recent_files() {
  QStringList files = preference("recent").toStringList();
  files.removeIf([](const QString& file) { return !QFileInfo::exists(file); });
  return files;
}

void StartPage::showEvent(QShowEvent* event) {
  QWidget::showEvent(event);
  recent_->clear();
  for (const QString& file : recent_files())
    add_item(*recent_, file.section('/', -2), QFileInfo(file).path(), file);
  const std::filesystem::path sample = resources_folder() / "samples" / "gpu.json";
  if (QFileInfo::exists(path_text(sample)))
    add_item(*recent_, "Sample results", "A GPU and two CPU drivers, side by side", path_text(sample));
  if (recent_->count() == 0)
    add_item(*recent_, "Nothing yet", "Files that you open are listed here", {})->setFlags(Qt::NoItemFlags);
}

}  // namespace kl::gui
