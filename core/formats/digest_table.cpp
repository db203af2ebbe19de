#include "core/formats/digest_table.h"

#include "core/model/digest.h"

namespace kl {

template <class Io>
void fields(Io& io, Digest::Part& part) {
  io("values", part.values)("slack", part.slack);
  if (part.values.size() != part.slack.size())
    throw Error({}, "slack", "expected one for each of the values");
}

template <class Io>
void fields(Io& io, Digest& digest) {
  io("exact", digest.exact)("parts", digest.parts);
}

DigestTable::DigestTable(const Json& digests) {
  std::vector<Digest> list;
  read_json(digests, list);
  for (Digest& digest : list) digests_.push_back(std::make_shared<const Digest>(std::move(digest)));
}

Json DigestTable::write(const std::vector<OutputRecord>& records) {
  Json list = Json::array();
  for (const OutputRecord& record : records) {
    Json& json =
        list.emplace_back(Json{{"buffer", record.buffer}, {"hash", record.hash}, {"digest", nullptr}});
    if (!record.digest) continue;
    const auto [entry, is_new] = indices_.try_emplace(record.digest.get(), digests_.size());
    if (is_new) digests_.push_back(record.digest);
    json["digest"] = entry->second;
  }
  return list;
}

std::vector<OutputRecord> DigestTable::read(const Json& records) const {
  if (!records.is_array()) throw Error({}, "outputs", "expected a list");
  std::vector<OutputRecord> list;
  for (const Json& json : records) {
    OutputRecord& record = list.emplace_back();
    std::optional<std::size_t> index;
    JsonReader{json}("buffer", record.buffer)("hash", record.hash)("digest", index);
    if (index >= digests_.size()) throw Error({}, "outputs", "names a digest that the file lacks");
    if (index) record.digest = digests_[*index];
  }
  return list;
}

Json DigestTable::digests() const {
  Json list = Json::array();
  for (const auto& digest : digests_) list.push_back(json_of(*digest));
  return list;
}

}  // namespace kl
