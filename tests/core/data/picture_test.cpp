#include "core/data/picture.h"

#include <stb/stb_image_write.h>

#include "core/data/data_file.h"
#include "core/data/npy.h"
#include "core/experiment/types.h"
#include "tests/core/rig/rig.h"

namespace kl::test {
namespace {

/// Red beside blue.
const BufferData two_pixels{"p", *builtin_type("uchar"), {3, 2, 1}, std::string("\xFF\0\0\0\0\xFF", 6)};

std::vector<double> numbers_in(const BufferData& data) {
  std::vector<double> numbers;
  for (std::uint64_t i = 0; i < data.count(); ++i) {
    for (std::size_t part = 0; part < data.type.components.size(); ++part)
      numbers.push_back(data.value(i, part));
  }
  return numbers;
}

TEST(Pictures, FillAnyTypeByItsComponents) {
  const std::string png = to_png(two_pixels, *picture_layout(two_pixels));
  const auto as = [&](const char* type, std::optional<std::uint64_t> bytes = {}) {
    return parse_data_file(png, "A.PNG", *builtin_type(type), bytes);
  };
  EXPECT_THAT(numbers_in(as("float4")), ElementsAre(1, 0, 0, 1, 0, 0, 1, 1));
  EXPECT_THAT(numbers_in(as("ushort3")), ElementsAre(65535, 0, 0, 0, 0, 65535));
  EXPECT_THAT(as("uchar").shape, ElementsAre(2, 1));
  EXPECT_GT(as("uchar").value(0, 0), as("uchar").value(1, 0));
  EXPECT_EQ(as("uchar", 6).bytes, two_pixels.bytes);
  EXPECT_THAT(error_of([&] { as("float8"); }), HasSubstr("not float8"));
  EXPECT_THAT(error_of([&] { parse_data_file(png.substr(0, 60), "a.png", two_pixels.type); }),
              HasSubstr("a.png: the picture is damaged"));
  EXPECT_THAT(error_of([&] { parse_data_file("1,2", "a.jpg", two_pixels.type); }), HasSubstr("neither"));
}

TEST(Pictures, MayBeJpegs) {
  const std::vector<std::uint8_t> green = [] {
    std::vector<std::uint8_t> levels(16UL * 8 * 3);
    for (std::size_t i = 1; i < levels.size(); i += 3) levels[i] = 200;
    return levels;
  }();
  std::string jpeg;
  stbi_write_jpg_to_func(
      [](void* file, void* bytes, int count) {
        static_cast<std::string*>(file)->append(static_cast<char*>(bytes), count);
      },
      &jpeg, 16, 8, 3, green.data(), 95);
  const BufferData data = parse_data_file(jpeg, "photo.jpeg", *builtin_type("uchar4"));
  EXPECT_THAT(data.shape, ElementsAre(16, 8));
  EXPECT_NEAR(data.value(20, 1), 200, 2);
  EXPECT_NEAR(data.value(20, 0), 0, 2);
}

std::string npy(const std::string& description, const std::string& body) {
  const std::string header = "{'descr': " + description + ", 'fortran_order': False, 'shape': (1,), }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + body;
}

TEST(Records, GoToNpyAndBack) {
  const ElementType type =
      resolve_type({{"body", {"char kind", "float3 position", "short near[2]"}}}, "body");
  BufferData bodies{"b", type, {2}, std::string(2 * type.size, '\0')};
  for (std::size_t i = 0; i < 2 * type.components.size(); ++i) {
    const Component& part = type.components[i % type.components.size()];
    store_scalar(part.scalar, i + 1, &bodies.bytes[i / type.components.size() * type.size + part.offset]);
  }
  EXPECT_EQ(parse_data_file(to_npy(bodies), "b.npy", type).bytes, bodies.bytes);
}

TEST(Records, AreMatchedByTheirFieldsNames) {
  const ElementType type = resolve_type({{"pair", {"float mass", "int near[2]"}}}, "pair");
  const auto read = [&](const std::string& description, const std::string& body) {
    return numbers_in(parse_data_file(npy(description, body), "p.npy", type));
  };
  EXPECT_THAT(read("[('near', '|u1', (2,)), ('', '|V1'), ('mass', '>i2')]", std::string("\1\2\x7F\0\3", 5)),
              ElementsAre(3, 1, 2));
  EXPECT_THAT(read("[('a', [('b', '|u1'), ('c', '|u1')]), ('d', '|u1')]", "\1\2\3"), ElementsAre(1, 2, 3));
  EXPECT_THAT(error_of([&] { read("[('mass', '|u1')]", "\1"); }),
              HasSubstr("records have 1 numbers, but a pair has 3"));
  EXPECT_THAT(error_of([&] { read("[('mass', '|u1', (60000, 60000))]", "\1"); }), HasSubstr("too large"));
  EXPECT_THAT(error_of([&] { read("[('mass' '|u1')]", "\1"); }), HasSubstr("damaged"));
}

}  // namespace
}  // namespace kl::test
