#include "app/gui/setup/properties_dialog.h"

#include <QtWidgets>

#include "app/gui/support/fact_table.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/support/units.h"

namespace kl::gui {
namespace {

FactColumn facts_of(const Device& device, Colour colour) {
  QStringList item_sizes;
  for (const uint64_t size : device.max_work_item_sizes) item_sizes.push_back(QString::number(size));
  FactColumn column{qs(device.id),
                    colour,
                    {{"Name", qs(device.name)},
                     {"Type", qs(to_string(device.type))},
                     {"Vendor", qs(device.vendor)},
                     {"Platform", qs(device.platform)},
                     {"Driver", qs(device.driver)},
                     {"Driver version", qs(device.driver_version)},
                     {"OpenCL version", qs(device.opencl_version)},
                     {"Machine", qs(device.machine)},
                     {"Compute units", QString::number(device.compute_units)},
                     {"Clock", QString("%1 MHz").arg(device.clock_mhz)},
                     {"Global memory", qs(format_bytes(device.global_memory_bytes))},
                     {"Largest buffer", qs(format_bytes(device.max_allocation_bytes))},
                     {"Local memory", qs(format_bytes(device.local_memory_bytes))},
                     {"Cache", qs(format_bytes(device.cache_bytes))},
                     {"Largest work-group", QString::number(device.max_work_group_size)},
                     {"Largest local sizes", item_sizes.join(" × ")},
                     {"Images", device.images ? "yes" : "no"},
                     {"Can use fewer compute units", device.partitionable ? "yes" : "no"}}};
  for (const auto& [name, value] : device.properties) column.facts.emplace_back(qs(name), qs(value));
  for (const std::string& extension : device.extensions) column.facts.emplace_back(qs(extension), "yes");
  return column;
}

}  // namespace

void open_properties_dialog(QWidget* parent, const std::vector<Device>& devices) {
  std::vector<FactColumn> columns;
  columns.reserve(devices.size());
  for (const Device& device : devices) columns.push_back(facts_of(device, device_colour(devices, device.id)));

  auto* dialog = new QDialog(parent);
  dialog->setObjectName("device_properties");
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle("Device properties");
  auto* table = new FactTable(true);
  table->set_columns(columns);
  auto* filter = new QLineEdit;
  filter->setPlaceholderText("Filter properties");
  auto* differences = new QCheckBox("Only differences");
  const auto apply = [=] { table->filter(filter->text(), differences->isChecked()); };
  QObject::connect(filter, &QLineEdit::textChanged, dialog, apply);
  QObject::connect(differences, &QCheckBox::toggled, dialog, apply);
  QVBoxLayout* column = column_in(dialog);
  column->addLayout(row_of({filter, differences, make_label("Shaded rows differ.", "muted")}, 10));
  column->addWidget(table);
  dialog->resize(940, 600);
  dialog->show();
}

}  // namespace kl::gui
