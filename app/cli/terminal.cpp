#include "app/cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "core/support/text.h"

namespace kl::cli {
namespace {

std::string harmless(std::string_view text) {
  std::string clean = valid_utf8(text);
  for (std::size_t i = 0; i < clean.size(); ++i) {
    const auto byte = static_cast<unsigned char>(clean[i]);
    // The second set of control characters is C2 80 to C2 9F in UTF-8.
    if (byte == 0xC2 && static_cast<unsigned char>(clean[i + 1]) < 0xA0) clean.replace(i, 2, "?");
    if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F) clean[i] = '?';
  }
  return clean;
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

sigset_t stop_signals() {
  sigset_t mask;
  sigemptyset(&mask);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&mask, number);
  return mask;
}

}  // namespace

void print_line(std::string_view text, std::string_view indent) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::string separator = "\n" + std::string(indent);
  std::fputs((std::string(indent) + join(split(harmless(text), '\n'), separator) + "\n").c_str(), stdout);
}

void print_error(std::string_view text) {
  std::fflush(stdout);
  std::fputs(("kernel-lab: " + harmless(text) + "\n").c_str(), stderr);
}

void print_aside(std::string_view text) {
  std::fputs((harmless(text) + "\n").c_str(), stderr);
}

std::string table_text(Table table) {
  table = without_empty_columns(std::move(table));
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::vector<std::string> texts{table.columns[column].title};
    for (const auto& row : table.rows) texts.push_back(join(split(row[column].text, '\n'), " "));
    const std::size_t width = width_of(std::ranges::max(texts, {}, width_of));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string padding(width - width_of(texts[i]), ' ');
      lines[i] += (table.columns[column].numeric ? padding + texts[i] : texts[i] + padding) + "  ";
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  lines.insert(lines.end(), table.notes.begin(), table.notes.end());
  return join(lines, "\n");
}

void ProgressLine::show(const Progress& progress) {
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) {
    if (progress.is_queued && std::exchange(shown_, progress.activity) != progress.activity)
      print_error(shown_);
    return;
  }
  std::string line = progress.total > 0 ? fmt::format("[{}/{}] ", progress.finished, progress.total) : "";
  if (progress.seconds_left) line += fmt::format("{:.0f} s left  ", *progress.seconds_left);
  line += join(split(harmless(progress.activity), '\n'), " ");
  while (width_of(line) >= (size.ws_col > 0 ? size.ws_col : 80U)) line.pop_back();
  if (std::exchange(shown_, line) != line) std::fputs(("\r" + line + "\x1b[K").c_str(), stderr);
}

void ProgressLine::clear() {
  if (!std::exchange(shown_, "").empty() && ::isatty(STDERR_FILENO) != 0) std::fputs("\r\x1b[K", stderr);
}

Interrupts::Interrupts() {
  sigset_t mask = stop_signals();
  sigaddset(&mask, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &mask, nullptr);
  listener_ = std::thread([this, mask] {
    for (int number = 0; sigwait(&mask, &number) == 0 && number != SIGUSR1;) {
      // Under nohup, a hang-up is to be ignored.
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      if (number != SIGHUP || action.sa_handler != SIG_IGN) source_.request_stop();
    }
  });
}

Interrupts::~Interrupts() {
  pthread_kill(listener_.native_handle(), SIGUSR1);
  listener_.join();
  const sigset_t mask = stop_signals();
  pthread_sigmask(SIG_UNBLOCK, &mask, nullptr);
}

}  // namespace kl::cli
