#pragma once

#include <filesystem>

#include "core/analysis/changes.h"

/// Reports with their charts. These need a QApplication, which may be on the offscreen platform, and its
/// thread.
namespace kl::report {

/// The extension picks the format: .html, .pdf, .md, .csv or .json. Throws Error.
void export_report(const Results& results, const std::filesystem::path& path);
void export_comparison(const Results& before, const Results& after, const std::filesystem::path& path,
                       const ChangeOptions& options = {});

/// `kernel-lab-gui --report ...`, with the program's whole command line. Returns the exit status.
int main_with_charts(int argc, char** argv);

}  // namespace kl::report
