#include "app/charts/tickers.h"

#include <cmath>

namespace kl::charts {
namespace {

class FittingTicker : public QCPAxisTicker {
public:
  FittingTicker(const QCPAxis& axis, Axis description, QVector<double> preferred)
      : axis_(axis), description_(std::move(description)), preferred_(std::move(preferred)) {}

protected:
  QVector<double> createTickVector(double step, const QCPRange& range) override {
    if (!description_.categories.empty()) {
      QVector<double> indices(std::ssize(description_.categories));
      std::iota(indices.begin(), indices.end(), 0);
      return thinned(indices, range);
    }
    if (!preferred_.empty()) return thinned(preferred_, range);
    if (!is_log() || range.upper < 3 * range.lower) {
      return thinned(QCPAxisTicker::createTickVector(step, range), range);
    }
    const std::vector<double> multiples =
        range.upper > 200 * range.lower ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
    QVector<double> ticks;
    for (int power = static_cast<int>(std::floor(std::log10(range.lower))); power <= std::log10(range.upper);
         ++power) {
      for (const double multiple : multiples) ticks.push_back(multiple * std::pow(10.0, power));
    }
    return thinned(ticks, range);
  }

  int getSubTickCount(double) override { return 0; }

  QString getTickLabel(double tick, const QLocale&, QChar, int) override { return label(tick); }

private:
  bool is_log() const { return axis_.scaleType() == QCPAxis::stLogarithmic; }
  bool is_horizontal() const { return axis_.orientation() == Qt::Horizontal; }

  QString label(double tick) const {
    if (description_.categories.empty()) {
      if (tick == 0) return "0";
      if (description_.unit == Unit::none && tick == std::round(tick) && tick < 1e12) {
        return QString::fromStdString(format_count(tick));
      }
      // A round number needs no trailing zeros.
      static const QRegularExpression zeros(R"(\.0+(?=\D|$)|\.\d*[1-9]\K0+(?=\D|$))");
      return QString::fromStdString(format_value(tick, description_.unit)).remove(zeros);
    }
    const int width = axis_.parentPlot()->viewport().width();
    const int count = static_cast<int>(description_.categories.size());
    const int room = is_horizontal() ? std::max(width * 3 / 4 / count, 70) : width * 2 / 5;
    return QFontMetrics(axis_.tickLabelFont())
        .elidedText(QString::fromStdString(description_.categories[static_cast<size_t>(tick)]),
                    Qt::ElideMiddle, room);
  }

  // Ticks are made before the layout is known, so the axis's length is estimated from the viewport.
  QVector<double> thinned(const QVector<double>& ticks, const QCPRange& range) const {
    const QCustomPlot& plot = *axis_.parentPlot();
    const double length =
        is_horizontal()
            ? plot.viewport().width() * (plot.yAxis->rangeReversed() ? 0.55 : 0.8)
            : plot.viewport().height() - 45 - plot.plotLayout()->element(0, 0)->minimumSize().height();
    const QFontMetrics metrics(axis_.tickLabelFont());
    QVector<double> kept;
    double free_from = -std::numeric_limits<double>::infinity();
    for (const double tick : ticks) {
      if (!range.contains(tick)) continue;
      const double at =
          length * (is_log() ? std::log(tick / range.lower) / std::log(range.upper / range.lower)
                             : (tick - range.lower) / range.size());
      const double extent = is_horizontal() ? metrics.horizontalAdvance(label(tick)) + 8 : metrics.ascent();
      if (at - extent / 2 < free_from) continue;
      kept.push_back(tick);
      free_from = at + extent / 2;
    }
    return kept;
  }

  const QCPAxis& axis_;
  Axis description_;
  QVector<double> preferred_;
};

}  // namespace

void set_ticker(QCPAxis& axis, const Axis& description, const QVector<double>& preferred) {
  axis.setTicker(QSharedPointer<FittingTicker>::create(axis, description, preferred));
}

}  // namespace kl::charts
