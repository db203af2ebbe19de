#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/editing/toml_document.h"
#include "core/model/signature.h"

// Between an experiment file and the fields of a form.
namespace kl {

// How a field's text stands for a value.
enum class Spelling {
  text,     // a string, as typed
  options,  // the same, but empty is a value too
  value,    // a number or an expression; several, separated by commas, are a list
  list,     // the same, but a list even when there is one
  extents,  // "1024x1024", "n, n / 2"
  sweep,    // "64", "1, 2, 4", "16..1024*2", "auto"
  words,    // a list of strings
  macro,    // of [defines]: an expression, or else text
};

std::string field_text(const TomlDocument& document, const TomlPath& path, Spelling spelling);
// Empty text removes the key. Throws for text that cannot be read.
void set_field(TomlDocument& document, const TomlPath& path, Spelling spelling, std::string_view typed);

// The dotted key by which an Error names this path, without array indices.
std::string dotted_key(const TomlPath& path);
// `stem`, or `stem` with the first number that makes it new.
std::string unused_name(std::string_view stem, const std::vector<std::string>& taken);

// Every table with a `kernel` key in a variant: the variant itself, or its steps at any depth.
std::vector<TomlPath> launches_in(const TomlDocument& document, const TomlPath& variant);

// Where a launch gives a kernel's parameter, whether its `args` are by name or in order.
TomlPath argument_path(const TomlDocument& document, const TomlPath& launch, const KernelSignature& kernel,
                       size_t parameter);

// How a launch's arguments and its kernel's parameters disagree.
struct ArgumentMismatch {
  std::vector<std::string> missing;  // parameters that get no value
  std::vector<std::string> stale;    // arguments of no parameter

  bool empty() const { return missing.empty() && stale.empty(); }
};
ArgumentMismatch argument_mismatch(const TomlDocument& document, const TomlPath& launch,
                                   const KernelSignature& kernel);
// Writes those problem sizes, buffers' sizes, offsets and amounts of local memory in which `changed` differs
// from `old`, which is what the document says.
void write_sizes(TomlDocument& document, const Experiment& old, const Experiment& changed);

// Removes the stale arguments and guesses the missing ones. A new buffer has one element per work-item.
void match_arguments(TomlDocument& document, const TomlPath& launch, const KernelSignature& kernel);

}  // namespace kl
