#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

#include "core/presentation/table.h"
#include "core/run/lab.h"
#include "core/support/stopwatch.h"

/// Text from files, kernels and drivers goes through these, so that it can never be a terminal's control
/// sequence.
namespace kl::cli {

/// A line on stdout, with `indent` before each of the text's own lines.
void print_line(std::string_view text = "", std::string_view indent = "");
/// "kernel-lab: ..." on stderr.
void print_error(std::string_view text);

/// Lines on stderr, where stdout is another program's.
void print_aside(std::string_view text);

/// Without the columns that are empty in every row.
std::string table_text(Table table);

/// One line on stderr that is redrawn in place. Off a terminal it shows only a wait in a queue.
class ProgressLine {
public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(const Progress& progress);
  void clear();

private:
  std::string shown_;
};

/// Turns Ctrl-C, SIGTERM and SIGHUP into a stop request while it lives. Make it before any other thread.
class Interrupts {
public:
  Interrupts();
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  std::stop_token token() const { return source_.get_token(); }

private:
  std::stop_source source_;
  std::thread listener_;
};

}  // namespace kl::cli
