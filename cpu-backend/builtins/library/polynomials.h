// Printed by tools/fit_polynomials.cpp. z stands for x^2, and each range is that of P's argument.
#pragma once

#include "prelude.h"

// exp(x) = 1 + x P(x) on [-0.3467, 0.3467], to 9.3e-08.
HELPER float exp_polynomial(float x) {
  const float c[] = {0x1.fffff6p-1f, 0x1.fffdc4p-2f, 0x1.555a6cp-3f, 0x1.573aacp-5f, 0x1.0fa7f6p-7f};
  return horner(x, c, 5);
}

// exp(x) = 1 + x P(x) on [-0.3467, 0.3467], to 7.8e-18.
HELPER double exp_polynomial(double x) {
  const double c[] = {0x1p+0,
                      0x1.000000000000ap-1,
                      0x1.5555555555542p-3,
                      0x1.5555555550f1dp-5,
                      0x1.111111112dcb1p-7,
                      0x1.6c16c1821cab5p-10,
                      0x1.a01a00b3ad4b1p-13,
                      0x1.a019a034b14fbp-16,
                      0x1.71e0b264ad462p-19,
                      0x1.28a78c029f522p-22,
                      0x1.aa768c01bc3bdp-26};
  return horner(x, c, 11);
}

// 2^x = 1 + x P(x) on [-0.5001, 0.5001], to 3.7e-09.
HELPER float exp2_polynomial(float x) {
  const float c[] = {0x1.62e43p-1f,  0x1.ebfbd6p-3f,  0x1.c6af96p-5f,
                     0x1.3b317ap-7f, 0x1.5ef9b8p-10f, 0x1.3f4b1cp-13f};
  return horner(x, c, 6);
}

// 2^x = 1 + x P(x) on [-0.5001, 0.5001], to 4.4e-18.
HELPER double exp2_polynomial(double x) {
  const double c[] = {0x1.62e42fefa39efp-1,  0x1.ebfbdff82c59cp-3,  0x1.c6b08d704a0d4p-5,
                      0x1.3b2ab6fba11e6p-7,  0x1.5d87fe78b3b2ap-10, 0x1.4309130c05fc2p-13,
                      0x1.ffcbfbf8e1151p-17, 0x1.62bfcdcf3a015p-20, 0x1.b5260d68b408p-24,
                      0x1.e611be9a07261p-28, 0x1.e80f4fa25ac4ep-32};
  return horner(x, c, 11);
}

// 2^x = 1 + x P(x) on [0, 1], to 8.2e-08.
HELPER float native_exp2_polynomial(float x) {
  const float c[] = {0x1.62e4bap-1f, 0x1.ebdb6ap-3f, 0x1.c91c1p-5f, 0x1.277c1ep-7f, 0x1.e969p-10f};
  return horner(x, c, 5);
}

// exp(x) - 1 = x + x^2 P(x) on [-0.3467, 0.3467], to 1.6e-08.
HELPER float expm1_polynomial(float x) {
  const float c[] = {0x1.fffffep-2f, 0x1.5554b8p-3f, 0x1.5556ap-5f, 0x1.1223d2p-7f, 0x1.6bf1cep-10f};
  return horner(x, c, 5);
}

// exp(x) - 1 = x + x^2 P(x) on [-0.3467, 0.3467], to 3.3e-19.
HELPER double expm1_polynomial(double x) {
  const double c[] = {0x1p-1,
                      0x1.5555555555559p-3,
                      0x1.5555555555559p-5,
                      0x1.111111110f72bp-7,
                      0x1.6c16c16c16de3p-10,
                      0x1.a01a01af8a0a7p-13,
                      0x1.a01a019b10c7fp-16,
                      0x1.71ddf9693937cp-19,
                      0x1.27e501b7c1928p-22,
                      0x1.af5cb6a5e24f7p-26,
                      0x1.1f2926edd84eap-29};
  return horner(x, c, 11);
}

// sinh(x) = x + x z P(z) on [0, 1], to 2.6e-08.
HELPER float sinh_polynomial(float x) {
  const float c[] = {0x1.55559ap-3f, 0x1.10f6fap-7f, 0x1.ab5438p-13f};
  return horner(x, c, 3);
}

// sinh(x) = x + x z P(z) on [0, 1], to 2.6e-19.
HELPER double sinh_polynomial(double x) {
  const double c[] = {0x1.5555555555556p-3,  0x1.111111111102p-7,   0x1.a01a01a036c6ap-13,
                      0x1.71de3a3b6a379p-19, 0x1.ae646f9817b61p-26, 0x1.61171cc61315fp-33,
                      0x1.b5bb8c37ec328p-41};
  return horner(x, c, 7);
}

// log(1 + x) = x + x^2 P(x) on [-0.2929, 0.4143], to 3.3e-08.
HELPER float log1p_polynomial(float x) {
  const float c[] = {-0x1.fffffap-2f, 0x1.5556f4p-2f, -0x1.000498p-2f, 0x1.98d29cp-3f,
                     -0x1.535dacp-3f, 0x1.31877p-3f,  -0x1.25016cp-3f, 0x1.65b016p-4f};
  return horner(x, c, 8);
}

// 2 atanh(x) = 2 x + x z P(z) on [0, 0.02944], to 1.2e-18.
HELPER double atanh_polynomial(double x) {
  const double c[] = {0x1.5555555555592p-1, 0x1.999999997ff07p-2, 0x1.24924941e2f9ep-2, 0x1.c71c521295d06p-3,
                      0x1.74663d59933dap-3, 0x1.39a1dc6098dd1p-3, 0x1.2f0444cedfd08p-3};
  return horner(x, c, 7);
}

// 2 atanh(x) / log(2) = 2 x / log(2) + x z P(z) on [0, 0.02944], to 8.2e-10.
HELPER float pow_polynomial(float x) {
  const float c[] = {0x1.ec70d2p-1f, 0x1.274cap-1f, 0x1.b93eaep-2f};
  return horner(x, c, 3);
}

// 2 atanh(x) / log(2) = 2 x / log(2) + x z P(z) on [0, 0.02944], to 9.1e-21.
HELPER double pow_polynomial(double x) {
  const double c[] = {0x1.ec709dc3a03fdp-1, 0x1.2776c50ef9e6dp-1, 0x1.a61762a73001ep-2, 0x1.484b14361e139p-2,
                      0x1.0c9a5e4ca0e91p-2, 0x1.c6a136f71e17ep-3, 0x1.878f1d0bf18c1p-3, 0x1.86fe2d1a3f9e9p-3};
  return horner(x, c, 8);
}

// sin(x) = x + x z P(z) on [0, 0.65], to 4.8e-09.
HELPER float sin_polynomial(float x) {
  const float c[] = {-0x1.555542p-3f, 0x1.1106p-7f, -0x1.98da8ap-13f};
  return horner(x, c, 3);
}

// sin(x) = x + x z P(z) on [0, 0.65], to 5.3e-18.
HELPER double sin_polynomial(double x) {
  const double c[] = {-0x1.5555555555544p-3, 0x1.111111110f0aap-7,  -0x1.a01a019b128fdp-13,
                      0x1.71de34980169cp-19, -0x1.ae5db5f00c26p-26, 0x1.5d5fbcb420323p-33};
  return horner(x, c, 6);
}

// cos(x) = 1 + z P(z) on [0, 0.65], to 4.8e-08.
HELPER float cos_polynomial(float x) {
  const float c[] = {-0x1.ffffa6p-2f, 0x1.553c0ap-5f, -0x1.63e494p-10f};
  return horner(x, c, 3);
}

// cos(x) = 1 + z P(z) on [0, 0.65], to 8.6e-20.
HELPER double cos_polynomial(double x) {
  const double c[] = {-0x1p-1,
                      0x1.5555555555547p-5,
                      -0x1.6c16c16c1476p-10,
                      0x1.a01a019bb51d4p-16,
                      -0x1.27e4f754120b8p-22,
                      0x1.1ee970edebbbap-29,
                      -0x1.8f6f56f60c75cp-37};
  return horner(x, c, 7);
}

// sin(2 pi x) = x P(z) on [0, 0.25], to 1.1e-07.
HELPER float native_sin_polynomial(float x) {
  const float c[] = {0x1.921faap+2f,  -0x1.4abb32p+5f, 0x1.466212p+6f,
                     -0x1.324e1cp+6f, 0x1.498564p+5f,  -0x1.87f9b2p+3f};
  return horner(x, c, 6);
}

// cos(2 pi x) = 1 + z P(z) on [0, 0.25], to 1.3e-08.
HELPER float native_cos_polynomial(float x) {
  const float c[] = {-0x1.3bd3cap+4f, 0x1.03c1bap+6f,  -0x1.55cep+6f,
                     0x1.e1664p+5f,   -0x1.9fded4p+4f, 0x1.a3ce1ep+2f};
  return horner(x, c, 6);
}

// atan(x) = x + x z P(z) on [0, 1], to 1.7e-08.
HELPER float atan_polynomial(float x) {
  const float c[] = {-0x1.5554dcp-2f, 0x1.9978ecp-3f, -0x1.230a94p-3f, 0x1.b4de92p-4f,
                     -0x1.35502cp-4f, 0x1.61ebdp-5f,  -0x1.0c128cp-6f, 0x1.7e984ep-9f};
  return horner(x, c, 8);
}

// atan(x) = x + x z P(z) on [0, 1], to 3.0e-17.
HELPER double atan_polynomial(double x) {
  const double c[] = {
      -0x1.555555555544cp-2,  0x1.9999999984112p-3,  -0x1.2492491fa21d3p-3, 0x1.c71c709e1c808p-4,
      -0x1.745d02313407ap-4,  0x1.3b12b2eb06856p-4,  -0x1.11089d13b3765p-4, 0x1.e17817ec239a8p-5,
      -0x1.ad32bcf3dafb7p-5,  0x1.7ee3fca04ea9ep-5,  -0x1.4f452a536aee2p-5, 0x1.1715d92b5c571p-5,
      -0x1.a72665310e71ep-6,  0x1.162ba4a3fa454p-6,  -0x1.2cf5e5721e396p-7, 0x1.f967cf24af93bp-9,
      -0x1.31251df21bec3p-10, 0x1.d3aec5089cd04p-13, -0x1.53d8b30b2aee3p-16};
  return horner(x, c, 19);
}

// asin(x) = x + x z P(z) on [0, 0.25], to 5.0e-09.
HELPER float asin_polynomial(float x) {
  const float c[] = {0x1.5555cap-3f, 0x1.33016ap-4f, 0x1.748a2cp-5f, 0x1.8bb534p-6f, 0x1.59cc98p-5f};
  return horner(x, c, 5);
}

// asin(x) = x + x z P(z) on [0, 0.25], to 1.5e-17.
HELPER double asin_polynomial(double x) {
  const double c[] = {0x1.5555555555387p-3, 0x1.333333336f882p-4,  0x1.6db6db41d401cp-5,
                      0x1.f1c72c6d4567p-6,  0x1.6e89ef7aa8779p-6,  0x1.1c6c27b1bb19p-6,
                      0x1.c6f87ece8c1d9p-7, 0x1.8ee49ec131fdcp-7,  0x1.aab3f6967de25p-8,
                      0x1.40b1a9de78312p-6, -0x1.0af4770fefbb1p-6, 0x1.05ce376f089f6p-5};
  return horner(x, c, 12);
}

// erf(x) = 1 - exp(-x P(x)) on [0, 4], to 5.2e-08.
HELPER float erf_polynomial(float x) {
  const float c[] = {0x1.20dd76p+0f,  0x1.45f2fap-1f,   0x1.a4fa5ep-4f,  -0x1.39cdcap-6f, -0x1.505bbap-13f,
                     0x1.b4ffb4p-10f, -0x1.4bc928p-11f, 0x1.ed6a72p-14f, -0x1.3694dap-17f};
  return horner(x, c, 9);
}

// erf(x) = x P(z) on [0, 1], to 1.4e-17.
HELPER double erf_polynomial(double x) {
  const double c[] = {0x1.20dd750429b6dp+0,   -0x1.812746b03799dp-2,  0x1.ce2f21a03f8b8p-4,
                      -0x1.b82ce311a972cp-6,  0x1.565bcceed78f4p-8,   -0x1.c02daeb65420ep-11,
                      0x1.f9a2969a3f389p-14,  -0x1.f4c82ca21966fp-17, 0x1.b96b359aef53dp-20,
                      -0x1.5b8b4d111349fp-23, 0x1.d3d33ba817133p-27,  -0x1.a215778d4f559p-31};
  return horner(x, c, 12);
}

// erfc(x) = P((x - 3) / (x + 3)) exp(-z) / (1 + 2 x) on [-1, 0.81], to 1.3e-07.
HELPER float erfc_polynomial(float x) {
  const float c[] = {0x1.40c522p+0f, -0x1.15bfbap-3f, -0x1.859e48p-5f, 0x1.097326p-3f,  -0x1.e89cfap-4f,
                     0x1.18826ap-4f, -0x1.843904p-6f, 0x1.17bda4p-9f,  0x1.c872c6p-10f, -0x1.adb9cap-12f};
  return horner(x, c, 10);
}

// erfc(x) = P((x - 3) / (x + 3)) exp(-z) / (1 + 2 x) on [-1, 0.81], to 2.5e-16.
HELPER double erfc_polynomial(double x) {
  const double c[] = {
      0x1.40c522d7e4988p+0,  -0x1.15c084bb9e84p-3,   -0x1.85a15c58ab9bfp-5,  0x1.098366a5b0056p-3,
      -0x1.e88b803a2aff6p-4, 0x1.17ca2878fa332p-4,   -0x1.8574c4145f902p-6,  0x1.4b884c72f9b38p-9,
      0x1.ef1be2024cbe1p-10, -0x1.98db1826fac7p-11,  -0x1.b913db5878aa1p-14, 0x1.0655f7e2c6196p-13,
      0x1.4c5d0e972982dp-18, -0x1.50d4464319dbep-16, -0x1.89ff936292042p-21, 0x1.cbc92d94055a7p-19,
      0x1.78578ba64f2e4p-22, -0x1.2c7e7c4ec32bfp-21, -0x1.0850f94e374b4p-23, 0x1.09124ff4a8db5p-24,
      0x1.8074e3f55aa0ep-26, 0x1.36b4bfd5fb19ap-33};
  return horner(x, c, 22);
}
