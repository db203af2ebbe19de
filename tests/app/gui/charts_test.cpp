// Charts as they are drawn, judged by their pixels.

#include <QSvgRenderer>

#include "app/charts/plot.h"
#include "app/charts/render.h"
#include "tests/app/gui/rig.h"
#include "tests/app/gui/suites.h"

namespace kl::gui {
namespace {

constexpr QRgb ink = 0xff0072b2;

Chart two_bars(double first, double second) {
  Chart chart{.title = "<b>T&T</b>", .key = {.categories = {"<i>first</i>", std::string(200, 'w')}}};
  chart.series = {{.colour = {ink & 0xffffff},
                   .points = {{.key = 0, .value = first, .low = first, .high = first, .cell = 0},
                              {.key = 1, .value = second, .low = second, .high = second, .cell = 1}}}};
  return chart;
}

// The first and last column in which a row of the picture has the bars' colour.
std::pair<int, int> inked(const QImage& picture, int y) {
  std::pair<int, int> span{picture.width(), -1};
  for (int x = 0; x < picture.width(); ++x) {
    if (picture.pixel(x, y) == ink) span = {std::min(span.first, x), x};
  }
  return span;
}

}  // namespace

class Charts : public QObject {
  Q_OBJECT

private slots:
  void bars_run_from_their_origin_to_their_value_data() {
    QTest::addColumn<bool>("log");
    QTest::addColumn<double>("origin");
    QTest::newRow("linear") << false << 0.0;
    QTest::newRow("log") << true << 0.0;
    QTest::newRow("ratios") << true << 1.0;
  }

  // Judged on the SVG, which unlike the screen is not clipped to the axes.
  void bars_run_from_their_origin_to_their_value() {
    QFETCH(bool, log);
    QFETCH(double, origin);
    Chart chart = two_bars(0.25, 4);
    chart.value.log = log;
    chart.bar_origin = origin;
    const QSize size(600, 200);
    charts::Plot plot;
    plot.resize(size);
    plot.set_chart(chart, charts::light_theme());
    plot.grab();
    plot.replot();

    QImage picture(size, QImage::Format_RGB32);
    QPainter painter(&picture);
    QSvgRenderer(QByteArray::fromStdString(charts::render_svg(chart, size))).render(&painter);
    const double start = origin > 0 ? plot.xAxis->coordToPixel(origin) : plot.axisRect()->left();
    QVERIFY2(start < size.width() / 2.0 || origin > 0, "a long label must leave the bars room");
    for (const ChartPoint& point : chart.series[0].points) {
      const auto [left, right] = inked(picture, static_cast<int>(plot.yAxis->coordToPixel(point.key)));
      const double end = plot.xAxis->coordToPixel(point.value);
      QVERIFY(std::abs(left - std::min(start, end)) < 3);
      QVERIFY(std::abs(right - std::max(start, end)) < 3);
    }
  }

  void text_stays_text() {
    const QByteArray svg = QByteArray::fromStdString(charts::render_svg(two_bars(1, 2), {600, 200}));
    QVERIFY(QSvgRenderer(svg).isValid());
    QVERIFY(svg.contains("&lt;i&gt;first") && !svg.contains("<i>") && !svg.contains("<b>"));
  }

  void dragging_zooms_and_a_double_click_undoes_it() {
    charts::Plot plot;
    plot.resize(600, 200);
    plot.set_chart(two_bars(1, 4), charts::light_theme());
    plot.show();
    QVERIFY(QTest::qWaitForWindowExposed(&plot));
    const QCPRange whole = plot.xAxis->range();
    const auto at = [&](double value) {
      return QPoint(static_cast<int>(plot.xAxis->coordToPixel(value)), plot.axisRect()->center().y());
    };
    const QPoint from = at(1), to = at(2);
    QTest::mousePress(plot.windowHandle(), Qt::LeftButton, {}, from);
    QTest::mouseMove(plot.windowHandle(), to);
    QTest::mouseRelease(plot.windowHandle(), Qt::LeftButton, {}, to);
    QVERIFY(std::abs(plot.xAxis->range().lower - 1) < 0.05 && std::abs(plot.xAxis->range().upper - 2) < 0.05);
    QTest::mouseDClick(&plot, Qt::LeftButton);
    QCOMPARE(plot.xAxis->range().upper, whole.upper);
  }
};

const bool registered = add_suite<Charts>("charts");

}  // namespace kl::gui

#include "charts_test.moc"
