#include "cpu-backend/compiler/variant.h"

#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>

using namespace llvm;

namespace kl::cpu {

std::string Variant::serialise() const {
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

std::optional<Variant> Variant::parse(std::string_view bytes) {
  Variant variant;
  if (bytes.size() < sizeof variant.layout) return std::nullopt;
  std::memcpy(&variant.layout, bytes.data(), sizeof variant.layout);
  DataExtractor data(StringRef(bytes), true, 8);
  DataExtractor::Cursor at(sizeof variant.layout);
  const auto get = [&] { return data.getBytes(at, data.getULEB128(at)).str(); };
  variant.object = get();
  while (at && !data.eof(at))
    variant.remarks.push_back({get(), static_cast<unsigned>(data.getULEB128(at)), get(), get()});
  if (errorToBool(at.takeError())) return std::nullopt;
  return variant;
}

}  // namespace kl::cpu
