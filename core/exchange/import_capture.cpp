#include <CL/cl.h>

#include <algorithm>
#include <sstream>

#include "core/exchange/import.h"
#include "core/support/files.h"
#include "core/support/limits.h"
#include "core/support/text.h"

namespace kl {
namespace {

namespace fs = std::filesystem;
using Kind = RecordedArgument::Kind;

constexpr std::size_t most_argument_bytes = 4096;
/// Devices take 1024 bytes of arguments, or a few times that.
constexpr std::size_t most_arguments = 512;
/// Every device aligns a sub-buffer to its largest type, long16.
constexpr std::size_t sub_buffer_alignment = 128;

/// The layer writes what OpenCL's queries return, with the NUL at the end.
std::string read_text(const fs::path& path) {
  std::string bytes = read_file(path, limits::source_bytes);
  const std::size_t end = bytes.find_last_not_of(std::string_view("\0\r\n", 3)) + 1;
  bytes.erase(std::remove(bytes.begin() + static_cast<std::ptrdiff_t>(end), bytes.end(), '\0'), bytes.end());
  return clean_text(bytes, path);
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

std::uint64_t number_in(const fs::path& file) {
  return whole_numbers(read_text(file), file, 1, 1)[0];
}

/// The text lists only the properties that the program gave, and the others have OpenCL's defaults.
RecordedArgument read_sampler(const std::string& text) {
  RecordedArgument sampler{.kind = Kind::sampler,
                           .normalized = !contains(text, "FALSE"),
                           .addressing = CL_ADDRESS_CLAMP,
                           .filter = static_cast<std::uint32_t>(
                               contains(text, "CL_FILTER_LINEAR") ? CL_FILTER_LINEAR : CL_FILTER_NEAREST)};
  for (const auto& [name, mode] : {std::pair{"CL_ADDRESS_NONE", CL_ADDRESS_NONE},
                                   {"CL_ADDRESS_CLAMP_TO_EDGE", CL_ADDRESS_CLAMP_TO_EDGE},
                                   {"CL_ADDRESS_REPEAT", CL_ADDRESS_REPEAT},
                                   {"CL_ADDRESS_MIRRORED_REPEAT", CL_ADDRESS_MIRRORED_REPEAT}}) {
    if (contains(text, name)) sampler.addressing = mode;
  }
  return sampler;
}

/// Where the one buffer lies in the other. The layer does not say which are sub-buffers, but one that the
/// kernel wrote shows the same bytes as its parent both before and after.
std::optional<std::uint64_t> place_within(const RecordedMemory& part, const RecordedMemory& whole) {
  if (!part.changed || !whole.changed || part.bytes >= whole.bytes || part.image_type != 0 ||
      whole.image_type != 0)
    return std::nullopt;
  const std::array files{read_file(part.before), read_file(part.after), read_file(whole.before),
                         read_file(whole.after)};
  std::optional<std::uint64_t> place;
  for (std::uint64_t at = 0; at + part.bytes <= whole.bytes; at += sub_buffer_alignment) {
    if (files[3].compare(at, part.bytes, files[1]) != 0 || files[2].compare(at, part.bytes, files[0]) != 0)
      continue;
    if (place) return std::nullopt;
    place = at;
  }
  return place;
}

class CaptureReader {
public:
  explicit CaptureReader(const fs::path& folder) : folder_(fs::absolute(folder)) {}

  Imported read(const SourceReader& reader) && {
    if (!fs::exists(folder_ / "worksizes.txt")) {
      throw Error({folder_}, "",
                  "this is not a captured launch: it has no worksizes.txt. Name one of the Enqueue_ folders "
                  "in the Intercept Layer's Replay folder");
    }
    if (!fs::exists(folder_ / "kernel.cl") || trim(read_text(folder_ / "kernel.cl")).empty()) {
      throw Error({folder_}, "",
                  "the application built this kernel from a binary, so the capture has no source to build on "
                  "other devices; 'kernel-lab capture' follows binaries back to their source");
    }
    launch_.kernel =
        trim(read_text(folder_ / (fs::exists(folder_ / "knlName.txt") ? "knlName.txt" : "kernelName.txt")));
    read_sizes();
    if (!fs::exists(folder_ / "enqueueNumber.txt")) {
      throw Error({folder_}, "",
                  "it has no enqueueNumber.txt, so an early version of the Intercept Layer wrote it; capture "
                  "it again with a current one, or with 'kernel-lab capture'");
    }
    enqueue_ = std::to_string(number_in(folder_ / "enqueueNumber.txt"));
    enqueue_.insert(0, 4 - std::min<std::size_t>(enqueue_.size(), 4), '0');
    // The program's working folder is not recorded. Headers may also have been put beside the source.
    launch_.sources = {{read_text(folder_ / "kernel.cl"),
                        read_text(folder_ / "buildOptions.txt") + " -I \"" + folder_.string() + '"',
                        fs::current_path()}};
    for (std::size_t i = 0; i < most_arguments; ++i) launch_.args.push_back(read_argument(i));
    while (!launch_.args.empty() && launch_.args.back().kind == Kind::missing) launch_.args.pop_back();
    const std::vector<std::string> notes = join_sub_buffers();
    launch_.finished = launch_.memories.empty() || has_outputs_;

    Imported imported = import_recorded(launch_, reader);
    imported.experiment.assumptions.insert(imported.experiment.assumptions.end(), notes.begin(), notes.end());
    return imported;
  }

private:
  fs::path numbered(const std::string& stem, std::size_t index, const std::string& extension = ".txt") const {
    return folder_ / (stem + std::to_string(index) + extension);
  }

  void read_sizes() {
    const fs::path file = folder_ / "worksizes.txt";
    std::vector<std::string> lines = split(read_text(file), '\n');
    lines.resize(3);
    launch_.global = whole_numbers(lines[0], file, 1, 3);
    launch_.local = whole_numbers(lines[1], file, launch_.global.size(), launch_.global.size());
    launch_.offset = whole_numbers(lines[2], file, launch_.global.size(), launch_.global.size());
    if (std::ranges::min(launch_.local) == 0) launch_.local.clear();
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

  // The layer never forgets an argument's earlier values, so a null pointer can come with an old buffer's
  // dump.
  RecordedArgument read_argument(std::size_t index) {
    if (const fs::path file = numbered("Sampler", index); fs::exists(file))
      return read_sampler(read_text(file));
    const fs::path value_file = numbered("Argument", index, ".bin");
    if (!fs::exists(value_file)) {
      const fs::path file = numbered("Local", index);
      return fs::exists(file) ? RecordedArgument{.kind = Kind::local, .number = number_in(file)}
                              : RecordedArgument{};
    }
    const std::string bytes = read_file(value_file, most_argument_bytes);
    const bool is_null = bytes.find_first_not_of('\0') == std::string::npos;
    const std::optional<fs::path> before = is_null ? std::nullopt : find_dump("Pre", index);
    if (!before) return {.kind = Kind::value, .bytes = {bytes.begin(), bytes.end()}};
    // Arguments with one handle are one buffer. That of shared memory is where its allocation starts.
    const auto [known, added] = memories_by_handle_.try_emplace(bytes, launch_.memories.size());
    if (added) add_memory(index, *before);
    const fs::path offset_file = numbered("SVM_Arg_Offset_", index);
    return {.kind = Kind::memory,
            .number = known->second,
            .offset = fs::exists(offset_file) ? number_in(offset_file) : 0};
  }

  void add_memory(std::size_t index, const fs::path& before) {
    const std::string contents = read_file(before, limits::data_bytes);
    RecordedMemory memory{.bytes = contents.size(), .before = before};
    if (const auto after = find_dump("Post", index)) {
      has_outputs_ = true;
      memory.after = *after;
      const std::string outputs = read_file(*after, limits::data_bytes);
      if (outputs.size() != contents.size())
        throw Error({*after}, "", "its size differs from that before the launch");
      memory.changed = outputs != contents;
    }
    // Width, height, depth, element size, two pitches, channel type, channel order and, in later versions,
    // the image's type.
    if (const fs::path file = numbered("Image_MetaData_", index); fs::exists(file)) {
      const std::vector<std::uint64_t> numbers = whole_numbers(read_text(file), file, 8, 16);
      memory.region.assign(numbers.begin(), numbers.begin() + 3);
      memory.image_channel = numbers[6];
      memory.image_order = numbers[7];
      memory.image_type = numbers.size() > 8 ? numbers[8]
                          : numbers[2] > 1   ? CL_MEM_OBJECT_IMAGE3D
                                             : CL_MEM_OBJECT_IMAGE2D;
    }
    launch_.memories.push_back(std::move(memory));
  }

  // Returns a sentence for each guess.
  std::vector<std::string> join_sub_buffers() {
    std::vector<std::string> notes;
    std::vector<RecordedMemory>& memories = launch_.memories;
    for (std::size_t part = memories.size(); part > 0; --part) {
      for (std::size_t whole = 0; whole < memories.size(); ++whole) {
        const std::optional<std::uint64_t> place = place_within(memories[part - 1], memories[whole]);
        if (!place) continue;
        merge(part - 1, whole, *place, notes);
        break;
      }
    }
    return notes;
  }

  void merge(std::size_t part, std::size_t whole, std::uint64_t place, std::vector<std::string>& notes) {
    for (std::size_t i = 0; i < launch_.args.size(); ++i) {
      RecordedArgument& argument = launch_.args[i];
      if (argument.kind != Kind::memory) continue;
      if (argument.number == part) {
        argument.number = whole;
        argument.offset += place;
        notes.push_back("Argument " + std::to_string(i) +
                        " changed exactly as a part of another did, so it is taken for a sub-buffer.");
      }
      if (argument.number > part) --argument.number;
    }
    launch_.memories.erase(launch_.memories.begin() + static_cast<std::ptrdiff_t>(part));
  }

  fs::path folder_;
  std::string enqueue_;
  RecordedLaunch launch_;
  bool has_outputs_ = false;
  std::map<std::string, std::size_t> memories_by_handle_;
};

}  // namespace

Imported import_capture(const std::filesystem::path& folder, const SourceReader& reader) {
  return CaptureReader(folder).read(reader);
}

}  // namespace kl
