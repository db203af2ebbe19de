#include <numeric>

#include "tests/cpu-backend/api/driver_test.h"

namespace kl::test {
namespace {

constexpr cl_image_format int_format{CL_R, CL_SIGNED_INT32};
constexpr Sizes zero{};

class Image : public DriverTest {
protected:
  cl_mem make_image(const cl_image_desc& desc, const cl_image_format& format = int_format,
                    cl_mem_flags flags = 0, void* host = nullptr) {
    return own(create(clCreateImage, context, flags, &format, &desc, host));
  }

  template <class T = int>
  std::vector<T> pixels(cl_mem image, const Sizes& region, const Sizes& origin = zero) {
    const auto pixel_bytes = query<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    std::vector<T> items(region[0] * region[1] * region[2] * pixel_bytes / sizeof(T));
    ok(clEnqueueReadImage(queue, image, CL_TRUE, origin.data(), region.data(), 0, 0, items.data(), 0, nullptr,
                          nullptr));
    return items;
  }
};

TEST_F(Image, ValidatesItsCreation) {
  const auto refused = [&](cl_image_desc desc, cl_image_format format = int_format) {
    return refusal(clCreateImage, context, 0, &format, &desc, nullptr);
  };
  EXPECT_EQ(refused({CL_MEM_OBJECT_IMAGE2D, 4, 4}, {CL_R, 0}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(refused({CL_MEM_OBJECT_IMAGE2D, 4, 4}, {CL_RGB, CL_UNORM_SHORT_565}),
            CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(refused({CL_MEM_OBJECT_IMAGE2D, 1 << 20, 4}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(refused({CL_MEM_OBJECT_BUFFER, 4, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refused({CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 64}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refused({CL_MEM_OBJECT_IMAGE1D_BUFFER, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(Image, StartsAsZerosWhereAnotherWasReleased) {
  const cl_image_desc desc{CL_MEM_OBJECT_IMAGE2D, 16, 16};
  std::vector<int> old(256, -1);
  cl_mem other = create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &int_format, &desc, old.data());
  make_image(desc);
  ok(clReleaseMemObject(other));
  EXPECT_THAT(pixels(make_image(desc), {16, 16, 1}), testing::Each(0));
}

TEST_F(Image, HonoursTheHostsPitches) {
  std::vector<int> host(32);
  std::iota(host.begin(), host.end(), 0);
  for (const cl_mem_flags flags : {CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR}) {
    cl_mem volume = make_image({CL_MEM_OBJECT_IMAGE3D, 2, 2, 2, 0, 12, 48}, int_format, flags, host.data());
    EXPECT_THAT(pixels(volume, {2, 2, 2}), ElementsAre(0, 1, 3, 4, 12, 13, 15, 16));
    cl_mem layers =
        make_image({CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3, 12, 24}, int_format, flags, host.data());
    EXPECT_THAT(pixels(layers, {2, 2, 1}, {0, 1, 0}), ElementsAre(6, 7, 12, 13));
    EXPECT_EQ(query<size_t>(clGetImageInfo, layers, CL_IMAGE_HEIGHT), 0);

    size_t row_pitch = 0;
    size_t slice_pitch = 0;
    const Sizes origin{1, 0, 0};
    const Sizes region{1, 3, 1};
    void* mapped = create(clEnqueueMapImage, queue, layers, CL_TRUE, CL_MAP_READ, origin.data(),
                          region.data(), &row_pitch, &slice_pitch, 0, nullptr, nullptr);
    EXPECT_EQ(static_cast<int*>(mapped)[2 * slice_pitch / sizeof(int)], 13);
  }
}

TEST_F(Image, CopiesBetweenShapesAndBuffers) {
  cl_mem buffer = make_buffer<int>({1, 2, 3, 4, 5, 6});
  cl_mem layers = make_image({CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 2});
  cl_mem volume = make_image({CL_MEM_OBJECT_IMAGE3D, 3, 3, 3});
  const Sizes square{2, 2, 1};
  const Sizes corner{1, 1, 2};
  ok(clEnqueueCopyBufferToImage(queue, buffer, layers, 8, zero.data(), square.data(), 0, nullptr, nullptr));
  ok(clEnqueueCopyImage(queue, layers, volume, zero.data(), corner.data(), square.data(), 0, nullptr,
                        nullptr));
  ok(clEnqueueCopyImageToBuffer(queue, volume, buffer, corner.data(), square.data(), 0, 0, nullptr, nullptr));
  cl_mem view = make_image({.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 5, .buffer = buffer});
  EXPECT_THAT(pixels(view, {5, 1, 1}), ElementsAre(3, 4, 5, 6, 5));

  cl_mem other = make_image({CL_MEM_OBJECT_IMAGE2D, 2, 2}, {CL_R, CL_FLOAT});
  EXPECT_EQ(
      clEnqueueCopyImage(queue, layers, other, zero.data(), zero.data(), square.data(), 0, nullptr, nullptr),
      CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(clEnqueueCopyImage(queue, volume, layers, zero.data(), corner.data(), square.data(), 0, nullptr,
                               nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Image, FillsEveryFormatAsAKernelWritesIt) {
  cl_program program = build(R"(kernel void k(write_only image1d_t image, int4 colour, int kind) {
    if (kind == 0) write_imagef(image, 1, as_float4(colour));
    if (kind == 1) write_imagei(image, 1, colour);
    if (kind == 2) write_imageui(image, 1, as_uint4(colour));
  })",
                             "-cl-opt-disable");
  const cl_float4 reals{{0.3F, -0.7F, 1.5F, 0.5F}};
  const cl_int4 integers{{3, -200, 70'000, 100}};
  cl_uint count = 0;
  std::vector<cl_image_format> formats(256);
  ok(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE1D, formats.size(), formats.data(), &count));
  formats.resize(count);
  ASSERT_GE(count, 11);
  for (const cl_image_format& format : formats) {
    const cl_channel_type type = format.image_channel_data_type;
    const int kind = type < CL_SIGNED_INT8 || type > CL_UNSIGNED_INT32 ? 0 : type < CL_UNSIGNED_INT8 ? 1 : 2;
    const cl_int4 colour = kind == 0 ? std::bit_cast<cl_int4>(reals) : integers;
    cl_mem image = make_image({CL_MEM_OBJECT_IMAGE1D, 2}, format);
    const Sizes one{1, 1, 1};
    ok(clEnqueueFillImage(queue, image, &colour, zero.data(), one.data(), 0, nullptr, nullptr));
    ok(launch(kernel_of(program, image, colour, kind)));
    EXPECT_EQ(pixels<char>(image, one), pixels<char>(image, one, {1, 0, 0}))
        << std::hex << format.image_channel_order << ' ' << type;
  }
}

TEST_F(Image, ReachesAKernelWithItsSampler) {
  std::vector<int> host{10, 20, 30, 40};
  cl_mem image = make_image({CL_MEM_OBJECT_IMAGE2D, 4, 1}, int_format, CL_MEM_COPY_HOST_PTR, host.data());
  cl_program program = build(R"(kernel void k(global int* p, read_only image2d_t image, sampler_t sampler) {
    *p = read_imagei(image, sampler, (float2)(1.3f, 0.5f)).x;
  })");
  cl_mem out = make_buffer<int>({-1});
  const auto sample = [&](cl_bool normalised, cl_addressing_mode mode) {
    ok(launch(kernel_of(program, out, image,
                        own(create(clCreateSampler, context, normalised, mode, CL_FILTER_NEAREST)))));
    return read(out)[0];
  };
  EXPECT_EQ(sample(CL_FALSE, CL_ADDRESS_NONE), 20);
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_CLAMP), 0);
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE), 40);
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_REPEAT), 20);
  EXPECT_EQ(sample(CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT), 30);

  cl_kernel kernel = kernel_of(program);
  cl_mem unreadable = make_image({CL_MEM_OBJECT_IMAGE2D, 4, 1}, int_format, CL_MEM_WRITE_ONLY);
  EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof(cl_mem), &unreadable), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof(cl_mem), &out), CL_INVALID_SAMPLER);
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER);
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof(cl_sampler) / 2, &out), CL_INVALID_ARG_SIZE);
}

}  // namespace
}  // namespace kl::test
