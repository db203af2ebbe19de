#include "app/gui/setup/flags_form.h"

#include <QtWidgets>

#include "app/gui/session/project.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/formats/flag_catalogue.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

bool has_flag(const std::string& options, const FlagInfo& flag) {
  return std::ranges::any_of(split_words(options),
                             [&](const std::string& word) { return find_flag(word) == &flag; });
}

std::string toggled(const std::string& options, const FlagInfo& flag) {
  std::vector<std::string> words;
  bool removed = false;
  for (const std::string& word : split_words(options)) {
    if (find_flag(word) == &flag) {
      removed = true;
    } else {
      words.push_back(contains(word, " ") ? '"' + word + '"' : word);
    }
  }
  if (!removed) words.push_back(flag.spelling + flag.value);
  return join(words, " ");
}

// The catalogue as a menu: each flag's plain label beside its spelling, with those of `options()` ticked.
void attach_catalogue(QToolButton* button, const std::function<std::string()>& options,
                      const std::function<void(const FlagInfo&)>& chosen) {
  auto* menu = new QMenu(button);
  button->setMenu(menu);
  button->setPopupMode(QToolButton::InstantPopup);
  QObject::connect(menu, &QMenu::aboutToShow, menu, [=] {
    qDeleteAll(menu->findChildren<QMenu*>());
    std::map<std::string, QMenu*> groups;
    for (const FlagInfo& flag : flag_catalogue()) {
      QMenu*& group = groups[flag.group];
      if (!group) group = menu->addMenu(plain_caption(qs(flag.group)));
      group->setToolTipsVisible(true);
      QAction* action = group->addAction(plain_caption(qs(flag.label + "\t" + flag.spelling + flag.value)));
      action->setToolTip(plain_tooltip(qs(flag.help)));
      action->setCheckable(true);
      action->setChecked(has_flag(options(), flag));
      // Queued, because choosing rebuilds the form that owns the menu.
      QObject::connect(
          action, &QAction::triggered, menu, [chosen, &flag] { chosen(flag); }, Qt::QueuedConnection);
    }
  });
}

}  // namespace

void FlagsForm::build() {
  explanations_.clear();
  QToolButton* pick = button("flags:pick", "library", "Add a flag set from the catalogue", {});
  attach_catalogue(
      pick, [] { return std::string(); },
      [this](const FlagInfo& flag) {
        add_new_set(qs(flag.label).toLower().replace(QRegularExpression("\\W+"), "-").toStdString(),
                    flag.spelling + flag.value);
      });
  QToolButton* add = button("flags:add", "add", "Add a flag set to type", {});
  connect(add, &QToolButton::clicked, this, [this] { add_new_set("custom", ""); });
  add_heading("Flag sets", "Each set is built and measured on every device.", {pick, add});
  const std::vector<std::string> names = document().keys({"flags"});
  if (names.empty())
    add_row(nullptr, {make_paragraph("The kernels are built with no flags. Add a set to compare with that.",
                                     "muted")});
  for (const std::string& name : names) add_flag_set(name);
  document_edited();
}

void FlagsForm::add_new_set(const std::string& name, const std::string& options) {
  std::string added;
  restructure([&](TomlDocument& edited) {
    if (edited.keys({"flags"}).empty()) edited.set({"flags", "default"}, "\"\"");
    added = unused_name(name, edited.keys({"flags"}));
    edited.set({"flags", added}, toml_string(options));
  });
  if (auto* line = widget()->findChild<QLineEdit*>(name_of({"flags", added}))) line->setFocus();
}

void FlagsForm::add_flag_set(const std::string& name) {
  const TomlPath set = {"flags", name};
  const bool limited = document().kind(set) == TomlDocument::Kind::table;
  const TomlPath options = limited ? set / "options" : set;
  auto* gap = new QWidget;
  gap->setFixedHeight(4);
  add_row(nullptr, {gap});
  QLineEdit* key = key_field(set);
  QToolButton* pick = button(name_of(set) + ":pick", "library", "Add or remove flags of the catalogue", {});
  attach_catalogue(
      pick, [this, options] { return document().get(options); },
      [this, options](const FlagInfo& flag) {
        restructure([&](TomlDocument& edited) {
          edited.set(options, toml_string(toggled(edited.get(options), flag)));
        });
      });
  QToolButton* limit = button(
      name_of(set) + ":limit", "target", "Use this set only on some devices", [set](TomlDocument& edited) {
        edited.set(set, "{ options = " + toml_string(edited.get(set)) + ", devices = [\"gpu\"] }");
      });
  if (limited) limit->setEnabled(false);
  add_row(nullptr, {key, pick, limit, remove_button(set)});
  add_row(nullptr,
          {field(options, Spelling::options, "no flags", "The options passed to the OpenCL compiler")});
  explanations_.push_back({options, make_paragraph({}, "muted"), make_paragraph({}, "warning")});
  explanations_.back().advice->setObjectName(name_of(set) + ":advice");
  add_row(nullptr, {explanations_.back().meaning});
  add_row(nullptr, {explanations_.back().advice});
  if (!limited) return;
  add_field("Only on", set / "devices", Spelling::words, "every device",
            "Device ids, or cpu, gpu and accelerator");
  add_field("Requires", set / "requires", Spelling::words, "no extension",
            "Extensions that a device must have");
}

void FlagsForm::document_edited() {
  for (const Explanation& explanation : explanations_) {
    const std::string options = document().get(explanation.options);
    explanation.meaning->setText(qs(describe_flags(options)));
    explanation.advice->setText(qs(join(flag_advice(options), "\n")));
    explanation.advice->setHidden(explanation.advice->text().isEmpty());
  }
}

}  // namespace kl::gui
