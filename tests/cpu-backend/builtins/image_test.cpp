// Every format, and every sampler on every shape, against the specification's formulas.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <random>

#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

using Colour = std::array<double, 4>;

struct ChannelType {
  IntegerType storage;
  enum { normalised, integer, floating } kind;

  char suffix() const { return kind != integer ? 'f' : storage.is_signed ? 'i' : 'u'; }

  double decode(std::uint32_t bits) const {
    if (kind == floating && storage.bits == 32) return std::bit_cast<float>(bits);
    if (kind == floating) {
      const int exponent = static_cast<int>(bits >> 10 & 31);
      return std::ldexp((bits & 1023) + (exponent ? 1024 : 0), std::max(exponent, 1) - 25) *
             (bits >> 15 ? -1 : 1);
    }
    const auto value = static_cast<double>(storage.wrap(bits));
    return kind == integer ? value : std::max(-1.0, value / static_cast<double>(storage.greatest()));
  }

  /// What a channel holds after `value` is written to it.
  double stored(double value) const {
    if (kind == floating) return (storage.bits == 32 ? float_format : half_format).round(value);
    const float scaled = static_cast<float>(value) * static_cast<float>(storage.greatest());
    return decode(storage.saturate(static_cast<__int128>(kind == integer ? value : std::rint(scaled))));
  }
};

ChannelType channel_type(cl_channel_type type) {
  static const std::map<cl_channel_type, ChannelType> types = {
      {CL_SNORM_INT8, {{"", 8, true}, ChannelType::normalised}},
      {CL_SNORM_INT16, {{"", 16, true}, ChannelType::normalised}},
      {CL_UNORM_INT8, {{"", 8, false}, ChannelType::normalised}},
      {CL_UNORM_INT16, {{"", 16, false}, ChannelType::normalised}},
      {CL_SIGNED_INT8, {{"", 8, true}, ChannelType::integer}},
      {CL_SIGNED_INT16, {{"", 16, true}, ChannelType::integer}},
      {CL_SIGNED_INT32, {{"", 32, true}, ChannelType::integer}},
      {CL_UNSIGNED_INT8, {{"", 8, false}, ChannelType::integer}},
      {CL_UNSIGNED_INT16, {{"", 16, false}, ChannelType::integer}},
      {CL_UNSIGNED_INT32, {{"", 32, false}, ChannelType::integer}},
      {CL_HALF_FLOAT, {{"", 16, false}, ChannelType::floating}},
      {CL_FLOAT, {{"", 32, false}, ChannelType::floating}},
  };
  return types.at(type);
}

/// For each channel in memory, the components that it gives when read. The first is the one that is written.
std::vector<std::vector<int>> components(cl_channel_order order) {
  static const std::map<cl_channel_order, std::vector<std::vector<int>>> orders = {
      {CL_R, {{0}}},
      {CL_A, {{3}}},
      {CL_RG, {{0}, {1}}},
      {CL_RA, {{0}, {3}}},
      {CL_RGBA, {{0}, {1}, {2}, {3}}},
      {CL_BGRA, {{2}, {1}, {0}, {3}}},
      {CL_ARGB, {{3}, {0}, {1}, {2}}},
      {CL_ABGR, {{3}, {2}, {1}, {0}}},
      {CL_INTENSITY, {{0, 1, 2, 3}}},
      {CL_LUMINANCE, {{0, 1, 2}}},
  };
  return orders.at(order);
}

// The last work-item reads the border.
constexpr const char* format_kernel = R"(
kernel void test(write_only image2d_t written, read_only image2d_t in, global const double4* colours, global double4* out) {
  const int x = get_global_id(0);
  if (x < get_image_width(written)) WRITE(written, (int2)(x, 0), CONVERT(colours[x]));
  out[x] = convert_double4(READ(in, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, (int2)(x, 0)));
})";

void check_format(const Program& program, cl_image_format format) {
  SCOPED_TRACE(testing::Message() << std::hex << format.image_channel_order << ' '
                                  << format.image_channel_data_type);
  constexpr std::size_t width = 63;
  const ChannelType type = channel_type(format.image_channel_data_type);
  const auto channels = components(format.image_channel_order);
  const std::size_t size = type.storage.bits / 8;
  const auto channel = [&](const std::vector<char>& pixels, std::size_t x, std::size_t c) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &pixels[(x * channels.size() + c) * size], size);
    return type.decode(bits);
  };

  const auto noise = integer_samples(4 * width);
  std::vector<char> in(width * channels.size() * size), written(in.size());
  std::vector<Colour> colours(width), out(width + 1);
  for (std::size_t i = 0; i < noise.size(); ++i) {
    const double whole = type.storage.is_signed ? static_cast<double>(static_cast<int>(noise[i]))
                                                : static_cast<unsigned>(noise[i]);
    colours[i / 4][i % 4] = type.kind == ChannelType::integer ? whole : static_cast<float>(1.2 * std::sin(i));
    // A clear top bit in the exponent keeps infinities and NaNs out.
    const std::uint64_t bits = noise[i] & ~(type.kind == ChannelType::floating ? 1ULL << (8 * size - 2) : 0);
    if (i < width * channels.size()) std::memcpy(&in[i * size], &bits, size);
  }
  const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = 1};
  run(program, {{width + 1}},
      {Argument::image(written, format, shape), Argument::image(in, format, shape), colours, out});

  for (std::size_t x = 0; x <= width; ++x) {
    Colour expected = {0, 0, 0, 1};
    for (std::size_t c = 0; c < channels.size(); ++c) {
      for (const int component : channels[c]) expected[component] = x < width ? channel(in, x, c) : 0;
      if (x == width) continue;
      ASSERT_EQ(channel(written, x, c), type.stored(colours[x][channels[c][0]])) << x;
    }
    for (int c = 0; c < 4; ++c) {
      const bool exact = type.kind != ChannelType::normalised || std::fabs(expected[c]) == 1;
      ASSERT_NEAR(out[x][c], expected[c], exact ? 0 : std::ldexp(1.5, float_format.spacing(expected[c])))
          << x;
    }
  }
}

TEST(Images, ReadAndWriteEveryFormat) {
  const auto for_type = [](const std::string& suffix, const std::string& type) {
    return build(format_kernel, "-DREAD=read_image" + suffix + " -DWRITE=write_image" + suffix +
                                    " -DCONVERT=convert_" + type + "4");
  };
  const std::map<char, Program> programs = {
      {'f', for_type("f", "float")}, {'i', for_type("i", "int")}, {'u', for_type("ui", "uint")}};
  const auto all = driver().image_formats();
  ASSERT_GE(all.size(), 11U);
  for (const cl_image_format& format : all)
    check_format(programs.at(channel_type(format.image_channel_data_type).suffix()), format);
}

struct Shape {
  const char* name;
  const char* coordinate;  ///< the swizzle that makes one of a vector of four
  int dimensions;
  cl_image_desc description;

  bool arrayed() const { return description.image_array_size > 0; }
  std::size_t pixels() const { return 5 * (dimensions > 1 ? 4 : 1) * (dimensions > 2 || arrayed() ? 3 : 1); }
};

constexpr int extents[] = {5, 4, 3};
const Shape shapes[] = {
    {"image1d_t", "x", 1, {CL_MEM_OBJECT_IMAGE1D, 5}},
    {"image1d_array_t", "xy", 1, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 5, 0, 0, 3}},
    {"image2d_t", "xy", 2, {CL_MEM_OBJECT_IMAGE2D, 5, 4}},
    {"image2d_array_t", "xyzw", 2, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 4, 0, 3}},
    {"image3d_t", "xyzw", 3, {CL_MEM_OBJECT_IMAGE3D, 5, 4, 3}},
};

/// The weight that a sampler gives to each pixel along one axis. What is missing from 1 goes to the border.
std::vector<double> weights(const Argument& sampler, double s, int extent) {
  if (sampler.addressing == CL_ADDRESS_REPEAT) s -= std::floor(s);
  if (sampler.addressing == CL_ADDRESS_MIRRORED_REPEAT) s = std::fabs(s - 2 * std::rint(s / 2));
  const bool linear = sampler.filter == CL_FILTER_LINEAR;
  const double u = (sampler.normalised ? s * extent : s) - (linear ? 0.5 : 0),
               fraction = linear ? u - std::floor(u) : 0;
  std::vector<double> result(extent);
  for (const int step : {0, 1}) {
    int i = static_cast<int>(std::floor(u)) + step;
    if (sampler.addressing == CL_ADDRESS_REPEAT) i = (i + extent) % extent;
    const bool has_border =
        sampler.addressing == CL_ADDRESS_CLAMP || (sampler.addressing == CL_ADDRESS_NONE && linear);
    if (!has_border) i = std::clamp(i, 0, extent - 1);
    if (i >= 0 && i < extent) result[i] += step ? fraction : 1 - fraction;
  }
  return result;
}

double sample(const Shape& shape, const std::vector<float>& pixels, const Argument& sampler,
              const float* at) {
  double sum = 0;
  for (std::size_t pixel = 0; pixel < pixels.size(); ++pixel) {
    double weight = 1;
    std::size_t rest = pixel;
    for (int axis = 0; axis < shape.dimensions; rest /= extents[axis++])
      weight *= weights(sampler, at[axis], extents[axis])[rest % extents[axis]];
    if (!shape.arrayed() ||
        std::clamp(std::rint(at[shape.dimensions]), 0.0F, 2.0F) == static_cast<float>(rest))
      sum += weight * pixels[pixel];
  }
  return sum;
}

using ImageShapes = testing::TestWithParam<Shape>;

Program build_for(const Shape& shape, const char* source) {
  return build(source, std::string("-DIMAGE=") + shape.name + " -DAT=" + shape.coordinate);
}

TEST_P(ImageShapes, FollowEverySampler) {
  constexpr std::size_t count = 96;
  const Shape& shape = GetParam();
  const Program program = build_for(shape, R"(
    kernel void test(read_only IMAGE image, sampler_t sampler, global const float4* at, global float* out) {
      out[get_global_id(0)] = read_imagef(image, sampler, at[get_global_id(0)].AT).x;
    })");
  std::mt19937 random(shape.pixels());
  std::vector<float> pixels(shape.pixels()), at(4 * count), out(count);
  std::iota(pixels.begin(), pixels.end(), 1);
  for (const cl_addressing_mode addressing : {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                              CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT}) {
    for (const int variant : {0, 1, 2, 3}) {
      const Argument sampler =
          Argument::sampler(variant & 2, addressing, variant & 1 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
      if (addressing >= CL_ADDRESS_REPEAT && !sampler.normalised) continue;
      // Sixteenths keep the arithmetic exact, and often fall on a pixel's edge.
      for (float& s : at) s = static_cast<float>(random() % (sampler.normalised ? 60 : 120)) / 16 - 1.25F;
      run(program, {{count}},
          {Argument::image(pixels, {CL_R, CL_FLOAT}, shape.description), sampler, at, out});
      for (std::size_t i = 0; i < count; ++i)
        ASSERT_NEAR(out[i], sample(shape, pixels, sampler, &at[4 * i]), 1e-4)
            << addressing << ' ' << variant << ' ' << i;
    }
  }
}

TEST_P(ImageShapes, AreAddressedByIntegers) {
  const Shape& shape = GetParam();
  const Program program = build_for(shape, R"(
    kernel void test(read_write IMAGE image) {
      const int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
      write_imagei(image, at.AT, read_imagei(image, at.AT) + 100 * (at.x + 5 * (at.y + 4 * at.z)));
    })");
  std::vector<int> pixels(shape.pixels());
  std::iota(pixels.begin(), pixels.end(), 0);
  // The range overhangs the image, where writes must be dropped.
  Range range{{8, 8, 8}};
  range.global.resize(shape.dimensions + shape.arrayed());
  run(program, range, {Argument::image(pixels, {CL_R, CL_SIGNED_INT32}, shape.description)});
  for (std::size_t i = 0; i < pixels.size(); ++i) ASSERT_EQ(pixels[i], 101 * i);
}

INSTANTIATE_TEST_SUITE_P(, ImageShapes, testing::ValuesIn(shapes), by_name);

TEST(Images, AnswerQueries) {
  const std::vector<float> pixels(60, 0.5F);
  std::vector<int> out(12);
  run(build(R"(
    kernel void test(read_only image3d_t volume, read_only image2d_array_t layers, global int4* out) {
      out[0] = get_image_dim(volume);
      out[1] = (int4)(get_image_dim(layers), get_image_array_size(layers), get_image_depth(volume));
      out[2] = (int4)(get_image_channel_order(volume), get_image_channel_data_type(layers), get_image_height(layers),
                      read_imageh(volume, (int4)1).x * 4);
    })"),
      {{1}},
      {Argument::image(pixels, {CL_R, CL_FLOAT}, shapes[4].description),
       Argument::image(pixels, {CL_RG, CL_UNORM_INT16}, shapes[3].description), out});
  EXPECT_THAT(out, testing::ElementsAre(5, 4, 3, 0, 5, 4, 3, 3, CL_R, CL_UNORM_INT16, 4, 2));
}

}  // namespace
}  // namespace kl::test
