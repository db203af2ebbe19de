#include "app/gui/start/templates.h"

#include <QFile>

#include "core/editing/own_copy.h"
#include "core/support/files.h"
#include "core/support/paths.h"

namespace kl::gui {

const std::vector<Template>& templates() {
  static const std::vector<Template> all = {
      {"map", "Kernel", "One result for each element; paste yours over it"},
      {"grid", "2-D kernel", "A launch over a grid that reads its neighbours"},
      {"work-groups", "Work-group kernel", "Local memory and barriers"},
      {"tuning", "Tuning experiment", "A sweep of work-group sizes and a -D value"}};
  return all;
}

std::filesystem::path own_experiments_folder() {
  return data_folder() / "experiments";
}

std::filesystem::path instantiate(const Template& chosen) {
  const std::filesystem::path folder = make_new_folder(own_experiments_folder(), chosen.name);
  std::filesystem::path target;
  for (const char* extension : {".cl", ".toml"}) {
    const std::string name = std::string(chosen.name) + extension;
    QFile file(QString::fromStdString(":/start/templates/" + name));
    if (!file.open(QIODevice::ReadOnly)) continue;
    target = folder / name;
    write_file_atomically(target, file.readAll().toStdString());
  }
  return target;
}

}  // namespace kl::gui
