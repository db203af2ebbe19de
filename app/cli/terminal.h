#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "core/run/lab.h"
#include "core/support/stopwatch.h"

/// Text from files, kernels and drivers goes through these, so that it can never be a terminal's control
/// sequence.
namespace kl::cli {

/// A line on stdout, with `indent` before each of the text's own lines.
void print_line(std::string_view text = "", std::string_view indent = "");
/// "kernel-lab: ..." on stderr.
void print_error(std::string_view text);

/// Columns that are empty in every row are left out.
class Table {
public:
  /// A heading that starts with '>' aligns its column to the right.
  explicit Table(std::vector<std::string> headings) : headings_(std::move(headings)) {}
  void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  void print(std::string_view indent = "") const;

private:
  std::vector<std::string> headings_;
  std::vector<std::vector<std::string>> rows_;
};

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
