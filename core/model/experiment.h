#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "core/model/threading.h"
#include "core/model/values.h"
#include "core/support/error.h"

/// An experiment file as values. docs/experiments.md gives every key's meaning.
namespace kl {

/// Arithmetic over parameters (docs/experiments.md), with where it was written, for messages.
struct Expression {
  std::string text;
  Location location;
  std::string key;

  bool empty() const { return text.empty(); }
};

/// What an experiment asks, which picks its conclusion and its chart.
enum class Question {
  devices,
  native,
  flags,
  scaling,
  launch_cost,
  crossover,
  roofline,
  portability,
  tuning,
  regression
};
std::string_view to_string(Question question);  ///< As in the file: "launch-cost".

struct Parameter {
  std::string name;
  std::vector<Expression> values;  ///< Each may use earlier parameters. "auto" is 0: the driver's local size.
};

/// A macro.
struct NamedExpression {
  std::string name;
  Expression value;
  bool is_double = false;          ///< A macro that is spelled as a double, even when it is whole.
  std::vector<std::string> texts;  ///< If there are any, the macro is one of these, and `value` its index.
  bool is_switch = false;          ///< The macro is defined only where `value` is not 0.
};

/// Where a flag set or variant applies. Elsewhere its cells are skipped.
struct Condition {
  std::vector<std::string> devices;     ///< Ids, or "cpu", "gpu", "accelerator". Empty means all.
  std::vector<std::string> extensions;  ///< The file's `requires`.
};

struct FlagSet {
  std::string name;
  std::string options;
  Condition only;
};

struct StructType {
  std::string name;
  std::vector<std::string> fields;  ///< "float4 position", "int neighbours[6]".
};

struct Fill {
  enum class Kind { constant, counting, random, expression, file };
  Kind kind = Kind::constant;
  /// constant: the value (none is 0); counting: start and step; random: low and high; expression: itself.
  std::vector<Expression> values;
  std::string file;  ///< A data file or a picture.
  Location location;
  Expression when;  ///< Of expected contents: the problems for which they hold. Empty is all.
};

struct ImageFormat {
  std::string order;           ///< "R", "RG", "RGBA", "BGRA".
  std::string channel;         ///< "float", "unorm_int8", "unsigned_int32"...
  std::string kind = "plain";  ///< Or "array", whose last extent counts layers, or "buffer".
};

struct Buffer {
  std::string name;
  std::string type;               ///< Built in or one of the structs. For an image, what its format stores.
  std::vector<Expression> shape;  ///< `count` is a shape of one extent.
  std::optional<ImageFormat> image;
  Fill fill;
  std::optional<Fill> expected;
  bool scratch = false;
  bool any_order = false;
  std::optional<double> rtol;
  std::optional<double> atol;
  std::optional<std::uint64_t> seed;  ///< For a random fill, in place of the name.
  Location location;
  /// Not 0 for shared virtual memory: the address at which pointers in the data expect it.
  std::uint64_t address = 0;
};

struct Sampler {
  bool normalized = false;
  std::string addressing = "clamp_to_edge";
  std::string filter = "nearest";
};

struct Argument {
  /// `value` is a buffer's name, or else a scalar, vector or struct with one expression or one per component.
  enum class Kind { value, local, sampler };
  std::string name;  ///< The kernel's parameter. Empty when arguments are given in order.
  Kind kind = Kind::value;
  std::vector<Expression> values;  ///< For `local`, the bytes.
  std::string type;                ///< Empty takes it from the kernel's signature.
  Sampler sampler;
  Location location;
  Expression byte_offset;  ///< Into a buffer. Empty is 0.
};

/// In place of a buffer's name.
inline constexpr std::string_view null_pointer = "null";

/// A source that is compiled by itself and linked with each variant's.
struct LinkedSource {
  std::string source;
  std::optional<std::string> options;  ///< In place of the cell's.
};

struct Step {
  enum class Kind { launch, swap, copy, group };
  Kind kind = Kind::launch;
  std::string kernel;
  std::vector<Expression> global;
  std::vector<Expression> local;  ///< Empty, or any 0, leaves it to the driver.
  std::vector<Expression> offset;
  std::vector<Argument> args;
  std::vector<std::string> buffers;  ///< swap: the two names; copy: from, to.
  std::vector<Step> steps;           ///< group.
  Expression repeat;                 ///< Empty is once.
  std::string counter;               ///< A name for the repetition's number, from 0.
  Location location;
};

struct Work {
  Expression flops;
  Expression bytes;
};

struct Variant {
  std::string name;
  std::string description;
  std::string source;       ///< Empty is the experiment's.
  std::vector<Step> steps;  ///< The short form with `kernel` is one step.
  std::vector<NamedExpression> defines;
  std::vector<Expression> constraints;
  Condition only;
  Work work;  ///< Overrides the experiment's.
  Location location;
  std::vector<std::string> intended_races;  ///< The kernels' own names for the memory that they race for.
};

enum class Language { c, cpp, fortran };

struct Baseline {
  std::string name;
  std::string description;
  std::string source;  ///< Its extension gives the language.
  std::string function;
  std::vector<Argument> args;
  Threading threading = Threading::serial;
  std::vector<FlagSet> flags;
  std::vector<NamedExpression> defines;
  std::vector<Expression> constraints;
  std::string schedule;  ///< OpenMP's schedule, or oneTBB's partitioner.
  Expression chunk;      ///< OpenMP's chunk size, or oneTBB's grain size.
  bool reference = false;
  bool timed = true;
  Location location;
};

struct Measure {
  double budget_seconds = 0.5;  ///< Of sampling, per cell.
  double precision = 0.02;      ///< Sampling stops when the median's interval is within this fraction of it.
  bool launch_costs = false;
  bool peaks = false;
  bool sweep_compute_units = false;  ///< 1, 2, 4... up to each CPU device's own.
  std::vector<int> compute_units;    ///< Or exactly these.
  double search_seconds = 0;         ///< Bounds a search, per device and problem; 0 does not.
  std::uint64_t tries = 0;           ///< Likewise, in configurations.
  double check_seconds = 0.25;       ///< Of watching, per variant and problem; 0 for none.

  bool searches() const { return search_seconds > 0 || tries > 0; }
};

/// Contents by key: a path relative to the experiment's folder.
using Files = std::map<std::string, std::string>;
/// Text that stands in for files on disk, such as an editor's unsaved tabs, by absolute path.
using Overlay = std::map<std::filesystem::path, std::string>;

/// A data file that results name but do not hold.
struct LargeFile {
  std::uint64_t bytes = 0;
  std::string hash;
};

/// How the assumption starts that says what a bare kernel still needs.
inline constexpr std::string_view no_launch_works = "No launch that was tried works: ";

struct Experiment {
  std::string name;
  std::string title;
  std::string description;
  Question question = Question::devices;
  std::string source;
  std::vector<std::string> include_dirs;
  std::string options;  ///< For the OpenCL compiler, before every flag set.
  std::uint64_t seed = 1;
  std::vector<Parameter> problem;
  std::vector<Parameter> tuning;
  std::vector<Expression> constraints;
  std::vector<NamedExpression> defines;
  std::vector<FlagSet> flags;  ///< Never empty once parsed.
  std::vector<StructType> structs;
  std::vector<Buffer> buffers;  ///< Images too.
  std::vector<Step> prepare;
  std::vector<Variant> variants;
  std::vector<Baseline> baselines;
  Work work;
  Measure measure;
  std::vector<LinkedSource> link;

  std::filesystem::path path;  ///< The .toml or bare .cl file. Other files are relative to its folder.
  std::string text;            ///< The TOML as written; for a bare kernel, as guessed.
  /// Sources and baselines as clean text. Lab::read_headers adds all that they may include; results hold only
  /// the headers that a build read.
  Files files;
  Files data;                            ///< Data files' bytes that came inside a results file.
  std::vector<std::string> assumptions;  ///< For a bare kernel: each guess, as a sentence.
  Overlay unsaved;                       ///< For the headers that are not in `files`.

  // Of an experiment in results.
  std::filesystem::path
      stored_in;  ///< The results file that it was read from. Headers are not looked for on disk.
  std::map<std::string, LargeFile> large_data;
  std::map<std::string, std::string>
      places;                       ///< The key of each folder that -I or an absolute #include named.
  std::vector<std::string> unread;  ///< Keys of the headers that a source names but no build read.

  const Buffer* find_buffer(std::string_view buffer_name) const;
  /// The buffers' fills and expected contents that come from files.
  std::vector<Fill*> file_fills();
  std::vector<const Fill*> file_fills() const;
};

}  // namespace kl
