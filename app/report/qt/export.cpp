#include "app/report/qt/export.h"

#include <algorithm>
#include <iostream>

#include "app/charts/render.h"
#include "app/report/qt/pdf.h"
#include "app/report/report.h"

namespace kl::report {
namespace {

Graphics qt_graphics() {
  return {[](const Chart& chart) { return charts::render_svg(chart, charts::natural_size(chart, 860)); },
          to_pdf};
}

}  // namespace

void export_report(const Results& results, const std::filesystem::path& path) {
  write_report(results, path, qt_graphics());
}

void export_comparison(const Results& before, const Results& after, const std::filesystem::path& path,
                       const ChangeOptions& options) {
  write_comparison(before, after, options, path, qt_graphics());
}

int main_with_charts(int argc, char** argv) {
  try {
    run(from_arguments({argv + std::min(argc, 2), argv + argc}), qt_graphics());
    return 0;
  } catch (const Error& error) {
    std::cerr << "kernel-lab: " << error.what() << '\n';
    return 2;
  }
}

}  // namespace kl::report
