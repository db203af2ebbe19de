#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kl {

struct FlagInfo {
  std::string spelling;  ///< "-cl-opt-disable". A flag that takes a value stops where the value starts.
  std::string value;     ///< An example of the value; empty when it takes none.
  std::string label;     ///< "No optimisation"
  std::string group;     ///< A heading for menus.
  std::string vendor;    ///< Empty for a flag of the OpenCL standard.
  std::string help;
  std::vector<std::string> mistakes;  ///< What people type when they mean this flag.
};

/// The standard and vendor build options of OpenCL, from resources/flags.json.
const std::vector<FlagInfo>& flag_catalogue();

/// The entry for one option, with its value if it has one. Null when the catalogue does not know it.
const FlagInfo* find_flag(std::string_view option);

/// A flag set in plain words: "Fast maths, -DTILE=8", or "Default" when it is empty.
std::string describe_flags(std::string_view flags);

/// One sentence for each option of an OpenCL flag set that looks like a mistake, such as
/// "-O0 is not a standard OpenCL option; did you mean -cl-opt-disable?". Drivers have the last word, so these
/// are advice and never errors.
std::vector<std::string> flag_advice(std::string_view flags);

/// What a flag set means for a fair comparison.
struct FlagTraits {
  bool optimised = true;
  bool fast_maths = false;

  bool operator==(const FlagTraits&) const = default;
};

/// `native` says that the flags are for a C, C++ or Fortran compiler, which optimises only when asked.
FlagTraits flag_traits(std::string_view flags, bool native);

}  // namespace kl
