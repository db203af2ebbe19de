// The launch form's macros and build options. A bare kernel's are choices that it is guessed anew with; an
// experiment's are in its file.

#include <QtWidgets>

#include "app/gui/session/project.h"
#include "app/gui/setup/launch_form.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/editing/macro_editing.h"
#include "core/experiment/macros.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

using Kind = TomlDocument::Kind;

// Libraries test dozens of macros that have defaults.
constexpr size_t most_optional_macros = 4;

QString help_for(const MacroUse& macro) {
  return qs(macro.name + " is " + describe_use(macro) +
            (macro.line > 0 ? ", first at " + to_string(Location{macro.file, macro.line}) : ""));
}

QString hint_for(const MacroUse& macro) {
  if (!macro.value.empty()) return qs(macro.value) + " by default";
  const std::vector<std::string> values = proposed_values(macro);
  if (!macro.lacking) return "not defined";
  return values.empty() ? "needs a value" : "such as " + qs(values.front());
}

QLabel* label_for(const MacroUse& macro) {
  auto* label = new ElidedLabel("argument");
  label->set_text(qs(macro.name));
  label->setToolTip(plain_tooltip(help_for(macro)));
  return label;
}

// What can be told of a macro from its value alone.
MacroUse use_of(const NamedExpression& define, const std::vector<KernelSignature>& kernels) {
  const bool is_type = define.texts.size() == 1 && builtin_type(define.texts[0]);
  const auto takes_it = [&](const KernelSignature& kernel) {
    return std::ranges::count(kernel.parameters, define.texts[0], &KernelParameter::type) > 0;
  };
  return {.name = define.name,
          .use = define.is_switch ? MacroKind::toggle
                 : is_type        ? MacroKind::type
                                  : MacroKind::number,
          .in_signature = is_type && std::ranges::any_of(kernels, takes_it)};
}

// Those in which a kernel with local memory spells its work-group's size with this macro, or with none.
std::vector<size_t> dimensions_sized_by(const MacroUse& macro, const std::vector<KernelSignature>& kernels) {
  std::vector<size_t> dimensions;
  for (const KernelSignature& kernel : kernels) {
    if (kernel.required_local.empty() && kernel.outline.local_variables.empty()) continue;
    const std::vector<Factor>& sizes = kernel.outline.group_sizes;
    for (size_t d = 0; d < 3; ++d) {
      if (d >= sizes.size() || sizes[d].macro.empty() || sizes[d].macro == macro.name)
        dimensions.push_back(d);
    }
  }
  return dimensions;
}

}  // namespace

void LaunchForm::add_macros() {
  const bool bare = project().kind() == Project::Kind::kernel;
  const QString help = "What the compiler is given with -D. Those that the source lacks or tests are listed.";
  if (bare) {
    add_heading("Macros", help);
  } else {
    add_heading("Macros", help, {button("defines:add", "add", "Add one. " + help, [](TomlDocument& edited) {
                  edited.set({"defines", unused_name("NAME", edited.keys({"defines"}))}, "1");
                })});
  }
  const std::vector<NamedExpression>& known = project().source().defines;
  const std::vector<std::string> defined = bare ? names_of(known) : document().keys({"defines"});
  std::vector<MacroUse> macros = project().macros();
  for (const std::string& name : defined) {
    const NamedExpression* define = find_named(known, name);
    if (!find_named(macros, name))
      macros.push_back(use_of(define ? *define : NamedExpression{name}, project().kernels()));
  }
  size_t optional = 0;
  for (const MacroUse& macro : macros) {
    const bool is_optional = !macro.lacking && !has(defined, macro.name);
    if (!bare && is_optional && document().kind({"tuning", macro.name}) != Kind::missing) continue;
    optional += is_optional ? 1 : 0;
    if (is_optional && optional > most_optional_macros && !shows_all_macros_) continue;
    bare ? add_bare_macro(macro) : add_macro(macro);
  }
  if (optional > most_optional_macros) {
    auto* more = new QPushButton(
        shows_all_macros_ ? "Show fewer" : QString("Show %1 more").arg(optional - most_optional_macros));
    connect(more, &QPushButton::clicked, this, [this] {
      shows_all_macros_ = !shows_all_macros_;
      rebuild();
    });
    add_row(make_label(), {more});
  }
  add_options();
}

void LaunchForm::add_macro(const MacroUse& macro) {
  const TomlPath path = {"defines", macro.name};
  const bool is_defined = document().kind(path) != Kind::missing;
  QLineEdit* value =
      document().kind(path / "when") != Kind::missing
          ? field(path / "when", Spelling::value, {}, "It is defined where this is not 0")
      : document().kind(path / "double") != Kind::missing
          ? field(path / "double", Spelling::value, {}, "It is spelled as a double")
      : document().kind(path / "text") == Kind::array
          ? field(path / "text", Spelling::words, {}, "The texts that its tuning parameter picks from")
          : field(path, Spelling::macro, hint_for(macro),
                  help_for(macro) + ". A number, an expression of the parameters, or text.");
  QToolButton* tune = tune_button(macro, is_defined ? value->text().toStdString() : macro.value);
  if (is_defined) {
    add_row(key_field(path), {value, tune, remove_button(path)});
    return;
  }
  const std::vector<std::string> proposed = proposed_values(macro);
  QToolButton* accept =
      button(name_of(path) + ":accept", "add",
             proposed.empty() ? "The lab has no value to propose" : "Define it as " + qs(proposed[0]),
             [=](TomlDocument& edited) { set_macro_value(edited, macro.name, proposed[0]); });
  if (proposed.empty()) accept->setEnabled(false);
  add_row(label_for(macro), {value, tune, accept});
}

void LaunchForm::add_bare_macro(const MacroUse& macro) {
  const NamedExpression* define = find_named(project().source().defines, macro.name);
  std::string text = !define ? "" : define->texts.empty() ? define->value.text : define->texts[0];
  for (const std::string& set : project().choices().sets) {
    if (set.starts_with(macro.name + "=")) text = set.substr(macro.name.size() + 1);
  }
  const QString name = name_of({"defines", macro.name});
  QToolButton* tune = tune_button(macro, text.empty() ? macro.value : text);
  if (macro.use == MacroKind::toggle && !contains(text, ",")) {
    auto* box = new QCheckBox("defined");
    box->setObjectName(name);
    box->setToolTip(plain_tooltip(help_for(macro)));
    box->setChecked(define && text != "0");
    connect(box, &QCheckBox::clicked, this,
            [this, macro](bool on) { choose(&Overrides::sets, macro.name, on ? "1" : "0"); });
    add_row(label_for(macro), {box, nullptr, tune});
    return;
  }
  auto* line = new QLineEdit(qs(text));
  line->setObjectName(name);
  line->setPlaceholderText(hint_for(macro));
  line->setToolTip(plain_tooltip(help_for(macro) + ". Several values are swept."));
  connect(line, &QLineEdit::textEdited, this,
          [this, macro](const QString& typed) { choose(&Overrides::sets, macro.name, typed.toStdString()); });
  // Left empty, it is proposed again.
  connect(line, &QLineEdit::editingFinished, this, [this, macro, line] {
    if (line->isModified() && line->text().trimmed().isEmpty())
      choose(&Overrides::sets, macro.name, std::nullopt);
  });
  add_row(label_for(macro), {line, tune});
}

void LaunchForm::choose(std::vector<std::string> Overrides::* list, const std::string& name,
                        const std::optional<std::string>& value) {
  Overrides choices = project().choices();
  std::erase_if(choices.*list, [&](const std::string& text) { return text.starts_with(name + "="); });
  if (value) (choices.*list).push_back(name + "=" + *value);
  if (list == &Overrides::sets) {
    choices.options = without_macro(choices.options, name);
    if (auto* options = widget()->findChild<QLineEdit*>("options")) options->setText(qs(choices.options));
  }
  project().set_choices(choices);
}

QToolButton* LaunchForm::tune_button(const MacroUse& macro, const std::string& value) {
  const std::vector<std::string> proposed = proposed_values(macro);
  const bool takes_proposal = value.empty() && macro.lacking && !proposed.empty();
  const std::vector<std::string> values = tuning_values_for(macro, takes_proposal ? proposed[0] : value);
  const bool is_tuned = contains(value, ",") || document().kind({"tuning", value}) != Kind::missing;
  const QString help = is_tuned ? "It is tuned already"
                       : values.empty() && macro.in_signature
                           ? "An argument's type changes the data, so it cannot be tuned"
                       : values.empty() ? "The source sets it itself"
                                        : "Tune it: try " + qs(join(values, ", "));
  QToolButton* tune = button(name_of({"defines", macro.name}) + ":tune", "tune", help, {});
  if (is_tuned || values.empty()) tune->setEnabled(false);
  connect(tune, &QToolButton::clicked, this, [this, macro, values] {
    if (project().kind() == Project::Kind::kernel) {
      choose(&Overrides::sets, macro.name, join(values, ", "));
      rebuild();
      return;
    }
    restructure([&](TomlDocument& edited) {
      tune_macro(edited, macro, values, dimensions_sized_by(macro, project().kernels()));
    });
  });
  return tune;
}

void LaunchForm::add_missing_headers() {
  for (const Include& header : project().missing_headers()) {
    auto* find = new QPushButton("Find…");
    find->setObjectName("find_header");
    find->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    find->setToolTip("Show where the header is, and its folder is searched from then on");
    connect(find, &QPushButton::clicked, this, [this, name = header.name] { ask_for_header(name); });
    add_row(nullptr, {make_paragraph(qs("The header " + header.name + " is missing."), "error"), find});
  }
}

void LaunchForm::ask_for_header(const std::string& name) {
  const std::filesystem::path spelled = name;
  const QString filter = QString("%1 (%1)").arg(path_text(spelled.filename()));
  ask_what_to_open(this, "Find " + qs(name), {filter}, [this, spelled](const auto& files) {
    std::filesystem::path folder = files.front();
    for (auto depth = std::ranges::distance(spelled); depth > 0; --depth) folder = folder.parent_path();
    const std::string option = " -I \"" + folder.string() + '"';
    if (project().kind() != Project::Kind::kernel) {
      restructure([&](TomlDocument& edited) {
        set_host_options(edited, project().path(), edited.get({"options"}) + option);
      });
      return;
    }
    Overrides choices = project().choices();
    choices.options = trim(plain_options(choices.options) + option);
    project().set_choices(choices);
  });
}

void LaunchForm::add_options() {
  const bool bare = project().kind() == Project::Kind::kernel;
  auto* line = new QLineEdit(qs(bare ? project().choices().options : document().get({"options"})));
  line->setObjectName("options");
  line->setPlaceholderText("paste the host program's");
  line->setToolTip(
      "Build options for every flag set, as the host program gives them: -DTILE=16 -I include -cl-std=CL3.0");
  line->setReadOnly(project().kind() == Project::Kind::results);
  if (bare) {
    connect(line, &QLineEdit::textEdited, this, [this](const QString& typed) {
      Overrides choices = project().choices();
      choices.options = typed.toStdString();
      std::erase_if(choices.sets, [&](const std::string& set) {
        return contains(choices.options, "D" + set.substr(0, set.find('=') + 1));
      });
      project().set_choices(choices);
    });
  } else {
    connect(line, &QLineEdit::editingFinished, this, [this, line] {
      if (!line->isModified()) return;
      line->setModified(false);
      // The focus has to settle first.
      QTimer::singleShot(0, line, [this, line] {
        restructure([&](TomlDocument& edited) {
          set_host_options(edited, project().path(), line->text().toStdString());
        });
      });
    });
  }
  add_row(make_label("Options"), {line});
  if (!bare)
    add_field("Headers in", {"include_dirs"}, Spelling::words, "the source's folder",
              "Further folders for headers, from the experiment's");
}

}  // namespace kl::gui
