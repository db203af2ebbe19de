#include "app/gui/setup/devices_panel.h"

#include <QtWidgets>

#include "app/gui/session/engine.h"
#include "app/gui/setup/properties_dialog.h"
#include "app/gui/setup/settings_dialog.h"
#include "app/gui/support/appearance.h"
#include "app/gui/support/text.h"
#include "app/gui/support/two_line_delegate.h"
#include "app/gui/support/widgets.h"

namespace kl::gui {
namespace {

constexpr int id_role = Qt::UserRole;

QTreeWidgetItem* add_heading(QTreeWidget& list, const QString& text) {
  auto* item = new QTreeWidgetItem(&list, {text});
  item->setFlags(Qt::ItemIsEnabled);
  QFont bold = list.font();
  bold.setBold(true);
  item->setFont(0, bold);
  return item;
}

}  // namespace

DevicesPanel::DevicesPanel(Engine& engine) : engine_(engine), list_(new QTreeWidget) {
  list_->setObjectName("device_list");
  list_->setHeaderHidden(true);
  list_->setRootIsDecorated(false);
  list_->setItemDelegate(new TwoLineDelegate(list_));
  list_->setSelectionMode(QAbstractItemView::ExtendedSelection);

  auto* properties = new QPushButton("Properties…");
  properties->setToolTip("Compare the selected devices, or all, side by side (Ctrl+I)");
  auto* settings = new QPushButton("Add…");
  settings->setToolTip("Add drivers, remote machines and compilers (Ctrl+Shift+D)");
  auto* cold = new QCheckBox("Cold builds");
  cold->setToolTip("Defeat the drivers' build caches, so that build times are those of a first build");
  QVBoxLayout* column = column_in(this);
  column->addWidget(list_);
  column->addLayout(row_of({properties, settings, nullptr, cold}, 8));

  connect(properties, &QPushButton::clicked, this, &DevicesPanel::show_properties);
  connect(settings, &QPushButton::clicked, this, &DevicesPanel::show_settings);
  connect(cold, &QCheckBox::toggled, &engine_, &Engine::set_cold);
  connect(list_, &QTreeWidget::itemChanged, this, [this](const QTreeWidgetItem* item) {
    engine_.choose(item->data(0, id_role).toString().toStdString(), item->checkState(0) == Qt::Checked);
  });
  connect(&engine_, &Engine::inventory_changed, this, &DevicesPanel::fill);
}

void DevicesPanel::fill() {
  const QSignalBlocker quiet(list_);
  list_->clear();
  if (engine_.discovering()) {
    add_heading(*list_, "Looking for devices…");
    return;
  }
  const Inventory& inventory = engine_.inventory();
  const auto add_devices = [this](const QString& heading, const std::vector<Device>& devices) {
    if (!devices.empty()) add_heading(*list_, heading);
    for (const Device& device : devices) {
      auto* item = new QTreeWidgetItem(list_, {qs(device.name)});
      const std::string driver = device.platform + " " + device.driver_version;
      item->setData(0, id_role, qs(device.id));
      item->setData(0, TwoLineDelegate::detail_role,
                    qs(device.id + " · " + (device.unavailable.empty() ? driver : device.unavailable)));
      item->setIcon(0, device_icon(engine_.colour(device.id)));
      item->setCheckState(0, engine_.chosen(device.id) ? Qt::Checked : Qt::Unchecked);
      item->setToolTip(0, plain_tooltip(qs(device.name + "\n" + driver + "\nRun by " + device.driver +
                                           " on " + device.machine +
                                           (device.unavailable.empty() ? "" : "\n" + device.unavailable))));
    }
  };
  add_devices("OpenCL devices", inventory.devices);
  if (inventory.devices.empty()) add_heading(*list_, "No device was found. Add a driver.");
  add_devices("Compilers for native baselines", inventory.compilers);
  if (!inventory.problems.empty()) add_heading(*list_, "Not usable");
  for (const DriverProblem& problem : inventory.problems) {
    auto* item = new QTreeWidgetItem(list_, {qs(problem.source)});
    item->setIcon(0, icon("warning", &charts::Theme::warning));
    item->setData(0, TwoLineDelegate::detail_role, qs(problem.reason));
    item->setToolTip(0, plain_tooltip(qs(problem.source + "\n" + problem.reason)));
  }
}

void DevicesPanel::show_properties() {
  std::vector<Device> devices;
  for (const QTreeWidgetItem* item : list_->selectedItems()) {
    if (const Device* device = engine_.inventory().find(item->data(0, id_role).toString().toStdString())) {
      devices.push_back(*device);
    }
  }
  open_properties_dialog(this, devices.size() > 1 ? devices : engine_.inventory().devices);
}

void DevicesPanel::show_settings() {
  open_settings_dialog(this, engine_);
}

}  // namespace kl::gui
