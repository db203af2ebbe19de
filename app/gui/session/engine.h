#pragma once

#include <QStringList>
#include <memory>

#include "app/gui/support/background.h"
#include "core/presentation/colour.h"
#include "core/run/lab.h"

namespace kl::gui {

// What a background job needs to use the lab, as a value that it can keep.
struct LabAccess {
  std::shared_ptr<Lab> lab;
  QStringList left_out;  // ids of the devices that the user has switched off
  bool cold = false;

  // Waits for discovery. Throws Error when no device is left.
  RunOptions options(const std::stop_token& stop) const;
};

// The lab, its settings, the devices that it found and the user's choice among them.
class Engine : public QObject {
  Q_OBJECT

public:
  Engine();

  LabAccess access() const { return access_; }
  const Settings& settings() const { return settings_; }
  // Saves them and looks for devices again. Throws Error.
  void change_settings(const Settings& settings);
  // Reads the settings and looks for devices, with fresh workers.
  void rescan();
  // Uses the workers of another window, so that their runs take turns.
  void share(const Engine& other);

  bool discovering() const { return discovery_.busy(); }
  const Inventory& inventory() const { return inventory_; }
  Colour colour(const std::string& id) const;
  bool chosen(const std::string& id) const;
  void choose(const std::string& id, bool chosen);
  void set_cold(bool cold) { access_.cold = cold; }

signals:
  void inventory_changed();
  void choice_changed();
  void failed(const QString& message);

private:
  void discover();

  Settings settings_;
  QString settings_error_;
  LabAccess access_;
  Inventory inventory_;
  Background discovery_;
};

}  // namespace kl::gui
