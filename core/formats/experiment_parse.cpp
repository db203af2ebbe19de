#include <cmath>

#include "core/experiment/overrides.h"
#include "core/experiment/types.h"
#include "core/experiment/validate.h"
#include "core/formats/experiment_file.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/toml_reader.h"

namespace kl {
namespace {

using Keys = std::vector<std::string>;

const Keys fill_keys{"value", "counting", "random", "expression", "file"};
const Keys check_keys{"expected", "rtol", "atol", "scratch", "any_order", "seed"};
const Keys launch_keys{"kernel", "global", "local", "offset", "args"};
const Keys repeat_keys{"repeat", "counter"};

Keys operator+(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

Expression read_expression(const TomlValue& value) {
  return {value.formula(), value.location(), value.path()};
}

std::vector<Expression> read_expressions(const TomlValue& value) {
  std::vector<Expression> expressions;
  for (const TomlValue& item : value.items()) expressions.push_back(read_expression(item));
  return expressions;
}

std::vector<Expression> read_extents(const TomlValue& value) {
  std::vector<Expression> extents = read_expressions(value);
  if (value && (extents.empty() || extents.size() > 3)) value.fail("expected one to three extents");
  for (Expression& extent : extents) {
    if (extent.text == "auto") extent.text = "0";
  }
  return extents;
}

std::string read_identifier(const TomlValue& place, const std::string& name) {
  if (!is_identifier(name))
    place.fail("'" + name + "' is not a name: use letters, digits and '_', and no digit first");
  return name;
}

/// The one key of `keys` that the table has.
TomlValue read_choice(const TomlValue& table, const Keys& keys) {
  TomlValue chosen = table[keys.front()];
  for (const std::string& key : keys) {
    const TomlValue value = table[key];
    if (value && chosen && key != chosen.name())
      value.fail("cannot be combined with '" + chosen.name() + "'");
    if (value) chosen = value;
  }
  return chosen;
}

std::vector<Expression> read_range(const TomlValue& table) {
  table.allow_only({"from", "to", "step", "factor"});
  const TomlValue stride = read_choice(table, {"step", "factor"});
  return range_values(read_expression(table.required("from")), read_expression(table.required("to")),
                      {stride ? stride.formula() : "1", stride.location(), stride.path()},
                      stride.name() == "factor");
}

std::vector<Parameter> read_parameters(const TomlValue& table) {
  std::vector<Parameter> parameters;
  for (const TomlValue& entry : table.members()) {
    Parameter parameter{read_identifier(entry, entry.name()),
                        entry.is_table() ? read_range(entry) : read_expressions(entry)};
    if (parameter.values.empty()) entry.fail("expected at least one value");
    for (Expression& value : parameter.values) {
      if (value.text == "auto") value.text = "0";
    }
    parameters.push_back(std::move(parameter));
  }
  return parameters;
}

NamedExpression read_define(const TomlValue& entry) {
  NamedExpression define{read_identifier(entry, entry.name())};
  if (!entry.is_table()) {
    define.value = read_expression(entry);
    return define;
  }
  entry.allow_only({"double", "text", "pick", "when"});
  const TomlValue form = read_choice(entry, {"double", "text", "when"});
  if (!form) entry.fail("expected one of double, text, when");
  define.is_double = form.name() == "double";
  define.is_switch = form.name() == "when";
  if (form.name() != "text") {
    if (entry["pick"]) entry["pick"].fail("belongs with 'text'");
    define.value = read_expression(form);
    return define;
  }
  define.texts = form.texts();
  if (define.texts.empty()) form.fail("expected at least one text");
  define.value = read_expression(define.texts.size() > 1 ? entry.required("pick") : entry["pick"]);
  return define;
}

std::vector<NamedExpression> read_defines(const TomlValue& table) {
  std::vector<NamedExpression> defines;
  for (const TomlValue& entry : table.members()) defines.push_back(read_define(entry));
  return defines;
}

Condition read_condition(const TomlValue& table) {
  return {table["devices"].texts(), table["requires"].texts()};
}

std::vector<FlagSet> read_flags(const TomlValue& table, const std::string& fallback) {
  std::vector<FlagSet> sets;
  for (const TomlValue& entry : table.members()) {
    if (entry.is_table()) entry.allow_only({"options", "devices", "requires"});
    const FlagSet set = entry.is_table()
                            ? FlagSet{entry.name(), entry.required("options").text(), read_condition(entry)}
                            : FlagSet{entry.name(), entry.text(), {}};
    for (const FlagSet& other : sets) {
      if (other.options == set.options) entry.fail("has the same options as '" + other.name + "'");
    }
    sets.push_back(set);
  }
  if (sets.empty()) sets.push_back({"default", fallback, {}});
  return sets;
}

Fill read_fill(const TomlValue& table) {
  const TomlValue value = read_choice(table, fill_keys);
  Fill fill{.location = value.location()};
  if (!value) return fill;
  if (value.name() == "file") {
    fill.kind = Fill::Kind::file;
    fill.file = value.text();
  } else if (value.name() == "value" || value.name() == "expression") {
    fill.kind = value.name() == "value" ? Fill::Kind::constant : Fill::Kind::expression;
    fill.values = {read_expression(value)};
  } else {
    fill.kind = value.name() == "random" ? Fill::Kind::random : Fill::Kind::counting;
    if (value.items().size() != 2)
      value.fail(value.name() == "random" ? "expected [low, high]" : "expected [start, step]");
    fill.values = read_expressions(value);
  }
  return fill;
}

Buffer read_buffer(const TomlValue& table, const std::vector<StructType>& structs, bool is_image) {
  table.allow_only(
      (is_image ? Keys{"order", "channel", "kind", "shape"} : Keys{"type", "count", "shape", "address"}) +
      fill_keys + check_keys);
  Buffer buffer{.name = read_identifier(table, table.name()), .location = table.location()};
  if (is_image) {
    buffer.image = {table["order"].one_of(names_of(image_orders()), "RGBA"),
                    table["channel"].one_of(names_of(image_channels()), "float"),
                    table["kind"].one_of({"plain", "array", "buffer"}, "plain")};
    buffer.type = pixel_type(*buffer.image);
  } else {
    const TomlValue type = table.required("type");
    buffer.type = resolve_type(structs, type.text(), type.location(), type.path()).name;
  }
  buffer.fill = read_fill(table);
  if (const TomlValue expected = table["expected"]) {
    expected.allow_only(fill_keys + Keys{"when"});
    if (!read_choice(expected, fill_keys)) expected.fail("expected one of " + join(fill_keys, ", "));
    buffer.expected = read_fill(expected);
    buffer.expected->when = read_expression(expected["when"]);
  }
  const TomlValue size = read_choice(table, {"count", "shape"});
  const Fill& data =
      buffer.fill.kind == Fill::Kind::file || !buffer.expected ? buffer.fill : *buffer.expected;
  if (!size && data.kind == Fill::Kind::file) {
    const std::filesystem::path folder = std::filesystem::path(table.location().file).parent_path();
    buffer.shape = shape_of_data(folder / data.file, resolve_type(structs, buffer.type));
  } else {
    buffer.shape = read_extents(size ? size : table.required(is_image ? "shape" : "count"));
  }
  if (is_image && image_type_of(buffer) == nullptr)
    table["kind"].fail("an array has two or three extents, with the layers last, and a buffer has one");
  buffer.address = table["address"].integer(0, 1, INT64_MAX);
  buffer.scratch = table["scratch"].boolean(false);
  if (buffer.scratch && buffer.expected) table["expected"].fail("a scratch buffer is never checked");
  buffer.any_order = table["any_order"].boolean(false);
  if (table["seed"]) buffer.seed = table["seed"].integer(0, 0, INT64_MAX);
  if (table["rtol"]) buffer.rtol = table["rtol"].number(0);
  if (table["atol"]) buffer.atol = table["atol"].number(0);
  return buffer;
}

Sampler read_sampler(const TomlValue& table) {
  table.allow_only({"normalized", "addressing", "filter"});
  const Sampler usual;
  return {table["normalized"].boolean(usual.normalized),
          table["addressing"].one_of(names_of(sampler_addressings()), usual.addressing),
          table["filter"].one_of(names_of(sampler_filters()), usual.filter)};
}

Argument read_argument(const TomlValue& value) {
  Argument argument{.location = value.location()};
  if (value.is_table()) value.allow_only({"value", "type", "byte_offset", "local_bytes", "sampler"});
  const TomlValue chosen = value.is_table() ? read_choice(value, {"value", "local_bytes", "sampler"}) : value;
  if (!chosen) value.fail("expected one of value, local_bytes, sampler");
  if (value.is_table() && chosen.name() != "value") {
    for (const char* key : {"type", "byte_offset"}) {
      if (value[key]) value[key].fail("cannot be combined with '" + chosen.name() + "'");
    }
    argument.kind = chosen.name() == "sampler" ? Argument::Kind::sampler : Argument::Kind::local;
    if (argument.kind == Argument::Kind::sampler) argument.sampler = read_sampler(chosen);
    if (argument.kind == Argument::Kind::local) argument.values = {read_expression(chosen)};
    return argument;
  }
  if (value.is_table()) {
    argument.type = value["type"].text();
    argument.byte_offset = read_expression(value["byte_offset"]);
  }
  argument.values = read_expressions(chosen);
  if (argument.values.empty()) chosen.fail("expected at least one value");
  return argument;
}

std::vector<Argument> read_arguments(const TomlValue& value) {
  std::vector<Argument> arguments;
  for (const TomlValue& item : value.is_table() ? value.members() : value.items()) {
    arguments.push_back(read_argument(item));
    if (value.is_table()) arguments.back().name = read_identifier(item, item.name());
  }
  return arguments;
}

std::vector<Step> read_steps(const TomlValue& list, int depth);

/// The caller has checked the keys, since a variant's table is also a step.
Step read_step(const TomlValue& table, int depth) {
  const TomlValue action = read_choice(table, {"kernel", "steps", "swap", "copy"});
  if (!action) table.fail("the key 'kernel' is missing");
  Step step{.repeat = read_expression(table["repeat"]), .location = table.location()};
  if (const TomlValue counter = table["counter"]) step.counter = read_identifier(counter, counter.text());
  if (action.name() == "kernel") {
    step.kernel = read_identifier(action, action.text());
    step.global = read_extents(table.required("global"));
    step.local = read_extents(table["local"]);
    step.offset = read_extents(table["offset"]);
    step.args = read_arguments(table["args"]);
    return step;
  }
  for (const std::string& key : launch_keys) {
    if (table[key]) table[key].fail("belongs with 'kernel', not with '" + action.name() + "'");
  }
  if (action.name() == "steps") {
    step.kind = Step::Kind::group;
    step.steps = read_steps(action, depth + 1);
    if (step.steps.empty()) action.fail("expected at least one step");
  } else {
    step.kind = action.name() == "swap" ? Step::Kind::swap : Step::Kind::copy;
    step.buffers = action.texts();
    if (step.buffers.size() != 2 || step.buffers[0] == step.buffers[1])
      action.fail("expected the names of two buffers");
  }
  return step;
}

std::vector<Step> read_steps(const TomlValue& list, int depth) {
  if (depth > limits::nesting)
    list.fail("steps are nested deeper than the limit of " + std::to_string(limits::nesting));
  std::vector<Step> steps;
  for (const TomlValue& table : list.items()) {
    table.allow_only(launch_keys + repeat_keys + Keys{"steps", "swap", "copy"});
    steps.push_back(read_step(table, depth));
  }
  return steps;
}

Work read_work(const TomlValue& table) {
  table.allow_only({"flops", "bytes"});
  return {read_expression(table["flops"]), read_expression(table["bytes"])};
}

Variant read_variant(const TomlValue& table) {
  table.allow_only(launch_keys + repeat_keys +
                   Keys{"name", "description", "source", "steps", "defines", "constraints", "devices",
                        "requires", "work", "intended_races"});
  const Step step = read_step(table, 0);
  const bool plain_list = step.kind == Step::Kind::group && step.repeat.empty() && step.counter.empty();
  return {step.kernel.empty() ? table.required("name").text() : table["name"].text(step.kernel),
          table["description"].text(),
          table["source"].text(),
          plain_list ? step.steps : std::vector{step},
          read_defines(table["defines"]),
          read_expressions(table["constraints"]),
          read_condition(table),
          read_work(table["work"]),
          table.location(),
          table["intended_races"].texts()};
}

Baseline read_baseline(const TomlValue& table) {
  table.allow_only({"name", "description", "source", "function", "args", "threading", "flags", "defines",
                    "constraints", "schedule", "chunk", "partitioner", "grain", "reference", "timed"});
  Baseline baseline{.description = table["description"].text(),
                    .source = table.required("source").text(),
                    .location = table.location()};
  baseline.function = read_identifier(table["function"], table.required("function").text());
  baseline.name = table["name"].text(baseline.function);
  if (table["args"].is_table()) table["args"].fail("expected a list, in the function's order");
  baseline.args = read_arguments(table["args"]);
  baseline.threading =
      *from_name(table["threading"].one_of(names_up_to(Threading::tbb), "serial"), Threading::tbb);
  baseline.flags = read_flags(table["flags"], "-O3 -march=native");
  baseline.defines = read_defines(table["defines"]);
  baseline.constraints = read_expressions(table["constraints"]);
  for (const auto& [key, needed] : {std::pair{"schedule", Threading::openmp},
                                    {"chunk", Threading::openmp},
                                    {"partitioner", Threading::tbb},
                                    {"grain", Threading::tbb}}) {
    if (table[key] && baseline.threading != needed)
      table[key].fail("needs threading = \"" + std::string(to_string(needed)) + "\"");
  }
  const bool tbb = baseline.threading == Threading::tbb;
  baseline.schedule = tbb ? table["partitioner"].one_of({"auto", "simple", "static", "affinity"}, "")
                          : table["schedule"].one_of({"static", "dynamic", "guided", "auto"}, "");
  baseline.chunk = read_expression(table[tbb ? "grain" : "chunk"]);
  baseline.reference = table["reference"].boolean(false);
  baseline.timed = table["timed"].boolean(true);
  return baseline;
}

Measure read_measure(const TomlValue& table, Question question) {
  table.allow_only(
      {"budget", "precision", "compute_units", "launch_costs", "peaks", "check", "search", "tries"});
  Measure measure;
  measure.budget_seconds = table["budget"].number(measure.budget_seconds);
  measure.check_seconds = table["check"].number(measure.check_seconds);
  measure.precision = table["precision"].number(measure.precision);
  measure.launch_costs = table["launch_costs"].boolean(question == Question::launch_cost);
  measure.peaks = table["peaks"].boolean(question == Question::roofline);
  measure.search_seconds = table["search"].number(0);
  measure.tries = table["tries"].integer(0, 1, limits::cells);
  const TomlValue units = table["compute_units"];
  if (units.is_text()) {
    measure.sweep_compute_units = units.one_of({"sweep", "all"}, "") == "sweep";
  } else {
    measure.sweep_compute_units = !units && question == Question::scaling;
    for (const TomlValue& item : units.items())
      measure.compute_units.push_back(static_cast<int>(item.integer(0, 1, 65536)));
  }
  return measure;
}

LinkedSource read_linked_source(const TomlValue& entry) {
  if (!entry.is_table()) return {entry.text()};
  entry.allow_only({"source", "options"});
  return {entry.required("source").text(),
          entry["options"] ? std::optional(entry["options"].text()) : std::nullopt};
}

std::string default_name(const std::filesystem::path& path) {
  const std::filesystem::path folder = std::filesystem::absolute(path).lexically_normal().parent_path();
  return valid_utf8((path.filename() == "experiment.toml" ? folder.filename() : path.stem()).string());
}

}  // namespace

Experiment parse_experiment(std::string_view text, const std::filesystem::path& path) {
  Experiment experiment{.path = path, .text = clean_text(text, path.string())};
  const TomlFile file(experiment.text, path.string(), experiment_format);
  const TomlValue root = file.root();
  root.allow_only({"format",       "source",  "name",        "title",   "description", "question",
                   "include_dirs", "seed",    "constraints", "problem", "tuning",      "defines",
                   "flags",        "structs", "buffers",     "images",  "prepare",     "variants",
                   "baselines",    "work",    "measure",     "link",    "options"});
  experiment.name = root["name"].text(default_name(path));
  experiment.title = root["title"].text();
  experiment.description = trim(root["description"].text());
  experiment.question =
      *from_name(root["question"].one_of(names_up_to(Question::regression), "devices"), Question::regression);
  experiment.source = root["source"].text();
  experiment.include_dirs = root["include_dirs"].texts();
  for (const TomlValue& entry : root["link"].items()) experiment.link.push_back(read_linked_source(entry));
  experiment.options = root["options"].text();
  experiment.seed = root["seed"].integer(1, 0, INT64_MAX);
  experiment.problem = read_parameters(root["problem"]);
  experiment.tuning = read_parameters(root["tuning"]);
  experiment.constraints = read_expressions(root["constraints"]);
  experiment.defines = read_defines(root["defines"]);
  experiment.flags = read_flags(root["flags"], "");
  for (const TomlValue& entry : root["structs"].members()) {
    if (builtin_type(entry.name())) entry.fail("is the name of a built-in type");
    experiment.structs.push_back({read_identifier(entry, entry.name()), entry.texts()});
    resolve_type(experiment.structs, entry.name(), entry.location(), entry.path());
  }
  for (const TomlValue& entry : root["buffers"].members())
    experiment.buffers.push_back(read_buffer(entry, experiment.structs, false));
  for (const TomlValue& entry : root["images"].members())
    experiment.buffers.push_back(read_buffer(entry, experiment.structs, true));
  experiment.prepare = read_steps(root["prepare"], 0);
  for (const TomlValue& entry : root["variants"].items()) experiment.variants.push_back(read_variant(entry));
  for (const TomlValue& entry : root["baselines"].items())
    experiment.baselines.push_back(read_baseline(entry));
  experiment.work = read_work(root["work"]);
  experiment.measure = read_measure(root["measure"], experiment.question);
  validate(experiment);
  return experiment;
}

}  // namespace kl
