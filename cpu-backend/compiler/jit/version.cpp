#include "cpu-backend/compiler/jit/version.h"

#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>

using namespace llvm;

namespace kl::cpu {
namespace {

/// The fields of a fixed size.
struct Head {
  LaunchLayout layout;
  Doubts doubts;
  std::uint64_t compile_ns = 0;
  bool is_large = false;
};

}  // namespace

std::string Version::serialise() const {
  const Head head{layout, doubts, compile_ns, is_large};
  std::string bytes(reinterpret_cast<const char*>(&head), sizeof head);
  raw_string_ostream out(bytes);
  const auto put = [&](const std::string& text) {
    encodeULEB128(text.size(), out);
    out << text;
  };
  encodeULEB128(objects.size(), out);
  for (const std::string& object : objects) put(object);
  for (const Remark& remark : remarks) {
    put(remark.file);
    encodeULEB128(remark.line, out);
    put(remark.kind);
    put(remark.text);
  }
  return bytes;
}

std::optional<Version> Version::parse(std::string_view bytes) {
  Head head;
  if (bytes.size() < sizeof head) return std::nullopt;
  std::memcpy(&head, bytes.data(), sizeof head);
  Version version{head.layout, head.doubts, head.compile_ns, head.is_large};
  DataExtractor data(StringRef(bytes), true, 8);
  DataExtractor::Cursor at(sizeof head);
  const auto get = [&] { return data.getBytes(at, data.getULEB128(at)).str(); };
  for (std::uint64_t left = data.getULEB128(at); at && left > 0; --left) version.objects.push_back(get());
  while (at && !data.eof(at))
    version.remarks.push_back({get(), static_cast<unsigned>(data.getULEB128(at)), get(), get()});
  if (errorToBool(at.takeError())) return std::nullopt;
  return version;
}

}  // namespace kl::cpu
