// The terminal, the reports and the window, read as a person reads them, must tell the same story.

#include <unistd.h>

#include "app/cli/results_text.h"
#include "app/gui/results/matrix_model.h"
#include "core/formats/results_file.h"
#include "core/support/files.h"
#include "core/support/paths.h"
#include "tests/app/gui/rig.h"
#include "tests/app/gui/suites.h"
#include "tests/core/presentation/every_mark.h"

namespace kl::gui {
namespace {

// "pocl, 1.25 ms, 2.31× slower, agrees", from a line of text about one cell.
QString reading(const QString& line, const Results& results) {
  QStringList ids;
  for (const Device& device : results.devices) ids.push_back(QRegularExpression::escape(qs(device.id)));
  QStringList parts;
  for (const QString& pattern :
       {"(?<!\\S)(" + ids.join('|') + ")(?!\\S)", QString("[\\d.]+ [nµm]?s(?= ±)"),
        QString("fastest|the same|identical code|[\\d.,]+× (faster|slower)\\??"),
        QString("(✓ )?(correct|reference|agrees|unchecked|doubtful|no output|only NaN|wrong|disputed|crashed|"
                "timeout|skipped|cancelled|\\w+-failed)")}) {
    parts.push_back(QRegularExpression(pattern).match(line).captured());
  }
  return parts.join(", ");
}

// Of the rows under each heading of a results table, sorted.
QStringList readings(const QString& text, const Analysis& analysis) {
  QStringList lines = text.split('\n');
  lines.removeIf([](const QString& line) { return line.trimmed().isEmpty(); });
  QStringList found;
  auto line = lines.begin();
  for (const std::string& name : analysis.experiments()) {
    line = std::find_if(line, lines.end(),
                        [](const QString& each) { return each.contains("Against the fastest"); });
    for (size_t row = 0; row < analysis.cells_of(name).size() && lines.end() - line > 1; ++row) {
      ++line;
      found.push_back(qs(name) + ": " + reading(*line, analysis.results()));
    }
  }
  found.sort();
  return found;
}

QString printed(const Results& results) {
  QTemporaryFile file;
  file.open();
  std::fflush(stdout);
  const int own_output = ::dup(STDOUT_FILENO);
  ::dup2(file.handle(), STDOUT_FILENO);
  cli::print_results(results);
  std::fflush(stdout);
  ::dup2(own_output, STDOUT_FILENO);
  ::close(own_output);
  return qs(read_file(to_path(file.fileName())));
}

QString reported(const std::filesystem::path& results, const std::filesystem::path& report) {
  QProcess::execute(path_text(program_path("kernel-lab")),
                    {"report", path_text(results), "-o", path_text(report)});
  // Tags, and Markdown's rules, bars and escapes.
  static const QRegularExpression markup(R"(<[^>]*>|\|(---\||--:\|)+|[|*])");
  return qs(read_file(report)).replace(markup, " ").remove('\\');
}

}  // namespace

class Agreement : public QObject {
  Q_OBJECT

private slots:
  void every_output_gives_the_same_winners_ratios_and_marks_data() {
    QTest::addColumn<QByteArray>("json");
    QTest::newRow("every mark") << QByteArray::fromStdString(to_json_text(test::every_mark()));
    for (const QDir folder :
         {path_text(resources_folder() / "samples"), QString(KL_TESTS_FOLDER "/core/formats/format-1")}) {
      const QStringList names = folder.entryList({"*.json"});
      QVERIFY(!names.empty());
      for (const QString& name : names)
        QTest::newRow(qPrintable(name))
            << QByteArray::fromStdString(read_file(to_path(folder.filePath(name))));
    }
  }

  void every_output_gives_the_same_winners_ratios_and_marks() {
    QFETCH(QByteArray, json);
    Rig rig;
    const std::filesystem::path file = rig.write("results.json", json.toStdString());
    const Results results = load_results(file);
    const Analysis analysis(results);
    QVERIFY(rig.open(file));

    QStringList in_window;
    const auto* model = static_cast<const MatrixModel*>(rig.find<QTableView>("matrix")->model());
    for (const std::string& name : analysis.experiments()) {
      rig.session().results.show_experiment(name);
      EVENTUALLY(model->matrix().place(analysis.cells_of(name).front()));
      for (const size_t cell : analysis.cells_of(name)) {
        const auto [row, column] = *model->matrix().place(cell);
        const QString shown = model->index(row, column).data().toString();
        QCOMPARE(shown.contains("fastest"), analysis.winner(cell) == cell);
        QCOMPARE(shown.contains("✓"), analysis.mark(cell) == Mark::correct);
        in_window.push_back(
            qs(name) + ": " +
            reading(model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString() + " " + shown,
                    results));
      }
    }
    in_window.sort();
    QVERIFY(!in_window.filter(QRegularExpression(R"(\d [nµm]?s, fastest, \S)")).empty());

    QCOMPARE(readings(printed(results), analysis), in_window);
    QCOMPARE(readings(reported(file, rig.folder / "report.html"), analysis), in_window);
    QCOMPARE(readings(reported(file, rig.folder / "report.md"), analysis), in_window);
  }
};

const bool registered = add_suite<Agreement>("agreement");

}  // namespace kl::gui

#include "agreement_test.moc"
