#include "backend/cuda/jit.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "backend/kernel_prototype.h"
#include "base/error.h"

namespace gpulab {
namespace {

constexpr const char* kSource = R"(
struct Arguments { float* out; float a, b, c; };
float multiply_add(float a, float b, float c) { return a * b + c; }
extern "C" __global__ void entry(Arguments args) {
  extern __shared__ float shared[];
  shared[0] = multiply_add(args.a, args.b, args.c);
  args.out[0] = shared[0];
  args.out[1] = args.a * 1e-40f;
  args.out[2] += static_cast<long long>((static_cast<__int128>(args.b) << 80) >> 80);
})";

TEST(Compile, GivesACubinWithoutAGpu) {
  EXPECT_TRUE(compile_to_cubin(kSource, 90).starts_with("\177ELF"));
}

TEST(Compile, GivesUncontractedPtxForACardOfTheFuture) {
  const std::string ptx = compile_to_cubin(kSource, 990);
  EXPECT_NE(ptx.find("mul.rn.f32"), std::string::npos);
  EXPECT_EQ(ptx.find("fma."), std::string::npos);
  EXPECT_EQ(ptx.find(".ftz"), std::string::npos);
}

TEST(Compile, TakesAUsersSourceAndFindsItsKernels) {
  const std::string source = R"(
    #include <math.h>
    #include <stdint.h>
    #include <stdio.h>
    __global__ void add(float* y, const float* __restrict__ x, int n) { y[0] = x[n] + M_PI; }
    __global__ void add_more(uint8_t y[], bool b, double2 z, size_t n) { printf("%d", y[n]); })";
  const CompiledCode code = compile_user_source(source, ".", 90);
  EXPECT_TRUE(code.image.starts_with("\177ELF"));
  EXPECT_TRUE(is_ptx(code.ptx));
  EXPECT_EQ(find_prototype(code.ptx, source, "add").entry, "_Z3addPfPKfi");
  EXPECT_EQ(find_prototype(code.ptx, source, "more").parameters[2].description(),
            "in complex double scalar");
}

TEST(Compile, ReportsTheCompilersMessage) {
  try {
    compile_to_cubin("int f() { return no_such_name; }", 90);
    ADD_FAILURE() << "compiled";
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find("no_such_name"), std::string::npos);
  }
}

TEST(JitKernel, RunsWithIeeeArithmeticAndIsCached) {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess) GTEST_SKIP() << "needs a GPU";
  std::string folder = ::testing::TempDir() + "gpulab-jit-XXXXXX";
  setenv("GPULAB_CACHE_DIR", mkdtemp(folder.data()), 1);
  CudaDevice device(0);
  EXPECT_TRUE(JitKernel(device, kSource, "entry").was_compiled());
  JitKernel kernel(device, kSource, "entry");
  std::filesystem::remove_all(folder);
  EXPECT_FALSE(kernel.was_compiled());

  float out[3];
  const DeviceBlock block(device, sizeof out);
  device.queue().fill_zero(block.get(), sizeof out);
  const struct {
    float* out;
    float a, b, c;
  } args = {block.get<float>(), 1 + 0x1p-20f, 1 + 0x1p-20f, -1};
  const int most_shared = device.attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  for (int i = 0; i < 3000; ++i) kernel.launch(1, 1, i % 2 ? 4 : most_shared, &args, sizeof args);
  device.queue().download(out, block.get(), sizeof out);
  EXPECT_EQ(out[0], 0x1p-19f);
  EXPECT_EQ(out[1], 1e-40f);
  EXPECT_EQ(out[2], 3000);
}

}  // namespace
}  // namespace gpulab
