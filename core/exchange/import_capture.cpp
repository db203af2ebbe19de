#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/exchange/import.h"
#include "core/experiment/types.h"
#include "core/formats/experiment_file.h"
#include "core/model/element_type.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_argument_bytes = 4096;

std::string read_text(const fs::path& path) {
  return clean_text(read_file(path, limits::source_bytes), path);
}

std::vector<std::uint64_t> whole_numbers(const std::string& text, const fs::path& file, std::size_t least,
                                         std::size_t most) {
  std::istringstream stream(text);
  std::vector<std::uint64_t> numbers;
  for (std::uint64_t number = 0; stream >> number;) numbers.push_back(number);
  if (!stream.eof() || contains(text, "-") || numbers.size() < least || numbers.size() > most) {
    throw Error({file}, "",
                "expected " + std::to_string(least) + (least == most ? "" : " or more") + " whole numbers");
  }
  return numbers;
}

std::vector<Expression> expressions(const std::vector<std::uint64_t>& numbers) {
  std::vector<Expression> list;
  list.reserve(numbers.size());
  for (const std::uint64_t number : numbers) list.push_back({std::to_string(number)});
  return list;
}

class CaptureReader {
public:
  explicit CaptureReader(fs::path folder) : folder_(std::move(folder)) {}

  Imported read(const FindSignatures& find_signatures) && {
    if (!fs::exists(folder_ / "worksizes.txt")) {
      throw Error({folder_}, "",
                  "this is not a captured launch: it has no worksizes.txt. Name one of the Enqueue_ folders "
                  "in the Intercept Layer's Replay folder");
    }
    if (!fs::exists(folder_ / "kernel.cl")) {
      throw Error({folder_}, "",
                  "the application built this kernel from a binary, so the capture has no source to build on "
                  "other devices");
    }
    Step launch{.kernel = std::string(trim(read_text(
                    folder_ / (fs::exists(folder_ / "knlName.txt") ? "knlName.txt" : "kernelName.txt"))))};
    read_sizes(launch);
    enqueue_ = std::to_string(
        whole_numbers(read_text(folder_ / "enqueueNumber.txt"), folder_ / "enqueueNumber.txt", 1, 1)[0]);
    enqueue_.insert(0, 4 - std::min<std::size_t>(enqueue_.size(), 4), '0');

    experiment_ = load_source(folder_ / "kernel.cl");
    experiment_.name.clear();
    experiment_.title = launch.kernel + ", as captured";
    experiment_.flags = {{"captured", join(split(trim(read_text(folder_ / "buildOptions.txt")), '\n'), " ")}};

    const std::vector<KernelSignature> kernels = find_signatures(experiment_);
    const auto signature = std::ranges::find(kernels, launch.kernel, &KernelSignature::name);
    if (signature == kernels.end()) {
      experiment_.assumptions.emplace_back(
          "No device here built the kernel, so its arguments are plain bytes, which must match exactly.");
    }
    const std::size_t count = signature == kernels.end() ? count_arguments() : signature->parameters.size();
    for (std::size_t i = 0; i < count; ++i) {
      launch.args.push_back(read_argument(i, signature == kernels.end()
                                                 ? KernelParameter{.name = "argument" + std::to_string(i)}
                                                 : signature->parameters[i]));
    }
    experiment_.variants = {{.name = launch.kernel, .steps = {launch}}};
    return {std::move(experiment_), std::move(data_)};
  }

private:
  fs::path numbered(const std::string& stem, std::size_t index, const std::string& extension = ".txt") const {
    return folder_ / (stem + std::to_string(index) + extension);
  }

  std::size_t count_arguments() const {
    std::size_t count = 0;
    while (fs::exists(numbered("Argument", count, ".bin")) || fs::exists(numbered("Local", count)) ||
           fs::exists(numbered("Sampler", count)))
      ++count;
    return count;
  }

  void read_sizes(Step& launch) const {
    const fs::path file = folder_ / "worksizes.txt";
    std::vector<std::string> lines = split(read_text(file), '\n');
    lines.resize(3);
    const auto global = whole_numbers(lines[0], file, 1, 3);
    const auto local = whole_numbers(lines[1], file, global.size(), global.size());
    const auto offset = whole_numbers(lines[2], file, global.size(), global.size());
    launch.global = expressions(global);
    if (std::ranges::min(local) > 0) launch.local = expressions(local);
    if (std::ranges::max(offset) > 0) launch.offset = expressions(offset);
  }

  // An argument's memory "Pre" or "Post" the launch. Early versions of the layer kept these two folders up.
  std::optional<fs::path> find_dump(const std::string& when, std::size_t index) const {
    for (const fs::path& place : {folder_ / when, folder_ / ".." / ".." / ("memDump" + when + "Enqueue")}) {
      std::error_code absent;
      for (const fs::directory_entry& entry : fs::directory_iterator(place, absent)) {
        const std::string name = entry.path().filename();
        const auto names = [&](const char* kind) {
          return contains(name, "_Arg_" + std::to_string(index) + kind);
        };
        if (name.starts_with("Enqueue_" + enqueue_ + "_") && (names("_Buffer") || names("_Image")))
          return entry.path();
      }
    }
    return std::nullopt;
  }

  Argument read_argument(std::size_t index, const KernelParameter& parameter) {
    if (const fs::path file = numbered("Local", index); fs::exists(file)) {
      return {.kind = Argument::Kind::local,
              .values = expressions(whole_numbers(read_text(file), file, 1, 1))};
    }
    if (const fs::path file = numbered("Sampler", index); fs::exists(file)) {
      return {.kind = Argument::Kind::sampler, .sampler = read_sampler(lower_case(read_text(file)))};
    }
    if (const fs::path file = numbered("SVM_Arg_Offset", index);
        fs::exists(file) && trim(read_text(file)) != "0") {
      throw Error({file}, "", "a pointer into the middle of an allocation cannot be imported");
    }

    const std::string bytes = read_file(numbered("Argument", index, ".bin"), most_argument_bytes);
    if (const auto before = find_dump("Pre", index)) {
      // Arguments with one handle are one buffer.
      const auto [known, added] = buffers_by_handle_.try_emplace(bytes, parameter.name);
      if (added) add_buffer(index, parameter, *before);
      return {.values = {{known->second}}};
    }
    if (parameter.kind != KernelParameter::Kind::value) {
      throw Error({folder_}, "",
                  "the capture lacks the contents of argument " + std::to_string(index) + ", " +
                      parameter.name + "; a null pointer cannot be imported");
    }
    return read_value(parameter, bytes);
  }

  static Sampler read_sampler(const std::string& text) {
    Sampler sampler{contains(text, "true"), "none", contains(text, "linear") ? "linear" : "nearest"};
    for (const char* addressing : {"clamp", "clamp_to_edge", "repeat", "mirrored_repeat"}) {
      if (contains(text, addressing)) sampler.addressing = addressing;
    }
    return sampler;
  }

  Argument read_value(const KernelParameter& parameter, const std::string& bytes) {
    if (const auto type = builtin_type(parameter.type); type && type->size == bytes.size()) {
      Argument argument;
      for (const Component& component : type->components) {
        const double value = load_scalar(component.scalar, bytes.data() + component.offset);
        if (is_float(component.scalar) ? std::isfinite(value) : std::abs(value) < 0x1p53)
          argument.values.push_back({format_exact(value)});
      }
      if (argument.values.size() == type->components.size()) return argument;
    }
    // Structs, and numbers that an expression cannot hold, go byte by byte.
    Argument argument{.type = parameter.name + "_bytes"};
    for (const unsigned char byte : bytes) argument.values.push_back({std::to_string(byte)});
    experiment_.structs.push_back({argument.type, {"uchar bytes[" + std::to_string(bytes.size()) + "]"}});
    return argument;
  }

  void add_buffer(std::size_t index, const KernelParameter& parameter, const fs::path& before) {
    const std::string contents = read_file(before);
    Buffer buffer{.name = parameter.name,
                  .fill = {.kind = Fill::Kind::file, .file = parameter.name + ".bin"}};
    if (const fs::path file = numbered("Image_MetaData_", index); fs::exists(file)) {
      read_image(file, buffer);
    } else {
      const auto type = builtin_type(parameter.type);
      const bool typed = type && contents.size() % type->size == 0;
      if (!typed && !parameter.type.empty()) {
        experiment_.assumptions.push_back(
            parameter.name + " holds " + parameter.type +
            ", and is compared as plain bytes; describe it under [structs] to allow for rounding.");
      }
      buffer.type = typed ? type->name : "uchar";
      buffer.shape = expressions({contents.size() / (typed ? type->size : 1)});
    }
    data_[buffer.fill.file] = before;

    if (const auto after = find_dump("Post", index); after && read_file(*after) != contents) {
      buffer.expected = {.kind = Fill::Kind::file, .file = parameter.name + "-expected.bin"};
      data_[buffer.expected->file] = *after;
    }
    experiment_.buffers.push_back(std::move(buffer));
  }

  // Width, height, depth, element size, two pitches, channel type, channel order and, in later versions, the
  // image's type.
  static void read_image(const fs::path& file, Buffer& buffer) {
    const auto numbers = whole_numbers(read_text(file), file, 8, 16);
    const auto name_of = [&](const std::vector<NamedConstant>& names, std::uint64_t value) {
      const auto found = std::ranges::find(names, value, &NamedConstant::value);
      if (found == names.end())
        throw Error({file}, "", "experiments do not support the image format " + std::to_string(value));
      return found->name;
    };
    buffer.image = {name_of(image_orders(), numbers[7]), name_of(image_channels(), numbers[6])};
    buffer.type = pixel_type(*buffer.image);

    static const std::map<std::uint64_t, int> dimensions_by_type{{0x10F4, 1}, {0x10F1, 2}, {0x10F2, 3}};
    if (numbers.size() > 8 && !dimensions_by_type.contains(numbers[8]))
      throw Error({file}, "", "only plain 1D, 2D and 3D images can be imported");
    const int dimensions = numbers.size() > 8 ? dimensions_by_type.at(numbers[8]) : numbers[2] > 1 ? 3 : 2;
    buffer.shape = expressions({numbers.begin(), numbers.begin() + dimensions});
  }

  fs::path folder_;
  std::string enqueue_;
  Experiment experiment_;
  std::map<std::string, fs::path> data_;
  std::map<std::string, std::string> buffers_by_handle_;
};

}  // namespace

Imported import_capture(const std::filesystem::path& folder, const FindSignatures& find_signatures) {
  return CaptureReader(folder).read(find_signatures);
}

}  // namespace kl
