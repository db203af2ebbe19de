#include "tests/core/fuzz/parsers.h"

#include "core/data/npy.h"
#include "core/exchange/python_syntax.h"
#include "core/experiment/expression.h"
#include "core/experiment/overrides.h"
#include "core/formats/build_log.h"
#include "core/formats/experiment_file.h"
#include "core/formats/results_file.h"
#include "core/formats/source_tree.h"
#include "core/model/results.h"
#include "core/protocol/frame.h"
#include "core/protocol/messages.h"
#include "core/run/inspect/registers.h"
#include "core/support/text.h"
#include "tests/core/rig/samples.h"

namespace kl::test {
namespace {

void require(bool promise, const char* what) {
  if (!promise) throw std::logic_error(what);
}

void read_npy(std::string_view bytes) {
  const BufferData data = parse_npy(bytes, "f");
  require(parse_npy(to_npy(data), "f").bytes == data.bytes, "an array changes when it is written and read");
}

void read_sizes(std::string_view bytes) {
  const std::string text(bytes.substr(0, 100));
  if (text.starts_with('s')) {
    require(!parse_sweep(text.substr(1)).empty(), "a sweep has no values");
  } else if (text.starts_with('b')) {
    parse_buffer_override(text.substr(1));
  } else {
    for (const Expression& extent : parse_extents(text))
      require(evaluate_size(extent, {{"n", 8}}) > 0, "a size is 0");
  }
}

void read_messages(std::string_view bytes) {
  protocol::FrameReader reader;
  reader.buffer() = bytes;
  reader.skip_to_frame();
  while (const auto frame = reader.next()) {
    if (frame->server % 4 == 0) protocol::decode<protocol::BuildReply>(frame->text);
    if (frame->server % 4 == 1) protocol::decode<protocol::Survey>(frame->text);
    if (frame->server % 4 == 2) protocol::decode<Job>(frame->text);
    if (frame->server % 4 == 3) protocol::decode<protocol::Failure>(frame->text);
  }
}

void read_logs(std::string_view bytes) {
  for (const Diagnostic& found : parse_diagnostics(bytes, "k.cl"))
    require(found.location.line >= 0 && !found.message.empty(), "a diagnostic is malformed");
  KernelProfile kernel{.name = "k"};
  require(read_ptxas_log(bytes, kernel) == kernel.registers.has_value(),
          "registers are claimed and not given");
}

void read_experiment(std::string_view bytes) {
  const std::string written = to_toml(parse_experiment(bytes, "e.toml"));
  try {
    require(to_toml(parse_experiment(written, "e.toml")) == written,
            "an experiment changes when it is written and read");
  } catch (const Error& error) {
    throw std::logic_error(std::string("a written experiment cannot be read: ") + error.what());
  }
}

void read_source(std::string_view bytes) {
  const std::string text = clean_text(bytes, "k.cl");
  require(valid_utf8(text) == text, "cleaning changes clean text");
  require(include_folders(options_in_tree(text, {})).empty(), "an option's own -I is left");
}

void read_results(std::string_view bytes) {
  to_json_text(parse_results(bytes, "r.json"));
}

void read_python(std::string_view bytes) {
  if (bytes.starts_with('=')) {
    read_python_list(bytes.substr(1));
  } else {
    translate_python(bytes);
  }
}

std::string frame(std::uint32_t server, const std::string& text) {
  return protocol::encode_frame({protocol::Kind::reply, text, "bytes", server});
}

std::string sample_results() {
  const Cell cell{
      .experiment = "all",
      .tuning = {{"wg", 8}},
      .device = "d",
      .build = std::make_shared<const Build>(Build{.listings = {{CodeLanguage::assembly, "ret"}}}),
      .samples_ns = {1},
      .turns = {1}};
  return to_json_text(
      {.devices = {{.id = "d"}},
       .experiments = {parse_experiment("format = 1\nsource = 'k'\n" + variant("k"), "e.toml")},
       .cells = {cell}});
}

}  // namespace

const std::vector<Parser>& parsers() {
  static const std::vector<Parser> all{
      {"npy", read_npy, {to_npy({"b", *builtin_type("short2"), {2, 1}, "abcdefgh"})}},
      {"sizes", read_sizes, {"1024x2^4", "min(n,1e3),0x10", "sauto,1..8+2,4..64*2", "b4x4:random(0,n)"}},
      {"messages",
       read_messages,
       {frame(0, protocol::encode(protocol::BuildReply{.kernels = {{"k", {{"x"}}}}})) +
            frame(3, protocol::encode(protocol::Failure{})),
        frame(2, protocol::encode(Job{.buffers = {{"b", *builtin_type("int")}}, .launches = {{"k", {1}}}}))}},
      {"logs",
       read_logs,
       {"k.cl:3:5: error: no\nwarning: a.h:1:2 <Spelling=b:1:1>: x\nr.f90:4:6:\nError: y\n",
        "\nInvalid read of size 4 at global memory address 0x10\n\tKernel: k\n\tAt line 3 (column 8) of "
        "input.cl:\n\t  y[i]\n"}},
      {"experiments", read_experiment, {full_experiment}},
      {"sources",
       read_source,
       {"#include \"h.h\" /* c\n*/\n#if 1 // '\n#define F(x) \\\n x\n#endif\nkernel void k(int a) { local "
        "int t[T][2]; F(\"s\\\"\"); }"}},
      {"results", read_results, {sample_results()}},
      {"imports",
       read_python,
       {"32 <= a * b // 2 <= 1024 and not (c % 2 == 0 or d ** 2 > 1)", "=[1, 2, 4.5]",
        "=range(16, 65, 16)"}}};
  return all;
}

bool accepts(const Parser& parser, std::string_view bytes) {
  try {
    parser.read(bytes);
    return true;
  } catch (const Error&) {
    return false;
  } catch (const protocol::Garbled&) {
    return false;
  }
}

}  // namespace kl::test
