#include "app/report/qt/export.h"

#include <algorithm>
#include <iostream>

#include "app/charts/render.h"
#include "app/report/qt/pdf.h"
#include "app/report/report.h"

namespace kl::report {

int main_with_charts(int argc, char** argv) {
  constexpr int chart_width = 860;
  const auto to_svg = [](const Chart& chart) {
    return charts::render_svg(chart, charts::natural_size(chart, chart_width));
  };
  try {
    run(from_arguments({argv + std::min(argc, 2), argv + argc}), {to_svg, to_pdf});
    return 0;
  } catch (const Error& error) {
    std::cerr << "kernel-lab: " << error.what() << '\n';
    return 2;
  }
}

}  // namespace kl::report
