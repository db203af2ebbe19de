#include "app/gui/setup/settings_dialog.h"

#include <QtWidgets>

#include "app/gui/session/engine.h"
#include "app/gui/support/text.h"
#include "app/gui/support/widgets.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl::gui {
namespace {

using Row = std::vector<std::string>;

std::string quoted_words(std::vector<std::string> words) {
  for (std::string& word : words) {
    if (contains(word, " ")) word.insert(0, "\"") += '"';
  }
  return join(words, " ");
}

// A page with an editable table, one setting a row.
class ListPage : public QWidget {
public:
  ListPage(const char* name, const QString& help, const QStringList& headers,
           const std::function<Row()>& new_row)
      : table_(new QTableWidget(0, static_cast<int>(headers.size()))) {
    table_->setObjectName(name);
    table_->setProperty("framed", true);
    set_up_table(table_);
    table_->setEditTriggers(QAbstractItemView::DoubleClicked | QAbstractItemView::EditKeyPressed |
                            QAbstractItemView::AnyKeyPressed);
    table_->setHorizontalHeaderLabels(headers);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    auto* add = new QPushButton("&Add");
    auto* remove = new QPushButton("&Remove");
    connect(add, &QPushButton::clicked, this, [this, new_row] {
      const Row row = new_row();
      if (row.empty()) return;
      append(row);
      table_->setCurrentCell(table_->rowCount() - 1, 0);
      table_->setFocus();
      if (row.front().empty()) table_->editItem(table_->currentItem());
    });
    connect(remove, &QPushButton::clicked, this, [this] { table_->removeRow(table_->currentRow()); });
    QVBoxLayout* column = column_in(this, 8, 6);
    column->addWidget(make_paragraph(help, "muted"));
    column->addWidget(table_);
    column->addLayout(row_of({add, remove, nullptr}, 0));
  }

  void append(Row row) {
    row.resize(table_->columnCount());
    table_->insertRow(table_->rowCount());
    for (int i = 0; i < table_->columnCount(); ++i)
      table_->setItem(table_->rowCount() - 1, i, new QTableWidgetItem(qs(row[i])));
  }

  // Those with a first column.
  std::vector<Row> rows() const {
    std::vector<Row> all;
    for (int i = 0; i < table_->rowCount(); ++i) {
      Row row(table_->columnCount());
      for (int k = 0; k < table_->columnCount(); ++k)
        row[k] = table_->item(i, k)->text().trimmed().toStdString();
      if (!row.front().empty()) all.push_back(row);
    }
    return all;
  }

private:
  QTableWidget* table_;
};

class SettingsDialog : public QDialog {
public:
  SettingsDialog(QWidget* parent, Engine& engine) : QDialog(parent), engine_(engine) {
    setObjectName("settings");
    setWindowTitle("Drivers and machines");
    drivers_ =
        new ListPage("drivers",
                     "OpenCL drivers besides the installed ones: an .icd file or a library. Each runs in a "
                     "process of its own, so two versions of one driver can be compared.",
                     {"File", "Name (optional)", "Variables (NAME=value …)"}, [this] {
                       const QString file = QFileDialog::getOpenFileName(
                           this, "Add a driver", {}, "OpenCL drivers (*.icd *.so *.so.*);;All files (*)");
                       return file.isEmpty() ? Row() : Row{file.toStdString()};
                     });
    hosts_ = new ListPage(
        "hosts",
        "Machines reached through your own ssh configuration, or through Slurm's srun. Each needs "
        "this version of kernel-lab-worker. No password or key is stored here.",
        {"Name", "Launcher (ssh or slurm)", "Options", "Worker's path"},
        [] { return Row{"", "ssh", "", HostSetting().worker}; });
    compilers_ =
        new ListPage("compilers", "Compilers for native baselines, besides g++, clang++ and gfortran.",
                     {"Command"}, [] { return Row{""}; });
    prices_ = new ListPage("prices", "Prices, in any one currency, add speed per cost to the conclusions.",
                           {"Device id", "Price"}, [] { return Row{""}; });
    auto* pages = new QTabWidget;
    pages->addTab(drivers_, "&Drivers");
    pages->addTab(hosts_, "Remote &machines");
    pages->addTab(compilers_, "&Compilers");
    pages->addTab(prices_, "&Prices");
    timeout_->setRange(0.1, 86'400);
    timeout_->setDecimals(1);
    timeout_->setSuffix(" s");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, this, &SettingsDialog::save);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    QVBoxLayout* column = column_in(this);
    column->addWidget(error_);
    column->addWidget(pages);
    column->addLayout(
        row_of({make_label("Time-out for one build or launch"), timeout_, nullptr, buttons}, 10));
    show_settings(engine.settings());
    resize(760, 400);
  }

private:
  void show_settings(const Settings& settings) {
    for (const DriverSetting& driver : settings.drivers) {
      std::vector<std::string> variables;
      variables.reserve(driver.environment.size());
      for (const auto& [name, value] : driver.environment) variables.push_back(join({name, value}, "="));
      drivers_->append({driver.path, driver.name, quoted_words(variables)});
    }
    for (const HostSetting& host : settings.hosts) {
      hosts_->append({host.name, host.launcher == Launcher::ssh ? "ssh" : "slurm", quoted_words(host.options),
                      host.worker});
    }
    for (const std::string& compiler : settings.compilers) compilers_->append({compiler});
    for (const auto& [id, price] : settings.prices) prices_->append({id, format_exact(price)});
    timeout_->setValue(settings.timeout_seconds);
  }

  Settings entered_settings() const {
    Settings settings{.timeout_seconds = timeout_->value(),
                      .memory_budget_bytes = engine_.settings().memory_budget_bytes};
    for (const Row& row : drivers_->rows()) {
      DriverSetting& driver = settings.drivers.emplace_back(DriverSetting{row[0], row[1]});
      for (const std::string& variable : split_words(row[2])) {
        const size_t equals = variable.find('=');
        if (equals == 0 || equals == std::string::npos)
          throw Error("Write the variable '" + variable + "' as NAME=value.");
        driver.environment[variable.substr(0, equals)] = variable.substr(equals + 1);
      }
    }
    for (const Row& row : hosts_->rows()) {
      if (row[1] != "ssh" && row[1] != "slurm")
        throw Error("The launcher of " + row[0] + " must be ssh or slurm.");
      settings.hosts.push_back({row[0], row[1] == "ssh" ? Launcher::ssh : Launcher::slurm,
                                split_words(row[2]), row[3].empty() ? HostSetting().worker : row[3]});
    }
    for (const Row& row : compilers_->rows()) settings.compilers.push_back(row[0]);
    for (const Row& row : prices_->rows()) {
      const double price = qs(row[1]).toDouble();
      if (!(price > 0))
        throw Error("The price of " + row[0] + " must be a positive number, such as 1499.50.");
      settings.prices[row[0]] = price;
    }
    return settings;
  }

  void save() {
    try {
      engine_.change_settings(entered_settings());
      accept();
    } catch (const Error& error) {
      error_->show_message(Banner::Tone::error, error.what());
    }
  }

  Engine& engine_;
  ListPage *drivers_, *hosts_, *compilers_, *prices_;
  QDoubleSpinBox* timeout_ = new QDoubleSpinBox;
  Banner* error_ = new Banner("settings_error");
};

}  // namespace

void open_settings_dialog(QWidget* parent, Engine& engine) {
  auto* dialog = new SettingsDialog(parent, engine);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->open();
}

}  // namespace kl::gui
