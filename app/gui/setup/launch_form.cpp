// The form's outline, parameters and variants. Buffers and baselines are in launch_form_data.cpp, and
// macros in launch_form_macros.cpp.

#include "app/gui/setup/launch_form.h"

#include <QtWidgets>

#include "app/gui/session/project.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/editing/variants.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl::gui {
namespace {

using Kind = TomlDocument::Kind;

QString declaration_of(const KernelParameter& parameter) {
  const QString type = (parameter.read_only ? "const " : "") + qs(parameter.type);
  switch (parameter.kind) {
    case KernelParameter::Kind::global:
      return "global " + type + "*";
    case KernelParameter::Kind::constant:
      return "constant " + qs(parameter.type) + "*";
    case KernelParameter::Kind::local:
      return "local " + type + "*";
    default:
      return qs(parameter.type);
  }
}

}  // namespace

void LaunchForm::build() {
  add_missing_headers();
  add_guess_note();
  const bool needs_macros = std::ranges::any_of(project().macros(), &MacroUse::lacking);
  if (needs_macros) add_macros();
  add_parameters("problem", "Problem sizes", "Names that change the answer. Several values are swept.",
                 "size", "1024");
  add_parameters("tuning", "Tuning",
                 "Names that must not change the answer, such as a work-group size. "
                 "Several values are swept, and \"auto\" leaves a local size to the driver.",
                 "wg", "[\"auto\", 16, 64, 256]");
  add_variant();
  add_buffers();
  if (!needs_macros) add_macros();
  add_baselines();
  add_measuring();
}

void LaunchForm::add_guess_note() {
  if (project().kind() != Project::Kind::kernel) return;
  const std::vector<std::string>& guesses = project().experiment()->assumptions;
  const bool tried = project().guesses_are_tried();
  const auto verdict = std::ranges::find_if(
      guesses, [](const std::string& sentence) { return sentence.starts_with(no_launch_works); });
  QLabel* note =
      verdict != guesses.end()
          ? make_paragraph(qs(*verdict), "warning")
          : make_paragraph(
                tried ? "This launch is a guess that was tried. Changing it makes an experiment file."
                      : "This launch is a guess. Run tries and repairs it first.",
                "muted");
  note->setObjectName("guess_note");
  const auto push = [this](const char* name, const QString& text, const QString& help,
                           const std::function<void()>& act) {
    auto* pushed = new QPushButton(text);
    pushed->setObjectName(name);
    pushed->setToolTip(help);
    connect(pushed, &QPushButton::clicked, this, act);
    return pushed;
  };
  QPushButton* attempt =
      push("guess_try", "Try it", "Try the launch in a watched run, and repair it (Ctrl+T)", try_launch_);
  attempt->setEnabled(!tried);
  add_row(nullptr, {note});
  add_row(nullptr, {attempt, push("guess_list", shows_guesses_ ? "Hide the guesses" : "What is guessed",
                                  "Each guess, with its reason", [this] {
                                    shows_guesses_ = !shows_guesses_;
                                    rebuild();
                                  })});
  for (const std::string& text : project().choices().args) {
    const std::string name = text.substr(0, text.find('='));
    QToolButton* forget = button("choices." + qs(name) + ":remove", "close", "Guess its contents again", {});
    connect(forget, &QToolButton::clicked, this,
            [this, name] { choose(&Overrides::args, name, std::nullopt); });
    add_row(nullptr,
            {make_paragraph(qs(name + " is " +
                               std::filesystem::path(text.substr(0, text.size() - 1)).filename().string()),
                            "muted"),
             forget});
  }
  if (shows_guesses_) add_row(nullptr, {make_paragraph(qs(join(guesses, "\n")), "muted")});
  if (project().guesses().size() < 2) return;
  QStringList names;
  for (const Experiment& guess : project().guesses()) names.push_back(qs(guess.name));
  add_row(make_label("Show"), {selector("guess", names, static_cast<int>(project().chosen_guess()),
                                        "Run measures every kernel of the file",
                                        [this](int index) { project().choose_guess(index); })});
}

void LaunchForm::add_parameters(const char* table, const QString& title, const QString& help,
                                const char* first_name, const char* first_value) {
  add_heading(title, help,
              {button(QString(table) + ":add", "add", "Add one. " + help, [=](TomlDocument& edited) {
                edited.set({table, unused_name(first_name, edited.keys({table}))}, first_value);
              })});
  for (const std::string& name : document().keys({table})) {
    const TomlPath path = {table, name};
    QLineEdit* key = key_field(path);
    QLineEdit* value = field(path, Spelling::sweep, "64, 256 or 16..1024*2",
                             "One value, a list, or a range such as 1..8, 0..100+25 or 16..1024*2");
    add_row(key, {value, remove_button(path)});
  }
}

void LaunchForm::add_variant() {
  const std::vector<std::string> names = variant_names(document());
  QStringList captions;
  for (const std::string& name : names) captions.push_back(qs(name));
  if (names.empty()) return;
  variant_ = std::min(variant_, static_cast<int>(names.size()) - 1);
  const TomlPath variant = {"variants", variant_};
  QToolButton* remove = remove_button(variant);
  if (names.size() == 1) remove->setEnabled(false);
  add_heading(names.size() == 1 ? "Launch" : QString("Variants (%1)").arg(names.size()),
              "Variants are ways to compute the same outputs. All of them are measured.",
              {button("variants:add", "add", "Add a variant, with a copy of this one's kernel to change",
                      [this](TomlDocument& edited) { copy_variant(edited); }),
               remove});
  if (names.size() > 1) {
    QComboBox* shown = switcher("variants:shown", captions, variant_, "The variant that the form shows");
    add_row(make_label("Show"), {shown});
    add_field("Name", variant / "name", Spelling::text, "the kernel's", "The variant's name in results");
  }
  const std::vector<TomlPath> launches = launches_in(document(), variant);
  for (size_t i = 0; i < launches.size(); ++i) {
    if (launches.size() > 1)
      add_row(nullptr, {make_label(QString("Launch %1 of %2").arg(i + 1).arg(launches.size()), "muted")});
    add_launch(launches[i]);
  }
  add_field("Repeat", variant / "repeat", Spelling::value, "once",
            "How many times the variant runs in one sample");
  add_field("Only on", variant / "devices", Spelling::words, "every device",
            "Device ids, or cpu, gpu and accelerator. Elsewhere the variant is skipped.");
}

void LaunchForm::copy_variant(TomlDocument& edited) {
  std::vector<std::string> taken = variant_names(edited);
  const std::string old_name = taken[variant_];
  const KernelSignature* kernel = kernel_of(edited, {"variants", variant_});
  const bool can_copy = kernel && !kernel->outline.definition.file.empty();
  std::ranges::copy(names_of(project().kernels()), std::back_inserter(taken));
  const std::string name = unused_name(can_copy ? kernel->name : old_name, taken);
  if (can_copy) {
    const Definition& place = kernel->outline.definition;
    project().add_file(place.file,
                       with_kernel_copied(project().source_text(place.file), kernel->outline, name),
                       place.last_line + 2);
  }
  edited.duplicate({"variants", variant_});
  const TomlPath copy = {"variants", ++variant_};
  edited.set(copy / "name", toml_string(name));
  edited.erase(copy / "description");
  if (can_copy) edited.set(copy / "kernel", toml_string(name));
}

const KernelSignature* LaunchForm::kernel_of(const TomlDocument& source, const TomlPath& launch) const {
  const std::vector<KernelSignature>& kernels = project().kernels();
  const auto found = std::ranges::find(kernels, source.get(launch / "kernel"), &KernelSignature::name);
  return found == kernels.end() ? nullptr : &*found;
}

void LaunchForm::add_launch(const TomlPath& launch) {
  QStringList kernels;
  for (const KernelSignature& kernel : project().kernels()) kernels.push_back(qs(kernel.name));
  kernels.removeDuplicates();
  const QString own = qs(document().get(launch / "kernel"));
  if (!kernels.contains(own)) kernels.push_back(own);
  add_row(make_label("Kernel"),
          {selector(name_of(launch / "kernel"), kernels, static_cast<int>(kernels.indexOf(own)),
                    "The kernel to launch", [this, launch, kernels](int index) {
                      restructure([&](TomlDocument& edited) {
                        choose_kernel(edited, launch, kernels[index].toStdString());
                      });
                    })});
  add_mismatch_note(launch);
  add_field("Global size", launch / "global", Spelling::extents, "1024x1024 or n",
            "Work-items in one to three dimensions: 1024x1024, 2^20, or n, n / 2");
  add_field("Local size", launch / "local", Spelling::extents, "the driver's choice",
            "The work-group's size: 16x16, or a tuning name to sweep it");
  add_field("First id", launch / "offset", Spelling::extents, "0",
            "The global offset, for a kernel that reaches back from its own element");
  if (const KernelSignature* kernel = kernel_of(document(), launch)) {
    for (size_t i = 0; i < kernel->parameters.size(); ++i) {
      add_argument(argument_path(document(), launch, *kernel, i), qs(kernel->parameters[i].name),
                   &kernel->parameters[i]);
    }
    return;
  }
  for (const std::string& name : document().keys(launch / "args"))
    add_argument(launch / "args" / name, qs(name), nullptr);
  for (int i = 0; i < document().size(launch / "args"); ++i) {
    add_argument(launch / "args" / i, QString("Argument %1").arg(i + 1), nullptr);
  }
}

void LaunchForm::add_mismatch_note(const TomlPath& launch) {
  if (project().kernels().empty()) return;
  QStringList sentences;
  if (const KernelSignature* kernel = kernel_of(document(), launch)) {
    const ArgumentMismatch mismatch = argument_mismatch(document(), launch, *kernel);
    if (!mismatch.missing.empty())
      sentences.push_back("No value for " + qs(join(mismatch.missing, ", ")) + ".");
    if (!mismatch.stale.empty())
      sentences.push_back("The kernel does not take " + qs(join(mismatch.stale, ", ")) + ".");
  } else {
    sentences.push_back("The source has no kernel of this name.");
  }
  if (sentences.empty()) return;
  auto* mend = new QPushButton("Match");
  mend->setObjectName("match_kernel");
  mend->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
  mend->setToolTip("Make the launch agree with the kernel's signature (Ctrl+K)");
  connect(mend, &QPushButton::clicked, this, &LaunchForm::match_kernels);
  add_row(nullptr, {make_paragraph(sentences.join(' '), "error"), mend});
}

void LaunchForm::match_kernels() {
  if (project().kind() != Project::Kind::experiment || project().kernels().empty()) return;
  restructure([this](TomlDocument& edited) {
    for (int i = 0; i < edited.size({"variants"}); ++i) {
      for (const TomlPath& launch : launches_in(edited, {"variants", i})) {
        if (!kernel_of(edited, launch))
          edited.set(launch / "kernel", toml_string(project().kernels().front().name));
        const KernelSignature& kernel = *kernel_of(edited, launch);
        if (!argument_mismatch(edited, launch, kernel).empty()) match_arguments(edited, launch, kernel);
      }
    }
  });
}

void LaunchForm::add_argument(const TomlPath& path, const QString& name, const KernelParameter* parameter) {
  auto* label = new ElidedLabel("argument");
  label->set_text(name);
  const QString declaration = parameter ? declaration_of(*parameter) + " " + name : name;
  label->setToolTip(plain_tooltip(declaration));
  const auto has_key = [&](const char* key) { return document().kind(path / key) != Kind::missing; };
  if (has_key("local_bytes") || (parameter && parameter->kind == KernelParameter::Kind::local &&
                                 document().kind(path) == Kind::missing)) {
    QLineEdit* bytes =
        field(path / "local_bytes", Spelling::value, "4 * wg", declaration + ": its size in bytes");
    add_row(label, {bytes, make_label("local bytes", "muted")});
  } else if (has_key("sampler")) {
    const TomlPath sampler = path / "sampler";
    add_row(label, {choice(sampler / "filter", {"nearest", "linear"}, "Filter"),
                    choice(sampler / "addressing",
                           {"clamp_to_edge", "clamp", "repeat", "mirrored_repeat", "none"}, "Addressing")});
    add_row(make_label(),
            {toggle(sampler / "normalized", "Normalised coordinates", false, "Coordinates run from 0 to 1")});
  } else {
    QLineEdit* value = field(
        has_key("value") ? path / "value" : path, Spelling::value, name,
        declaration + ": a buffer's name, a number or an expression. Commas separate a vector's parts.");
    auto* type = new ElidedLabel("muted");
    if (parameter) type->set_text(qs(parameter->type) + (declaration.contains('*') ? "*" : ""));
    // Most types fit the least width, which keeps the fields in line.
    constexpr int least_width = 62, most_width = 110;
    type->setFixedWidth(parameter ? std::clamp(type->sizeHint().width() + 2, least_width, most_width) : 0);
    add_row(label, {value, type});
  }
}

void LaunchForm::add_measuring() {
  add_heading("Measuring", "What is asked, and how long each cell is sampled.");
  QStringList questions;
  for (const std::string& name : names_up_to(Question::regression)) questions.push_back(qs(name));
  const std::optional<Question> question = from_name(document().get({"question"}), Question::regression);
  add_row(make_label("Question"),
          {choice({"question"}, questions, "Picks the conclusion and the first chart")});
  add_field("Operations", {"work", "flops"}, Spelling::value, "2 * n, for GFLOP/s",
            "Floating-point operations in one sample");
  add_field("Bytes moved", {"work", "bytes"}, Spelling::value, "12 * n, for GB/s",
            "Bytes of global memory read and written in one sample");
  add_field("Constraints", {"constraints"}, Spelling::words, "n % wg == 0",
            "Combinations for which any of these is false get no cell");
  add_field("Budget", {"measure", "budget"}, Spelling::value, "0.5 s for each cell",
            "Seconds of sampling for each cell");
  add_field("Search", {"measure", "search"}, Spelling::value, "try every tuning value",
            "Seconds to spend on tuning values, for each device and problem");
  add_field("Tries", {"measure", "tries"}, Spelling::value, "all, or 100 of very many",
            "Configurations that a search may try, for each device and problem");
  add_field("Cores", {"measure", "compute_units"}, Spelling::value,
            question == Question::scaling ? "sweep" : "all; or sweep; or 1, 2, 4",
            "Compute units of CPU devices and threads of baselines: \"sweep\" is 1, 2, 4 and so on");
  add_field("Seed", {"seed"}, Spelling::value, "1", "For random fills");
  add_row(nullptr,
          {toggle({"measure", "launch_costs"}, "Launch costs", question == Question::launch_cost,
                  "Also measure round trips, launch rates and transfer bandwidth"),
           toggle({"measure", "peaks"}, "Peak rates", question == Question::roofline,
                  "Also measure each device's peak arithmetic rate and bandwidth, for the roofline")});
}

}  // namespace kl::gui
