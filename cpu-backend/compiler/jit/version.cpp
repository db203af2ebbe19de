#include "cpu-backend/compiler/jit/version.h"

#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>

using namespace llvm;

namespace kl::cpu {

std::string Version::serialise() const {
  std::string bytes(reinterpret_cast<const char*>(&layout), sizeof layout);
  raw_string_ostream out(bytes);
  const auto put = [&](const std::string& text) {
    encodeULEB128(text.size(), out);
    out << text;
  };
  put(object);
  for (const Remark& remark : remarks) {
    put(remark.file);
    encodeULEB128(remark.line, out);
    put(remark.kind);
    put(remark.text);
  }
  return bytes;
}

std::optional<Version> Version::parse(std::string_view bytes) {
  Version version;
  if (bytes.size() < sizeof version.layout) return std::nullopt;
  std::memcpy(&version.layout, bytes.data(), sizeof version.layout);
  DataExtractor data(StringRef(bytes), true, 8);
  DataExtractor::Cursor at(sizeof version.layout);
  const auto get = [&] { return data.getBytes(at, data.getULEB128(at)).str(); };
  version.object = get();
  while (at && !data.eof(at))
    version.remarks.push_back({get(), static_cast<unsigned>(data.getULEB128(at)), get(), get()});
  if (errorToBool(at.takeError())) return std::nullopt;
  return version;
}

}  // namespace kl::cpu
