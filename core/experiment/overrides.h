#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "core/model/element_type.h"
#include "core/model/experiment.h"

namespace kl {

/// Changes to an experiment, as typed on the command line (docs/cli.md).
struct Overrides {
  std::vector<std::string> flags;     ///< One flag set each, replacing the experiment's.
  std::vector<std::string> sets;      ///< "n=1024,2^20", "wg=auto,16..256*2".
  std::vector<std::string> args;      ///< "alpha=2.5", "x=4096:random(0,1)".
  std::vector<std::string> variants;  ///< Keeps only these variants and baselines.
  std::string global;                 ///< "1024x1024".
  std::vector<std::string> local;     ///< "16x16", "auto"; several are swept.
  std::string kernel;
  std::string options;  ///< A host program's option string, for every flag set.
  bool bare = false;    ///< Guesses a kernel file's launch even if an experiment lies beside it.

  bool operator==(const Overrides&) const = default;
};

/// Throws Error for a name that the experiment lacks, or a value that cannot be read.
void apply_overrides(Experiment& experiment, const Overrides& overrides);

/// Replaces the flag sets, unless `texts` is empty.
void set_flags(Experiment& experiment, const std::vector<std::string>& texts);

/// One to three extents: "1024x1024", "1024,1024", "1e6", "2^20", "n/2". Refuses what is ambiguous ("1,000").
std::vector<Expression> parse_extents(std::string_view text);

/// A sweep's values: "1,2,4", "1..8", "0..100+25", "16..1024*2", "auto".
std::vector<Expression> parse_sweep(std::string_view text);

/// Whether --set may sweep the name as a -D value: it has a capital letter, and the source mentions it.
bool could_be_macro(const Experiment& experiment, const std::string& name);

/// Gives a macro the values of a --set: numbers, or else texts such as "float". Where there are several, or
/// numbers, a tuning parameter of its name goes through them.
void set_macro(Experiment& experiment, const std::string& name, const std::string& values);

/// "NAME=VALUE" in its two parts.
std::pair<std::string, std::string> split_assignment(std::string_view text);

/// A buffer's --arg: "4096", "random(0,1)", "64x64:zero". What is left out stays as it was.
struct BufferOverride {
  std::vector<Expression> shape;
  std::optional<Fill> fill;
};
BufferOverride parse_buffer_override(const std::string& text);
/// The shape that the override gives: its own, else that of its data file, else none.
std::vector<Expression> shape_given(const BufferOverride& change, const ElementType& type);
std::vector<Expression> shape_of_data(const std::filesystem::path& path, const ElementType& type);

/// Adds tuning parameters that go through exactly these local sizes, and returns them as a launch's `local`.
std::vector<Expression> sweep_local_sizes(Experiment& experiment,
                                          const std::vector<std::vector<Expression>>& sizes);

}  // namespace kl
