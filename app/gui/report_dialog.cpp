#include "app/gui/report_dialog.h"

#include <QtWidgets>

#include "app/gui/support/text.h"
#include "core/support/names.h"

namespace kl::gui {

void ask_for_report_style(QWidget* parent, const report::Style& last,
                          const std::function<void(const report::Style&)>& chosen) {
  auto* dialog = new QDialog(parent);
  dialog->setObjectName("report_dialog");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Export a report");
  auto* title = new QLineEdit(qs(last.title));
  title->setObjectName("report_title");
  title->setPlaceholderText("the experiment's");
  auto* notes = new QPlainTextEdit(qs(last.notes));
  notes->setObjectName("report_notes");
  notes->setPlaceholderText("What you asked, and what you make of it");
  notes->setTabChangesFocus(true);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  QPushButton* accept = buttons->addButton("Export…", QDialogButtonBox::AcceptRole);
  accept->setDefault(true);

  auto* grid = new QGridLayout;
  constexpr int rows = (report::sections.size() + 1) / 2;
  std::vector<QCheckBox*> boxes;
  for (const report::Section& section : report::sections) {
    auto* box = new QCheckBox(qs(section.title));
    box->setObjectName(qs(section.name));
    box->setChecked(last.sections.empty() || has(last.sections, section.name));
    grid->addWidget(box, static_cast<int>(boxes.size()) % rows, static_cast<int>(boxes.size()) / rows);
    boxes.push_back(box);
  }
  for (QCheckBox* box : boxes)
    QObject::connect(box, &QCheckBox::toggled, accept,
                     [=] { accept->setEnabled(std::ranges::any_of(boxes, &QCheckBox::isChecked)); });

  auto* form = new QFormLayout(dialog);
  form->addRow("&Title", title);
  form->addRow("&Notes", notes);
  form->addRow("Sections", grid);
  form->addRow(buttons);
  QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
  QObject::connect(dialog, &QDialog::accepted, parent, [=] {
    report::Style style{title->text().trimmed().toStdString(), notes->toPlainText().trimmed().toStdString()};
    for (const QCheckBox* box : boxes) {
      if (box->isChecked()) style.sections.push_back(box->objectName().toStdString());
    }
    if (style.sections.size() == boxes.size()) style.sections.clear();
    chosen(style);
  });
  dialog->resize(520, 380);
  dialog->open();
}

}  // namespace kl::gui
