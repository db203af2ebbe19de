#include <algorithm>

#include "core/exchange/import.h"
#include "core/exchange/python_syntax.h"
#include "core/experiment/expression.h"
#include "core/formats/experiment_file.h"
#include "core/model/element_type.h"
#include "core/support/json.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

// A place in the file, which knows its own path for messages.
class Node {
public:
  Node(const Json& json, std::string file, std::string key)
      : json_(&json), file_(std::move(file)), key_(std::move(key)) {}

  [[noreturn]] void fail(const std::string& message) const { throw Error({file_}, key_, message); }

  bool has(const std::string& name) const { return json_->contains(name) && !json_->at(name).is_null(); }
  Node operator[](const std::string& name) const {
    if (!has(name)) fail("'" + name + "' is missing");
    return {json_->at(name), file_, key_.empty() ? name : key_ + "." + name};
  }
  // An absent list is empty.
  std::vector<Node> items(const std::string& name) const {
    if (!has(name)) return {};
    const Node list = (*this)[name];
    if (!list.json_->is_array()) return {list};
    std::vector<Node> nodes;
    for (const Json& item : *list.json_)
      nodes.emplace_back(item, file_, list.key_ + "[" + std::to_string(nodes.size()) + "]");
    return nodes;
  }

  std::string text() const {
    if (!json_->is_string()) fail("expected a string");
    return json_->get<std::string>();
  }
  std::string text_or(const std::string& name, const std::string& fallback) const {
    return has(name) ? (*this)[name].text() : fallback;
  }
  double number() const {
    if (!json_->is_number()) fail("expected a number");
    return json_->get<double>();
  }

  // Strings hold Python, and JSON's numbers and lists are Python too.
  template <class Read>
  auto python(Read read) const {
    try {
      return read(json_->is_string() ? text() : dump_json(*json_));
    } catch (const Error& error) {
      fail(error.message());
    }
  }

private:
  const Json* json_;
  std::string file_;
  std::string key_;
};

double number_or_truth(const std::string& text) {
  return lower_case(text) == "true" ? 1 : std::strtod(text.c_str(), nullptr);
}

class T1Reader {
public:
  T1Reader(const Node& root, std::filesystem::path folder)
      : root_(root), kernel_(root["KernelSpecification"]), folder_(std::move(folder)) {}

  Imported read() && {
    if (const Node language = kernel_["Language"]; language.text() != "OpenCL") {
      language.fail("the kernel is in " + language.text() + ", and only OpenCL can be run");
    }
    read_space(root_["ConfigurationSpace"]);
    read_problem_size();

    Step launch{.kernel = kernel_["KernelName"].text()};
    read_sizes(launch);
    for (const Node& argument : kernel_.items("Arguments"))
      launch.args.push_back(read_argument(argument, launch.args.size()));
    for (const Node& reference : kernel_.items("ReferenceArguments")) read_reference(reference);
    experiment_.title = launch.kernel;
    experiment_.question = Question::tuning;
    experiment_.variants.push_back({.name = launch.kernel, .steps = {launch}});

    std::vector<std::string> options;
    for (const Node& option : kernel_.items("CompilerOptions")) options.push_back(option.text());
    experiment_.flags.push_back({"default", join(options, " ")});
    read_budget();

    const std::filesystem::path source = folder_ / kernel_["KernelFile"].text();
    experiment_.path = source;
    experiment_.source = source.filename();
    load_sources(experiment_);
    return {std::move(experiment_), std::move(data_)};
  }

private:
  Expression expression(const Node& node) const {
    return {node.python([&](const std::string& text) { return translate_python(text, lists_); })};
  }

  void read_space(const Node& space) {
    for (const Node& entry : space.items("TuningParameters")) {
      Parameter parameter{entry["Name"].text()};
      if (entry.text_or("Type", "int") == "string")
        entry["Type"].fail("only numbers can be swept; give each choice a number and select it with #if");
      const std::vector<double>& values = lists_[parameter.name] = entry["Values"].python(read_python_list);
      if (values.empty()) entry["Values"].fail("has no values");
      for (const double value : values) parameter.values.push_back({format_exact(value)});
      if (entry.has("Default")) {
        // Tuning starts from the first value.
        const auto start = parameter.values.begin();
        const auto place =
            std::ranges::find(values, entry["Default"].python(number_or_truth)) - values.begin();
        if (place < std::ssize(values)) std::rotate(start, start + place, start + place + 1);
      }
      // Python prints a float with a point, so a kernel that divides by 2.0 must not be given 2.
      experiment_.defines.push_back(
          {parameter.name, {parameter.name}, entry.text_or("Type", "int") == "float"});
      // A parameter with one value may size a buffer, which only a problem parameter is allowed to.
      (values.size() == 1 ? experiment_.problem : experiment_.tuning).push_back(std::move(parameter));
    }
    for (const Node& condition : space.items("Conditions"))
      experiment_.constraints.push_back(expression(condition["Expression"]));
  }

  void read_problem_size() {
    Values constants;
    for (const Parameter& parameter : experiment_.problem)
      constants.emplace_back(parameter.name, evaluate(parameter.values[0], {}));
    std::vector<double> numbers;
    for (const Node& extent : kernel_.items("ProblemSize")) {
      const Expression& size = problem_size_.emplace_back(expression(extent));
      const auto is_tuned = [&](const std::string& name) {
        return find_named(experiment_.tuning, name) != nullptr;
      };
      extent.python([&](const std::string&) {
        if (std::ranges::none_of(names_in(size), is_tuned)) numbers.push_back(evaluate(size, constants));
      });
    }
    if (!numbers.empty() && numbers.size() == problem_size_.size()) lists_["ProblemSize"] = numbers;
  }

  // What Kernel Tuner defines for every kernel. A tuning parameter of the same name comes first.
  void define(const std::string& name, const std::string& value) {
    if (find_named(experiment_.defines, name) == nullptr) experiment_.defines.push_back({name, {value}});
  }

  // Kernel Tuner divides ProblemSize by GridDiv, or else by the local size. Without it, GlobalSize holds.
  void read_sizes(Step& launch) {
    const bool counts_groups = kernel_.text_or("GlobalSizeType", "OpenCL") != "OpenCL";
    const auto extent = [&](const std::string& size, const std::string& axis) {
      return kernel_[size].has(axis) || axis == "X" ? expression(kernel_[size][axis]).text : "1";
    };
    const auto divided = [](const std::string& size, const std::string& divisor) {
      return divisor == "1" || size == "1" ? size : "ceil_div(" + size + ", " + divisor + ")";
    };
    const auto times = [](const std::string& a, const std::string& b) {
      return a == "1" ? b : b == "1" ? a : bracketed(a) + " * " + bracketed(b);
    };
    for (const std::string axis : {"X", "Y", "Z"}) {
      const std::string local = extent("LocalSize", axis);
      std::string divisor = kernel_.items("GridDiv" + axis).empty() ? local : "1";
      for (const Node& factor : kernel_.items("GridDiv" + axis))
        divisor = times(divisor, expression(factor).text);

      const std::size_t index = launch.global.size();
      const std::string given = problem_size_.empty() ? extent("GlobalSize", axis) : "";
      const std::string groups = problem_size_.empty()          ? divided(given, counts_groups ? "1" : local)
                                 : index < problem_size_.size() ? divided(problem_size_[index].text, divisor)
                                                                : "1";
      launch.global.push_back({problem_size_.empty() && !counts_groups ? given : times(groups, local)});
      launch.local.push_back({local});
      define("block_size_" + lower_case(axis), local);
      define("grid_size_" + lower_case(axis), groups);
    }
    define("kernel_tuner", "1");
    while (launch.global.size() > 1 && launch.global.back().text == "1" && launch.local.back().text == "1") {
      launch.global.pop_back();
      launch.local.pop_back();
    }
  }

  static std::string bracketed(const std::string& text) {
    return contains(text, " ") ? "(" + text + ")" : text;
  }

  static ElementType read_type(const Node& argument) {
    static const std::map<std::string, std::string> names{
        {"bool", "uchar"}, {"int8", "char"},   {"uint8", "uchar"}, {"int16", "short"}, {"uint16", "ushort"},
        {"int32", "int"},  {"uint32", "uint"}, {"int64", "long"},  {"uint64", "ulong"}};
    const std::string name = argument["Type"].text();
    const auto type = builtin_type(names.contains(name) ? names.at(name) : name);
    if (!type)
      argument["Type"].fail(
          "'" + name + "' cannot be imported; use a built-in type here, then describe it under [structs]");
    return *type;
  }

  Fill read_fill(const Node& argument, const std::string& file_name) {
    const std::string kind = argument.text_or("FillType", "Constant");
    if (kind == "Constant")
      return {Fill::Kind::constant,
              {argument.has("FillValue") ? expression(argument["FillValue"]) : Expression{"0"}}};
    if (kind == "Random") {
      const Expression usual{is_float(read_type(argument).components[0].scalar) ? "1" : "100"};
      const Expression bound =
          argument.has("FillValue") ? expression(argument["FillValue"]) : Expression{"0"};
      if (bound.text.starts_with('-')) return {Fill::Kind::random, {bound, {"0"}}};
      return {Fill::Kind::random, {{"0"}, bound.text == "0" || bound.text == "0.0" ? usual : bound}};
    }
    if (kind == "Generator") return {Fill::Kind::expression, {expression(argument["DataSource"])}};
    if (kind != "BinaryRaw")
      argument["FillType"].fail("'" + kind +
                                "' cannot be imported; use Constant, Random, Generator or BinaryRaw");
    data_[file_name] = folder_ / argument["DataSource"].text();
    if (!std::filesystem::is_regular_file(data_[file_name]))
      argument["DataSource"].fail("there is no file '" + data_[file_name].string() + "'");
    return {.kind = Fill::Kind::file, .file = file_name};
  }

  Argument read_argument(const Node& argument, std::size_t position) {
    const std::string memory = argument["MemoryType"].text();
    const ElementType type = read_type(argument);
    if (memory == "Scalar") return {.values = {expression(argument["FillValue"])}, .type = type.name};
    if (memory == "Local") {
      return {.kind = Argument::Kind::local,
              .values = {{std::to_string(type.size) + " * " + bracketed(expression(argument["Size"]).text)}}};
    }
    if (memory != "Vector")
      argument["MemoryType"].fail("'" + memory +
                                  "' has no counterpart in OpenCL; use Scalar, Vector or Local");

    const std::string name = argument.text_or("Name", "argument" + std::to_string(position));
    if (!is_identifier(name)) argument["Name"].fail("must be made of letters, digits and underscores");
    Buffer buffer{.name = name,
                  .type = type.name,
                  .shape = {expression(argument["Size"])},
                  .fill = read_fill(argument, name + ".bin")};
    const std::vector<std::string> uses = names_in(buffer.shape.front());
    buffer.scratch = std::ranges::any_of(
        experiment_.tuning, [&](const Parameter& p) { return std::ranges::count(uses, p.name) > 0; });
    if (buffer.scratch)
      experiment_.assumptions.push_back("The size of " + name +
                                        " depends on a tuning parameter, so it is not checked.");
    if (buffer.fill.kind == Fill::Kind::random && !argument.has("FillValue")) {
      experiment_.assumptions.push_back(name + " is uniformly random from 0 to " +
                                        buffer.fill.values[1].text + ": the file gives no range.");
    }
    experiment_.buffers.push_back(std::move(buffer));
    return {.values = {{name}}};
  }

  void read_reference(const Node& reference) {
    const auto buffer = std::ranges::find(experiment_.buffers, reference["TargetName"].text(), &Buffer::name);
    if (buffer == experiment_.buffers.end()) reference["TargetName"].fail("names no Vector argument");
    if (reference["FillType"].text() == "Random")
      reference["FillType"].fail("random numbers cannot be a reference");
    buffer->expected = read_fill(reference, buffer->name + "-expected.bin");
    if (!reference.has("ValidationThreshold")) return;
    const bool relative = reference.text_or("ValidationMethod", "") == "SideBySideRelativeComparison";
    (relative ? buffer->rtol : buffer->atol) = reference["ValidationThreshold"].number();
    (relative ? buffer->atol : buffer->rtol) = 0;
  }

  void read_budget() {
    for (const Node& budget : root_.items("Budget")) {
      if (const std::string type = budget["Type"].text(); type == "TuningDuration") {
        experiment_.measure.search_seconds = budget["BudgetValue"].number();
      } else {
        experiment_.assumptions.push_back(
            "Only a budget of time is carried over; set search under [measure] to limit the run.");
      }
    }
    if (root_.has("Search")) experiment_.assumptions.emplace_back("The search strategy is not carried over.");
  }

  Node root_;
  Node kernel_;
  std::filesystem::path folder_;
  Experiment experiment_;
  std::map<std::string, std::filesystem::path> data_;
  NamedLists lists_;
  std::vector<Expression> problem_size_;
};

}  // namespace

Imported import_t1(std::string_view text, const std::filesystem::path& path) {
  const std::string clean = clean_text(text, path);
  Json json;
  try {
    json = parse_json(clean);
  } catch (const Error& error) {
    throw Error({path}, "", error.message());
  }
  const Node root(json, path, "");
  if (!root.has("KernelSpecification"))
    root.fail("this is not a T1 tuning file: it has no 'KernelSpecification'");
  return T1Reader(root, path.parent_path()).read();
}

}  // namespace kl
