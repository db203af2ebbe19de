#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace kl::cli {

inline constexpr int exit_ok = 0;
inline constexpr int exit_failed = 1;  ///< A cell failed or regressed.
inline constexpr int exit_usage = 2;   ///< Bad usage or input: throw kl::Error.
inline constexpr int exit_interrupted = 130;

/// A command's options. Names are "--long" or "-s,--long", or a word in capitals for a positional argument,
/// which is required. The variables must outlive the action.
class Options {
public:
  explicit Options(CLI::App& app) : app_(app) {}

  void flag(const std::string& names, bool& value, const std::string& help);
  void text(const std::string& names, std::string& value, const std::string& placeholder,
            const std::string& help);
  /// A repeatable option, or all the remaining positional arguments.
  void list(const std::string& names, std::vector<std::string>& values, const std::string& placeholder,
            const std::string& help);
  /// Finite and not negative.
  void number(const std::string& names, std::optional<double>& value, const std::string& placeholder,
              const std::string& help);
  /// The words after "--", which are another program's and are not read as options.
  void program(std::vector<std::string>& words) { program_ = &words; }
  std::vector<std::string>* program() const { return program_; }
  /// Makes an option that was just declared required.
  void require(const std::string& name);
  void footer(const std::string& text);

private:
  CLI::App& app_;
  std::vector<std::string>* program_ = nullptr;
};

/// Returns the exit status.
using Action = std::function<int()>;

/// A command is one file in app/cli/commands/ that defines one of these at namespace scope:
///   const Command command{"report", 70, "Export results", [](Options& options) -> Action { ... }};
struct Command {
  /// `order` places it in --help. `declare` declares the options and returns what to do once they are parsed.
  Command(std::string name, int order, std::string summary, std::function<Action(Options&)> declare);

  std::string name;
  int order;
  std::string summary;
  std::function<Action(Options&)> declare;
};

}  // namespace kl::cli
