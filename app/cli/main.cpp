#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <csignal>

#include "app/cli/command.h"
#include "app/cli/terminal.h"
#include "core/experiment/expression.h"
#include "core/formats/experiment_file.h"
#include "core/support/names.h"
#include "core/support/paths.h"
#include "core/support/text.h"

namespace kl::cli {
namespace {

std::vector<const Command*>& commands() {
  static std::vector<const Command*> all;
  return all;
}

int open_window(const std::vector<std::string>& arguments) {
  std::string program = program_path("kernel-lab-gui").string();
  std::vector<char*> pointers{program.data()};
  for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  ::execv(program.c_str(), pointers.data());
  throw Error("this installation has no window (" + program +
              " is missing); 'kernel-lab --help' lists the commands");
}

/// CLI11 takes a value that starts with a dash for an option, and an empty one for a missing one. A leading
/// space, which flag sets ignore, avoids both.
std::vector<std::string> protect_flags(const std::vector<std::string>& arguments) {
  constexpr std::string_view joined = "--flags=";
  std::vector<std::string> result;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i] == "--flags" && i + 1 < arguments.size()) {
      result.push_back("--flags= " + arguments[++i]);
    } else {
      result.push_back(arguments[i].starts_with(joined) ? "--flags= " + arguments[i].substr(joined.size())
                                                        : arguments[i]);
    }
  }
  return result;
}

/// Anything that is no command is a file for the window, unless it looks like a mistyped command.
int run_window(const std::vector<std::string>& arguments, const std::vector<std::string>& names) {
  if (arguments.empty()) return open_window(arguments);
  std::error_code error;
  if (!std::filesystem::exists(arguments[0], error) &&
      (arguments.size() > 1 || !nearest_spelling(arguments[0], names).empty())) {
    throw Error("unknown command '" + arguments[0] + "'" + suggestion(arguments[0], names));
  }
  if (arguments.size() > 1)
    throw Error("the window opens one file; did you mean 'kernel-lab run " + join(arguments, " ") + "'?");
  resolve_target(arguments[0]);
  return open_window(arguments);
}

int run(std::vector<std::string> arguments) {
  CLI::App app(
      "Kernel Lab compares OpenCL kernels across devices and compiler flags.\nWith no command, or with just "
      "a FILE, it opens the window.",
      "kernel-lab");
  app.set_version_flag("--version", "kernel-lab " + std::string(lab_version()));
  app.footer("Exit status: 0 all well, 1 a cell failed or regressed, 2 bad usage or input.");
  app.require_subcommand(1, 1);
  std::ranges::sort(commands(), {}, &Command::order);
  std::vector<std::pair<CLI::App*, Action>> actions;
  std::vector<std::string> names;
  for (const Command* command : commands()) {
    Options options(*app.add_subcommand(command->name, command->summary));
    actions.emplace_back(app.get_subcommand(command->name), command->declare(options));
    names.push_back(command->name);
    const auto dashes = std::ranges::find(arguments, "--");
    if (options.program() == nullptr || dashes == arguments.end() || arguments[0] != command->name) continue;
    options.program()->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  if (arguments.empty() || (!arguments[0].starts_with('-') && !has(names, arguments[0])))
    return run_window(arguments, names);
  try {
    std::vector<std::string> reversed = protect_flags(arguments);
    std::ranges::reverse(reversed);
    app.parse(reversed);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const bool in_command = has(names, arguments[0]);
    throw Error((in_command ? error.what() : "expected a command before '" + arguments[0] + "'") +
                "; see 'kernel-lab " + (in_command ? arguments[0] + " " : "") + "--help'");
  }
  for (const auto& [command, action] : actions) {
    if (command->parsed()) return action();
  }
  return exit_usage;
}

CLI::Option* finish(CLI::Option* option, const std::string& placeholder) {
  return option->get_positional() ? option->type_name("")->required() : option->type_name(placeholder);
}

}  // namespace

Command::Command(std::string name, int order, std::string summary, std::function<Action(Options&)> declare)
    : name(std::move(name)), order(order), summary(std::move(summary)), declare(std::move(declare)) {
  commands().push_back(this);
}

void Options::flag(const std::string& names, bool& value, const std::string& help) {
  app_.add_flag(names, value, help);
}

void Options::text(const std::string& names, std::string& value, const std::string& placeholder,
                   const std::string& help) {
  finish(app_.add_option(names, value, help), placeholder);
}

void Options::list(const std::string& names, std::vector<std::string>& values, const std::string& placeholder,
                   const std::string& help) {
  CLI::Option* option = finish(app_.add_option(names, values, help), placeholder);
  if (!option->get_positional()) option->allow_extra_args(false);
}

void Options::number(const std::string& names, std::optional<double>& value, const std::string& placeholder,
                     const std::string& help) {
  const auto read = [&value, names](const std::string& text) {
    try {
      value = evaluate({text}, {});
    } catch (const Error&) {
      value = -1;
    }
    if (!std::isfinite(*value) || *value < 0)
      throw Error(names + ": expected a number that is not negative, such as 0.5, not '" + text + "'");
  };
  finish(app_.add_option_function<std::string>(names, read, help), placeholder);
}

void Options::require(const std::string& name) {
  app_.get_option(name)->required();
}
void Options::footer(const std::string& text) {
  app_.footer(text);
}

}  // namespace kl::cli

int main(int argc, char** argv) {
  using namespace kl;
  // A limit on file size should give an error message, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = cli::run({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw Error("cannot write to standard output");
    return status;
  } catch (const Cancelled&) {
    return cli::exit_interrupted;
  } catch (const std::bad_alloc&) {
    cli::print_error("out of memory; use smaller buffers");
  } catch (const std::exception& error) {
    cli::print_error(error.what());
  }
  return cli::exit_usage;
}
