#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/experiment.h"
#include "core/model/outline.h"

/// An experiment's macros: as host programs and users spell them, and what to propose for one that is
/// lacking.
namespace kl {

/// `-DNAME=TEXT`. A whole number stays a number, which expressions can replace.
NamedExpression macro_from_text(const std::string& name, const std::string& text);

/// Adds it, in place of any of its name.
void define_macro(Experiment& experiment, NamedExpression macro);

/// A host program's option string, out of the quotes of C if it is in them.
std::string plain_options(std::string_view text);

/// That string without the -D options for `name`.
std::string without_macro(const std::string& options, const std::string& name);

/// Adds a host program's option string, which may be in the quotes of C: -D to the macros, -I to the include
/// folders, and the rest to `options`. Throws Error for a value that printf was still to fill in.
void add_host_options(Experiment& experiment, std::string_view text);

/// Values that suit the way in which the source uses it, the likeliest first. Empty when none can be made up.
std::vector<std::string> proposed_values(const MacroUse& macro);

/// Values to sweep around `value`, that one included. Empty for a macro that cannot be tuned.
std::vector<std::string> tuning_values_for(const MacroUse& macro, const std::string& value);

/// "a type", "a switch".
std::string describe_use(const MacroUse& macro);

}  // namespace kl
