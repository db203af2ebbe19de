#include <algorithm>
#include <array>
#include <charconv>

#include "core/formats/experiment_file.h"
#include "core/support/text.h"
#include "core/support/toml_reader.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// "key = value" pairs, which become a table's lines or an inline table.
class Table {
public:
  /// An empty value is left out.
  Table& add(std::string_view key, const std::string& value) {
    if (!value.empty()) entries_.push_back(toml_key(key) + " = " + value);
    return *this;
  }
  Table& text(std::string_view key, const std::string& value) {
    return add(key, value.empty() ? "" : toml_text(value));
  }
  Table& texts(std::string_view key, const std::vector<std::string>& values) {
    return add(key, values.empty() ? "" : toml_texts(values));
  }
  Table& flag(std::string_view key, bool value, bool usual = false) {
    return add(key, value == usual ? "" : value ? "true" : "false");
  }
  Table& number(std::string_view key, std::optional<double> value, std::optional<double> usual = {}) {
    if (value == usual) return *this;
    // TOML's integers end at 2^63.
    return add(key, format_exact(*value) + (*value >= 0x1p63 && *value < 1e20 ? ".0" : ""));
  }

  std::string lines() const { return join(entries_, "\n") + "\n"; }
  std::string section(const std::string& header) const {
    return entries_.empty() ? "" : "\n" + header + "\n" + lines();
  }
  std::string in_line() const { return entries_.empty() ? "" : "{ " + join(entries_, ", ") + " }"; }

private:
  std::vector<std::string> entries_;
};

std::string spell(const Expression& expression) {
  const std::string& text = expression.text;
  const bool is_integer = text.size() < 18 && (text == "0" || !text.starts_with('0')) &&
                          std::ranges::all_of(text, [](char c) { return c >= '0' && c <= '9'; });
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_fraction = contains(text, ".") && format_exact(value) == text;
  return is_integer || is_fraction ? text : toml_text(text);
}

std::string spell(const Argument& argument);
std::string spell(const Step& step);

std::string spell(const LinkedSource& linked) {
  if (!linked.options) return toml_text(linked.source);
  return Table().text("source", linked.source).add("options", toml_text(*linked.options)).in_line();
}

template <class Item>
std::string spell(const std::vector<Item>& items, std::string_view separator = ", ") {
  std::vector<std::string> spelled;
  spelled.reserve(items.size());
  for (const Item& item : items) spelled.push_back(spell(item));
  return items.empty() ? "" : "[" + join(spelled, separator) + "]";
}

std::string one_or_list(const std::vector<Expression>& values) {
  return values.size() == 1 ? spell(values[0]) : spell(values);
}

std::string spell(const Argument& argument) {
  if (argument.kind == Argument::Kind::local)
    return Table().add("local_bytes", spell(argument.values.at(0))).in_line();
  if (argument.kind == Argument::Kind::sampler) {
    const Sampler& sampler = argument.sampler;
    return Table()
        .add("sampler", Table()
                            .flag("normalized", sampler.normalized)
                            .text("addressing", sampler.addressing)
                            .text("filter", sampler.filter)
                            .in_line())
        .in_line();
  }
  if (argument.type.empty() && argument.byte_offset.empty()) return one_or_list(argument.values);
  return Table()
      .text("type", argument.type)
      .add("value", one_or_list(argument.values))
      .add("byte_offset", spell(argument.byte_offset))
      .in_line();
}

std::string spell_arguments(const std::vector<Argument>& arguments) {
  if (arguments.empty() || arguments[0].name.empty()) return spell(arguments);
  Table table;
  for (const Argument& argument : arguments) table.add(argument.name, spell(argument));
  return table.in_line();
}

Table& add_step(Table& table, const Step& step) {
  table.text("kernel", step.kernel).add("global", spell(step.global)).add("local", spell(step.local));
  table.add("offset", spell(step.offset)).add("args", spell_arguments(step.args));
  table.texts(step.kind == Step::Kind::swap ? "swap" : "copy", step.buffers);
  return table.add("repeat", spell(step.repeat))
      .text("counter", step.counter)
      .add("steps", spell(step.steps, ",\n  "));
}

std::string spell(const Step& step) {
  Table table;
  return add_step(table, step).in_line();
}

Table& add_fill(Table& table, const Fill& fill) {
  static constexpr std::array keys{"value", "counting", "random", "expression"};
  if (fill.kind == Fill::Kind::file) return table.text("file", fill.file);
  return table.add(keys.at(static_cast<std::size_t>(fill.kind)), one_or_list(fill.values));
}

std::string spell(const Buffer& buffer) {
  Table table;
  if (buffer.image) {
    table.text("order", buffer.image->order)
        .text("channel", buffer.image->channel)
        .text("kind", buffer.image->kind == "plain" ? "" : buffer.image->kind)
        .add("shape", spell(buffer.shape));
  } else {
    table.text("type", buffer.type)
        .add(buffer.shape.size() == 1 ? "count" : "shape", one_or_list(buffer.shape));
  }
  if (buffer.address != 0) table.add("address", std::to_string(buffer.address));
  add_fill(table, buffer.fill);
  if (Table expected; buffer.expected)
    table.add("expected",
              add_fill(expected, *buffer.expected).add("when", spell(buffer.expected->when)).in_line());
  if (buffer.seed) table.add("seed", std::to_string(*buffer.seed));
  return table.number("rtol", buffer.rtol)
      .number("atol", buffer.atol)
      .flag("scratch", buffer.scratch)
      .flag("any_order", buffer.any_order)
      .in_line();
}

Table table_of(const std::vector<Parameter>& parameters) {
  Table table;
  for (const Parameter& parameter : parameters) table.add(parameter.name, one_or_list(parameter.values));
  return table;
}

Table table_of(const std::vector<NamedExpression>& defines) {
  Table table;
  for (const NamedExpression& define : defines) table.add(define.name, to_toml(define));
  return table;
}

Table table_of(const std::vector<FlagSet>& sets) {
  Table table;
  for (const FlagSet& set : sets) {
    const std::string options = toml_text(set.options);
    const bool plain = set.only.devices.empty() && set.only.extensions.empty();
    table.add(set.name, plain ? options
                              : Table()
                                    .add("options", options)
                                    .texts("devices", set.only.devices)
                                    .texts("requires", set.only.extensions)
                                    .in_line());
  }
  return table;
}

Table table_of(const Work& work) {
  return Table().add("flops", spell(work.flops)).add("bytes", spell(work.bytes));
}

Table table_of(const Variant& variant) {
  Table table;
  table.text("name", variant.name).text("description", variant.description).text("source", variant.source);
  const bool one_launch = variant.steps.size() == 1 && variant.steps[0].kind == Step::Kind::launch;
  add_step(table, one_launch ? variant.steps[0] : Step{.kind = Step::Kind::group, .steps = variant.steps});
  table.add("defines", table_of(variant.defines).in_line()).add("constraints", spell(variant.constraints));
  return table.texts("devices", variant.only.devices)
      .texts("requires", variant.only.extensions)
      .texts("intended_races", variant.intended_races)
      .add("work", table_of(variant.work).in_line());
}

Table table_of(const Baseline& baseline) {
  const bool tbb = baseline.threading == Threading::tbb;
  Table table;
  table.text("name", baseline.name).text("description", baseline.description).text("source", baseline.source);
  table.text("function", baseline.function)
      .add("args", spell(baseline.args))
      .text("threading", std::string(to_string(baseline.threading)));
  table.text(tbb ? "partitioner" : "schedule", baseline.schedule)
      .add(tbb ? "grain" : "chunk", spell(baseline.chunk));
  table.add("flags", table_of(baseline.flags).in_line()).add("defines", table_of(baseline.defines).in_line());
  return table.add("constraints", spell(baseline.constraints))
      .flag("reference", baseline.reference)
      .flag("timed", baseline.timed, true);
}

Table table_of(const Measure& measure, Question question) {
  const Measure usual;
  Table table;
  table.number("budget", measure.budget_seconds, usual.budget_seconds)
      .number("check", measure.check_seconds, usual.check_seconds)
      .number("precision", measure.precision, usual.precision);
  table.flag("launch_costs", measure.launch_costs, question == Question::launch_cost)
      .flag("peaks", measure.peaks, question == Question::roofline);
  std::vector<Expression> units;
  units.reserve(measure.compute_units.size());
  for (const int count : measure.compute_units) units.push_back({std::to_string(count)});
  if (!units.empty()) {
    table.add("compute_units", spell(units));
  } else if (measure.sweep_compute_units != (question == Question::scaling)) {
    table.text("compute_units", measure.sweep_compute_units ? "sweep" : "all");
  }
  table.number("tries", static_cast<double>(measure.tries), 0);
  return table.number("search", measure.search_seconds, usual.search_seconds);
}

}  // namespace

std::string to_toml(const NamedExpression& define) {
  if (define.is_switch || define.is_double)
    return Table().add(define.is_switch ? "when" : "double", spell(define.value)).in_line();
  if (define.texts.empty()) return spell(define.value);
  return Table()
      .add("text", define.texts.size() == 1 ? toml_text(define.texts[0]) : toml_texts(define.texts))
      .add("pick", spell(define.value))
      .in_line();
}

std::string to_toml(const Experiment& experiment) {
  // The user will edit the values, and seldom these comments.
  std::string text = experiment.assumptions.empty() ? "" : "# When this file was made, before any edit:\n";
  for (std::string assumption : experiment.assumptions) {
    std::ranges::replace_if(assumption, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
    text += "# " + assumption + "\n";
  }
  Table top;
  top.add("format", std::to_string(experiment_format))
      .text("name", experiment.name)
      .text("title", experiment.title);
  top.text("description", experiment.description);
  if (experiment.question != Question::devices)
    top.text("question", std::string(to_string(experiment.question)));
  top.text("source", experiment.source)
      .add("link", spell(experiment.link))
      .texts("include_dirs", experiment.include_dirs)
      .text("options", experiment.options);
  top.add("seed", std::to_string(experiment.seed)).add("constraints", spell(experiment.constraints));
  text += top.lines() + table_of(experiment.problem).section("[problem]") +
          table_of(experiment.tuning).section("[tuning]") +
          table_of(experiment.defines).section("[defines]") + table_of(experiment.flags).section("[flags]");
  Table structs;
  for (const StructType& type : experiment.structs) structs.texts(type.name, type.fields);
  Table buffers;
  Table images;
  for (const Buffer& buffer : experiment.buffers)
    (buffer.image ? images : buffers).add(buffer.name, spell(buffer));
  text += structs.section("[structs]") + buffers.section("[buffers]") + images.section("[images]");
  for (const Step& step : experiment.prepare) {
    Table table;
    text += add_step(table, step).section("[[prepare]]");
  }
  for (const Variant& variant : experiment.variants) text += table_of(variant).section("[[variants]]");
  for (const Baseline& baseline : experiment.baselines) text += table_of(baseline).section("[[baselines]]");
  return text + table_of(experiment.work).section("[work]") +
         table_of(experiment.measure, experiment.question).section("[measure]");
}

}  // namespace kl
