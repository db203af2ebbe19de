#include "app/gui/support/file_dialogs.h"

#include <QFileDialog>

#include "app/gui/support/preferences.h"
#include "app/gui/support/text.h"

namespace kl::gui {
namespace {

QFileDialog* make_dialog(QWidget* parent, const QString& title, const QStringList& filters) {
  auto* dialog = new QFileDialog(parent, title, preference("last_folder", QDir::currentPath()).toString());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setNameFilters(filters);
  QObject::connect(dialog, &QDialog::accepted, dialog, [dialog] {
    set_preference("last_folder", QFileInfo(dialog->selectedFiles().value(0)).absolutePath());
  });
  return dialog;
}

}  // namespace

void ask_where_to_save(QWidget* parent, const QString& title, const QString& name, const QStringList& filters,
                       const std::function<void(const std::filesystem::path&, int)>& chosen) {
  QFileDialog* dialog = make_dialog(parent, title, filters);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  const auto follow_filter = [dialog](const QString& filter) {
    dialog->setDefaultSuffix(filter.section("*.", -1).chopped(1));
  };
  follow_filter(filters.front());
  dialog->selectFile(QString(name).replace('/', '-') + "." + dialog->defaultSuffix());
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog, follow_filter);
  QObject::connect(dialog, &QDialog::accepted, parent, [dialog, filters, chosen] {
    chosen(to_path(dialog->selectedFiles().value(0)),
           static_cast<int>(filters.indexOf(dialog->selectedNameFilter())));
  });
  dialog->open();
}

void ask_what_to_open(QWidget* parent, const QString& title, const QStringList& filters,
                      const std::function<void(const std::vector<std::filesystem::path>&)>& chosen) {
  QFileDialog* dialog = make_dialog(parent, title, filters);
  dialog->setFileMode(QFileDialog::ExistingFiles);
  QObject::connect(dialog, &QDialog::accepted, parent, [dialog, chosen] {
    std::vector<std::filesystem::path> files;
    std::ranges::transform(dialog->selectedFiles(), std::back_inserter(files), to_path);
    chosen(files);
  });
  dialog->open();
}

void ask_for_new_folder(QWidget* parent, const QString& title, const QString& name,
                        const std::function<void(const std::filesystem::path&)>& chosen) {
  QFileDialog* dialog = make_dialog(parent, title, {});
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  // Nothing is replaced: a name that is taken gets a number.
  dialog->setOption(QFileDialog::DontConfirmOverwrite);
  dialog->selectFile(name);
  QObject::connect(dialog, &QDialog::accepted, parent,
                   [dialog, chosen] { chosen(to_path(dialog->selectedFiles().value(0))); });
  dialog->open();
}

void ask_for_folder(QWidget* parent, const QString& title,
                    const std::function<void(const std::filesystem::path&)>& chosen) {
  QFileDialog* dialog = make_dialog(parent, title, {});
  dialog->setFileMode(QFileDialog::Directory);
  QObject::connect(dialog, &QDialog::accepted, parent,
                   [dialog, chosen] { chosen(to_path(dialog->selectedFiles().value(0))); });
  dialog->open();
}

}  // namespace kl::gui
