#pragma once

#include <qcustomplot.h>

#include "core/presentation/charts/chart.h"

namespace kl::charts {

// Gives `axis` ticks for `description`: its categories, or round numbers with their unit. Labels are
// thinned and elided so that they never overlap. `preferred` are positions to use instead of round
// numbers, such as the values of a sweep.
void set_ticker(QCPAxis& axis, const Axis& description, const QVector<double>& preferred = {});

}  // namespace kl::charts
