#include "driver/binary_cache.hpp"
#include "driver/buffer_pool.hpp"
#include "driver/program_cache.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

using driver::BufferPool;
using driver::OwnedBuffer;

constexpr int64_t mib = 1 << 20;

BufferPool small_pool() {
  core::DeviceInfo info;
  info.max_allocation = 4 * mib;
  info.global_memory = 8 * mib;
  return {shared_context().native(), info};
}

TEST(Devices, AreFoundByIndexOrPartOfTheName) {
  const Device first = devices().at(0);
  EXPECT_EQ(find_device("0"), first);
  EXPECT_EQ(find_device(first.name().substr(1)), first);
  EXPECT_EQ(first.platform().devices().at(0), first);
  EXPECT_ERROR(DeviceError, find_device("abacus"), "'abacus'", "0: " + first.name());
  EXPECT_ERROR(DeviceError, find_device("99"), "'99'");
  const Variable wanted("TILEWRIGHT_DEVICE", "abacus");
  EXPECT_ERROR(DeviceError, default_device(), "'abacus'");
}

TEST(Pool, RecyclesBuffersOfSimilarSize) {
  BufferPool pool = small_pool();
  const uint64_t serial = pool.acquire(100000)->serial;
  EXPECT_EQ(pool.bytes_in_use(), 0);
  const OwnedBuffer larger = pool.acquire(200000);
  const OwnedBuffer similar = pool.acquire(100001);
  EXPECT_NE(larger->serial, serial);
  EXPECT_EQ(similar->serial, serial);
  EXPECT_GE(similar->bytes, 100001);
  EXPECT_EQ(pool.bytes_in_use(), larger->bytes + similar->bytes);
  EXPECT_EQ(pool.bytes_idle(), 0);
}

TEST(Pool, KeepsOnlyAShareOfTheMemoryIdle) {
  BufferPool pool = small_pool();
  std::vector<OwnedBuffer> buffers(8);
  for (OwnedBuffer& buffer : buffers) buffer = pool.acquire(mib);
  buffers.clear();
  EXPECT_GT(pool.bytes_idle(), 0);
  EXPECT_LE(pool.bytes_idle(), 2 * mib);
  EXPECT_TRUE(pool.clear());
  EXPECT_EQ(pool.bytes_idle(), 0);
}

TEST(Pool, GivesUpIdleBuffersBeforeItRefuses) {
  BufferPool pool = small_pool();
  pool.acquire(mib);
  const OwnedBuffer first = pool.acquire(4 * mib);
  OwnedBuffer second = pool.acquire(4 * mib);
  EXPECT_EQ(pool.bytes_idle(), 0);
  EXPECT_ERROR(MemoryError, pool.acquire(1), "in use");
  second.reset();
  EXPECT_ERROR(MemoryError, pool.acquire(4 * mib + 1), "at most 4194304");
  EXPECT_NE(pool.acquire(1), nullptr);
}

TEST(BinaryCache, ADamagedFileIsAMiss) {
  const Folder folder;
  driver::BinaryCache cache(folder.path());
  const std::string binary("bin\0ary", 7);
  cache.store("key", binary);
  EXPECT_EQ(cache.load("key"), binary);
  EXPECT_FALSE(cache.load("other"));

  const std::string path = folder.files().at(0);
  const std::string whole = read_text(path);
  for (size_t at = 0; at < whole.size(); ++at) {
    folder.write(path, whole.substr(0, at));
    EXPECT_FALSE(cache.load("key")) << "cut at " << at;
    folder.write(path, std::string(whole).replace(at, 1, "~"));
    EXPECT_FALSE(cache.load("key")) << "changed at " << at;
  }
}

TEST(BinaryCache, DropsTheOldestFilesPastItsLimit) {
  const Folder folder;
  const std::string old = folder.write("old.bin", "");
  std::filesystem::resize_file(old, 1024 * mib);
  std::filesystem::last_write_time(old,
                                   std::filesystem::last_write_time(old) - std::chrono::hours(1));
  driver::BinaryCache cache(folder.path());
  cache.store("key", "binary");
  EXPECT_FALSE(std::filesystem::exists(old));
  EXPECT_EQ(cache.load("key"), "binary");
}

TEST(ProgramCache, AFailedBuildGivesTheCompilersMessage) {
  driver::ProgramCache programs(cl::Context(shared_context().native(), true),
                                cl::Device(default_device().native(), true), device_info());
  printed_by([&] {
    EXPECT_ERROR(DeviceError, programs.kernel("kernel void f() { mystery; }", "f", "my label"),
                 "my label", "mystery");
  });
  const std::string source = "kernel void f(global int* x) { *x = 1; }";
  EXPECT_EQ(programs.kernel(source, "f", ""), programs.kernel(source, "f", ""));
  EXPECT_EQ(programs.compiles(), 1);
}

class DiskCache : public testing::Test {
 protected:
  /// Computes in a new context.
  static Statistics compute(const Context& context = new_context()) {
    EXPECT_EQ(download(counting({3}, context) + 1), (Values{1, 2, 3}));
    return context.statistics();
  }

  const Folder folder_;
  const Variable on_{"TILEWRIGHT_DISK_CACHE", "1"};
};

TEST_F(DiskCache, SparesCompilingAndHealsItself) {
  default_device();  // The driver has then chosen its own cache folder.
  const Variable home("XDG_CACHE_HOME", folder_.path());
  EXPECT_EQ(compute().compiles, 1);
  const Statistics warm = compute();
  EXPECT_EQ(warm.compiles, 0);
  EXPECT_EQ(warm.cache_loads, 1);

  ASSERT_EQ(folder_.files().size(), 1);
  const std::string path = folder_.files()[0];
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 100);
  EXPECT_EQ(compute().compiles, 1);
  EXPECT_EQ(compute().cache_loads, 1);

  const Variable off("TILEWRIGHT_DISK_CACHE", "0");
  EXPECT_EQ(compute().cache_loads, 0);
}

TEST_F(DiskCache, AFolderOfKernelsSparesCompilingOrIsPassedOverWithAWarning) {
  default_device();
  {
    const Variable home("XDG_CACHE_HOME", folder_.path());
    compute();
  }
  const Variable off("TILEWRIGHT_DISK_CACHE", "0");
  const std::string kernels = folder_.path("tilewright/kernels");
  const auto warning = [](const std::string& folder, int compiles,
                          const core::DeviceInfo& info = device_info()) {
    return printed_by([&] {
      const Context context = new_context(info);
      context.load_kernels(folder);
      EXPECT_EQ(compute(context).compiles, compiles) << folder;
    });
  };
  EXPECT_EQ(warning(kernels, 0), "");

  core::DeviceInfo updated = device_info();
  updated.driver += " and later";
  EXPECT_TRUE(contains(warning(kernels, 1, updated), {kernels, "another device, driver"}));
  EXPECT_TRUE(contains(warning(folder_.path("absent"), 1), {"absent", "No such file"}));
  EXPECT_TRUE(contains(warning(folder_.path(), 1), {"holds none"}));

  const std::string path = folder_.files().at(0);
  const std::string whole = read_text(path);
  folder_.write("tilewright/kernels/cut.bin", whole.substr(0, 10));
  EXPECT_TRUE(contains(warning(kernels, 0), {"1 of 2 files are damaged"}));
  folder_.write(path, whole.substr(0, whole.size() - 1));
  EXPECT_TRUE(contains(warning(kernels, 1), {"2 of 2 files are damaged"}));
  EXPECT_EQ(folder_.files().size(), 2);
}

TEST_F(DiskCache, AHomeThatCannotBeWrittenIsNoError) {
  default_device();
  // Permissions would not stop root, but a file in the way does.
  const Variable home("XDG_CACHE_HOME", folder_.write("file", "") + "/cache");
  EXPECT_EQ(printed_by([] { EXPECT_EQ(compute().compiles, 1); }), "");
}

}  // namespace
}  // namespace tilewright::test
