#pragma once

namespace kl::report {

/// `kernel-lab-gui --report ...`, with the program's whole command line. Returns the exit status. It needs a
/// QApplication, which may be on the offscreen platform.
int main_with_charts(int argc, char** argv);

}  // namespace kl::report
