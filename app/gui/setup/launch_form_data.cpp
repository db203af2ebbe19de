// The launch form's buffers, images and native baselines.

#include <QtWidgets>

#include "app/gui/session/project.h"
#include "app/gui/setup/launch_form.h"
#include "app/gui/support/file_dialogs.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/data/compare.h"
#include "core/editing/baseline_stub.h"
#include "core/experiment/expression.h"
#include "core/support/names.h"

namespace kl::gui {
namespace {

using Kind = TomlDocument::Kind;

struct FillKind {
  const char* key;
  const char* caption;
  const char* first_value;
  Spelling spelling;
  const char* help;
};

constexpr FillKind fill_kinds[] = {
    {"value", "Constant", "1", Spelling::value, "Every number has this value"},
    {"counting", "Counting", "[0, 1]", Spelling::list, "Start, step"},
    {"random", "Random", "[0, 1]", Spelling::list, "Low, high; seeded and uniform, without the high end"},
    {"expression", "Formula", "\"i\"", Spelling::text,
     "Of the element's index i, its coordinates x, y and z, and the component's number c"},
    {"file", "File", "\"data.npy\"", Spelling::text,
     "A picture, or a .npy, text or raw file, relative to the experiment"}};

}  // namespace

void LaunchForm::add_buffers() {
  std::vector<TomlPath> paths;
  QStringList captions;
  for (const char* table : {"buffers", "images"}) {
    for (const std::string& name : document().keys({table})) {
      paths.push_back({table, name});
      captions.push_back(qs(name));
    }
  }
  buffer_ = std::clamp(buffer_, 0, std::max(static_cast<int>(paths.size()) - 1, 0));
  QToolButton* add = button("buffers:add", "add", "Add a buffer", [this](TomlDocument& edited) {
    const std::vector<std::string> names = edited.keys({"buffers"});
    buffer_ = static_cast<int>(names.size());
    edited.set({"buffers", unused_name("data", names)}, "{ type = \"float\", count = 1024 }");
  });
  const QString help = "The kernels' inputs and outputs. Every buffer that a kernel changes is checked.";
  if (paths.empty()) {
    add_heading("Buffers", help, {add});
    return;
  }
  add_heading(QString("Buffers (%1)").arg(paths.size()), help, {add, remove_button(paths[buffer_])});
  QComboBox* shown = switcher("buffers:shown", captions, buffer_, "The buffer that the form shows");
  add_row(make_label("Show"), {shown, key_field(paths[buffer_])});
  add_buffer(paths[buffer_], std::get<std::string>(paths[buffer_].front()) == "images");
}

void LaunchForm::add_buffer(const TomlPath& buffer, bool image) {
  if (image) {
    add_row(make_label("Format"), {choice(buffer / "order", {"RGBA", "R", "RG", "BGRA"}, "Channel order"),
                                   choice(buffer / "channel",
                                          {"float", "half_float", "unorm_int8", "unorm_int16", "snorm_int8",
                                           "snorm_int16", "signed_int8", "signed_int16", "signed_int32",
                                           "unsigned_int8", "unsigned_int16", "unsigned_int32"},
                                          "Channel type")});
  } else {
    add_field("Type", buffer / "type", Spelling::text, "float",
              "A scalar or vector type, or one of the experiment's structs");
  }
  if (document().kind(buffer / "shape") != Kind::missing) {
    add_field("Shape", buffer / "shape", Spelling::extents, "width, height",
              "Up to three extents, the fastest-varying first");
  } else {
    add_field("Elements", buffer / "count", Spelling::value, "n", "How many elements it holds");
  }
  add_fill(buffer, "Fill", false);
  add_fill(buffer / "expected", "Expected", true);
  QLineEdit* relative =
      field(buffer / "rtol", Spelling::value, "relative", "Relative tolerance; empty is the type's default");
  add_row(make_label("Tolerance"), {relative, field(buffer / "atol", Spelling::value, "absolute",
                                                    "Absolute tolerance; empty is the type's default")});
  add_row(nullptr,
          {toggle(buffer / "scratch", "Scratch", false, "Its contents are not checked"),
           toggle(buffer / "any_order", "Any order", false, "Elements are sorted before they are compared")});
}

void LaunchForm::add_fill(const TomlPath& table, const QString& label, bool optional) {
  QStringList captions = {optional ? "Not given" : "Zero"};
  const FillKind* current = nullptr;
  for (const FillKind& kind : fill_kinds) {
    captions.push_back(kind.caption);
    if (document().kind(table / kind.key) != Kind::missing) current = &kind;
  }
  QComboBox* box =
      selector(name_of(table) + ":fill", captions, current ? static_cast<int>(current - fill_kinds) + 1 : 0,
               optional ? "The right output. Without it, a baseline or a vote of the drivers decides."
                        : "What it holds before each launch",
               [this, table, optional](int index) {
                 const bool is_file = index > 0 && std::string_view(fill_kinds[index - 1].key) == "file";
                 if (is_file && !optional) return ask_for_data(table);
                 restructure([&](TomlDocument& edited) {
                   const FillKind* chosen = index > 0 ? &fill_kinds[index - 1] : nullptr;
                   for (const FillKind& kind : fill_kinds) {
                     if (&kind != chosen) edited.erase(table / kind.key);
                   }
                   if (!chosen && optional) edited.erase(table);
                   if (chosen && edited.kind(table / chosen->key) == Kind::missing)
                     edited.set(table / chosen->key, chosen->first_value);
                 });
               });
  QWidget* value = current ? field(table / current->key, current->spelling, {}, current->help) : nullptr;
  if (optional) {
    value ? add_row(make_label(label), {box, value}) : add_row(make_label(label), {box});
    if (document().kind(table / "when") != Kind::missing)
      add_field("Only when", table / "when", Spelling::value, "always",
                "The problems for which that is expected");
    return;
  }
  QToolButton* browse =
      button(name_of(table) + ":browse", "open", "Fill it from a picture or a data file", {});
  connect(browse, &QToolButton::clicked, this, [this, table] { ask_for_data(table); });
  value ? add_row(make_label(label), {box, value, browse}) : add_row(make_label(label), {box, browse});
}

void LaunchForm::ask_for_data(const TomlPath& buffer) {
  const auto fill = [this, buffer](const std::vector<std::filesystem::path>& files) {
    const std::string& name = std::get<std::string>(buffer.back());
    const std::string value = "file(" + files.front().string() + ")";
    if (project().kind() == Project::Kind::kernel) return choose(&Overrides::args, name, value);
    restructure([&](TomlDocument& edited) {
      const Experiment old = parse_experiment(edited.text(), project().path());
      Experiment sized = old;
      apply_overrides(sized, {.args = {name + "=" + value}});
      write_sizes(edited, old, sized);
      for (const FillKind& kind : fill_kinds) edited.erase(buffer / kind.key);
      edited.set(buffer / "file",
                 toml_string(std::filesystem::proximate(files.front(), project().folder()).string()));
    });
  };
  ask_what_to_open(
      this, "Fill the buffer from",
      {"Pictures and data (*.png *.jpg *.jpeg *.npy *.csv *.tsv *.txt *.bin *.raw)", "All files (*)"}, fill);
}

void LaunchForm::add_baselines() {
  const int count = document().size({"baselines"});
  baseline_ = std::clamp(baseline_, 0, std::max(count - 1, 0));
  const QString help =
      "C, C++ or Fortran that computes the same outputs, to check the kernels and to race them.";
  QToolButton* add = button("baselines:add", "add", "Add a C++ baseline to fill in. " + help,
                            [this, count](TomlDocument& edited) {
                              if (!project().experiment()) throw Error("Mend the experiment first.");
                              const BaselineStub stub = baseline_stub(*project().experiment());
                              edited = TomlDocument(edited.text() + stub.toml);
                              project().add_file(stub.file, stub.source);
                              baseline_ = count;
                            });
  if (count == 0) {
    add_heading("Native baselines", help, {add});
    return;
  }
  const TomlPath baseline = {"baselines", baseline_};
  add_heading(QString("Native baselines (%1)").arg(count), help, {add, remove_button(baseline)});
  QStringList names;
  for (int i = 0; i < count; ++i) names.push_back(qs(document().get({"baselines", i, "name"})));
  QComboBox* shown = switcher("baselines:shown", names, baseline_, "The baseline that the form shows");
  add_row(make_label("Show"), {shown});
  add_field("Function", baseline / "function", Spelling::text, {}, "A function with C linkage");
  add_row(make_label("Threading"), {choice(baseline / "threading", {"serial", "openmp", "tbb"},
                                           "The lab adds the compiler's flags for it")});
  const auto threading = from_name(document().get(baseline / "threading"), Threading::tbb);
  if (threading == Threading::openmp) {
    QComboBox* schedule = choice(baseline / "schedule", {"static", "dynamic", "guided", "auto"},
                                 "For loops with schedule(runtime)");
    add_row(make_label("Schedule"),
            {schedule, field(baseline / "chunk", Spelling::value, "chunk size", "OpenMP's chunk size")});
  } else if (threading == Threading::tbb) {
    QComboBox* partitioner = choice(baseline / "partitioner", {"auto", "simple", "static", "affinity"},
                                    "The source sees it as KL_PARTITIONER");
    add_row(make_label("Partitioner"), {partitioner, field(baseline / "grain", Spelling::value, "grain size",
                                                           "The source sees it as KL_GRAIN")});
  }
  std::vector<std::string> sets = document().keys(baseline / "flags");
  if (sets.empty()) sets = {"default"};
  for (const std::string& set : sets) {
    add_field(sets.size() == 1 ? "Flags" : "Flags: " + qs(set), baseline / "flags" / set, Spelling::text,
              "-O3 -march=native", "Options for the native compiler");
  }
  add_row(nullptr,
          {toggle(baseline / "timed", "Timed", true, "Otherwise it only checks the kernels' outputs"),
           toggle(baseline / "reference", "Reference", false,
                  "Its outputs check all other cells; by default the first baseline's do")});
}

}  // namespace kl::gui
