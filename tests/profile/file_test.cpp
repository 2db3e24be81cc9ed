// Reading and writing profiles.
#include <atomic>
#include <future>

#include "profile/reader.hpp"
#include "profile/writer.hpp"
#include "templates/gemm/sizes.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/support.hpp"

namespace tilewright::test {
namespace {

namespace fs = std::filesystem;
using kernels::ProductSizes;
using profile::Entry;
using profile::Profile;

core::DeviceInfo acme() {
  core::DeviceInfo device;
  device.identity = {"acme", "rocket", "acme-9"};
  return device;
}

std::string sample() {
  return profile_text(acme().identity, R"({
    "template": "gemm_nt", "dtype": "float32", "made": "yesterday",
    "covers": {"M": [8, 512], "K": [1, null]},
    "selector": {"kind": "nearest"},
    "candidates": [{"variant": "tiled", "parameters": {"slab": 16, "item_m": 4}},
                   {"variant": "packed"}],
    "shapes": [{"sizes": {"M": 64, "N": 32, "K": 100}, "winner": 1, "microseconds": [null, 2.5]}]
  })");
}

Profile parse(const std::string& text) { return profile::parse_profile(text, "my.json"); }

std::string written(const Entry& entry) {
  return profile::to_json(entry, kernels::builtin_templates().at(entry.template_name)).dump();
}

/// All that was read of the first entry.
std::string contents(const std::string& text) { return written(parse(text).entries.at(0)); }

std::string as_utf16(const std::string& latin1, bool big_endian) {
  std::string text;
  for (const char c : latin1) text += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return text;
}

TEST(ProfileReader, ReadsEveryField) {
  const Profile read = parse(sample());
  EXPECT_EQ(read.device, acme().identity);
  const Entry* const entry = read.find_entry("gemm_nt", float32, Precision::ieee);
  ASSERT_NE(entry, nullptr);
  EXPECT_EQ(entry->made, "yesterday");
  EXPECT_EQ(entry->candidates,
            (std::vector{make_candidate("gemm_nt", {"tiled", {{"slab", 16}, {"item_m", 4}}}),
                         make_candidate("gemm_nt", {"packed", {}})}));
  EXPECT_EQ(entry->shapes.at(0).sizes, (ProductSizes{64, 32, 100}.named()));
  EXPECT_EQ(entry->shapes[0].winner, 1);
  EXPECT_EQ(entry->shapes[0].microseconds, (Values{0, 2.5}));
  EXPECT_TRUE(entry->covers.value().contains(ProductSizes{512, 1 << 30, 1 << 30}.named()));
  EXPECT_FALSE(entry->covers.value().contains(ProductSizes{513, 1, 1}.named()));
}

TEST(ProfileReader, AcceptsFilesAsPeopleSaveThem) {
  std::string crlf;
  for (const char c : sample()) crlf += c == '\n' ? "\r\n" : std::string{c};
  const std::map<std::string, std::string> forms{
      {"a byte order mark", "\xef\xbb\xbf" + sample()},
      {"CRLF", crlf},
      {"UTF-16LE", "\xff\xfe" + as_utf16("// caf\xe9\r\n" + crlf, false)},
      {"UTF-16BE", "\xfe\xff" + as_utf16(sample(), true)},
      {"UTF-16 with no mark", as_utf16(sample(), false)},
      {"comments", "// mine\n" + replaced(sample(), "16,", "16, /* was 8 */")},
      {"16.0", replaced(sample(), "16,", "16.0,")},
      {"reordered keys",
       replaced(replaced(sample(), R"("format": 1, )", ""), "}]}\n", R"(}], "format": 1})")},
      {"a field of a later release", replaced(sample(), R"("made")", R"("new": [{}], "made")")},
  };
  for (const auto& [name, text] : forms) EXPECT_EQ(contents(text), contents(sample())) << name;
}

TEST(ProfileReader, ErrorsGiveFilePlaceAndCause) {
  struct Fault {
    std::string from;
    std::string to;
    std::vector<std::string> message;
  };
  const std::string slab = "entries[0].candidates[0].parameters.slab";
  const std::vector<Fault> faults{
      {R"("format": 1)", R"("format": 3)", {"format 3 needs a later release"}},
      {R"("format": 1,)", "", {R"("format" is missing)"}},
      {R"("yesterday",)", R"("yesterday")", {"line 4", "syntax error"}},
      {"16,", "0,", {slab, "not 0"}},
      {"16,", "-1,", {slab, "not -1"}},
      {"16,", "1099511627776,", {slab, "not 1099511627776"}},
      {"16,", "16.5,", {slab, "whole number"}},
      {"16,", "1e999,", {"1e999"}},
      {"16,", R"("16\n#include <x>",)", {slab, "whole number"}},
      {"16,", R"(16, "slab": 8,)", {"at entries[0].candidates[0].parameters: ", "stands twice"}},
      {R"("packed")", R"("packed", "variant": "")", {"at entries[0].candidates[1]: ", "twice"}},
      {"2.5", '"' + std::string(2000, 'x') + '"', {"shapes[0].microseconds[1]: ", "longer"}},
      {R"("winner": 1)", R"("winner": 2)", {"shapes[0].winner", "from 0 to 1"}},
      {R"("N": 32)", R"("Q": 32)", {"shapes[0].sizes", R"(no size "Q")"}},
      {R"("N": 32)", R"("N": 0)", {"shapes[0].sizes.N"}},
      {R"("N": 32)", R"("N": 1e15)", {"shapes[0].sizes", "product"}},
      {"2.5", "-2.5", {"microseconds[1]"}},
      {"2.5", "2.5, 3", {"microseconds", "3 items"}},
      {"[8, 512]", "[512, 8]", {"covers.M[1]"}},
      {R"({"kind": "nearest"})", "7", {"selector", "expected an object"}},
      {"[{\n", "[" + entry_text("gemm_nt", "tiled", "") + ", {", {"entries[1]", "second entry"}},
  };
  for (Fault fault : faults) {
    fault.message.emplace_back("my.json: ");
    EXPECT_TRUE(throws<ProfileError>([&] { parse(replaced(sample(), fault.from, fault.to)); },
                                     fault.message))
        << fault.to;
  }
}

TEST(ProfileReader, EveryTruncationIsRefused) {
  const std::string text = sample();
  for (size_t length = 0; length + 1 < text.size(); ++length)
    EXPECT_ERROR(ProfileError, parse(text.substr(0, length)), "my.json");
}

TEST(ProfileReader, RefusesHostileFiles) {
  const Folder folder;
  const std::string sparse = folder.write("huge.json", sample());
  fs::resize_file(sparse, 1 << 30);
  EXPECT_ERROR(ProfileError, profile::read_profile(sparse), sparse, "larger than");
  EXPECT_ERROR(ProfileError, parse(std::string(100000, '[') + std::string(100000, ']')), "nested");
  EXPECT_ERROR(ProfileError, parse(replaced(sample(), "yesterday", std::string(1 << 20, 'x'))),
               "string is longer");

  std::string keys;
  for (int key = 0; key < 100000; ++key) keys += "\"" + std::to_string(key) + "\": 1, ";
  EXPECT_ERROR(ProfileError, parse(replaced(sample(), R"("slab")", keys + R"("slab")")), "keys");
}

TEST(ProfileReader, SkipsEntriesOfLaterReleasesWithAWarning) {
  const Folder folder;
  const std::string path = folder.write(
      "new.json", replaced(sample(), "[{\n", R"([{"template": "fft", "dtype": "float32"},
                                                {"template": "gemm_nn", "dtype": "float8"}, {)"));
  const std::string printed =
      printed_by([&] { EXPECT_EQ(profile::read_profile(path).entries.size(), 1); });
  EXPECT_TRUE(contains(printed, {"warning", path, "float8"}));
  // A template may yet be registered.
  EXPECT_FALSE(contains(printed, {"fft"}));
}

Entry small_entry(const std::string& template_name, DType dtype, int64_t fill) {
  Entry entry{template_name, dtype};
  entry.candidates = {{"strided", {{"fill", fill}}}};
  return entry;
}

void put(const std::string& path, const Entry& entry) {
  profile::update_entries(path, acme(), [&](const Profile&) { return std::vector{entry}; });
}

TEST(ProfileWriter, WritesWhatIsReadBack) {
  const Folder folder;
  put(folder.path("new/p.json"), parse(sample()).entries.at(0));
  EXPECT_EQ(contents(read_text(folder.path("new/p.json"))), contents(sample()));
  EXPECT_EQ(folder.files().size(), 1);
}

TEST(ProfileWriter, GivesEachCandidateALine) {
  const Folder folder;
  put(folder.path("p.json"), small_entry("reduce_1d", float32, 1));
  EXPECT_TRUE(contains(read_text(folder.path("p.json")), {"\n        {\"variant\": "}));
}

TEST(ProfileWriter, KeepsOtherEntriesAndWhatItDoesNotKnow) {
  const Folder folder;
  const std::string path = folder.write(
      "p.json", replaced(sample(), "[{\n", R"([{"template": "fft", "dtype": "x", "radix": 8}, {)"));
  printed_by([&] {
    put(path, small_entry("reduce_1d", float32, 1));
    put(path, small_entry("reduce_1d", float64, 2));
    put(path, small_entry("reduce_1d", float32, 3));
    const Profile after = profile::read_profile(path);
    ASSERT_EQ(after.entries.size(), 3);
    EXPECT_EQ(written(after.entries[0]), contents(sample()));
    EXPECT_EQ(after.entries[1].candidates[0].parameters.at("fill"), 3);
    EXPECT_EQ(after.entries[2].candidates[0].parameters.at("fill"), 2);
  });
  EXPECT_TRUE(contains(read_text(path), {R"("radix": 8)"}));
}

TEST(ProfileWriter, NeverHarmsAFile) {
  const Folder folder;
  const Entry good = small_entry("reduce_1d", float32, 1);
  const std::string foreign = replaced(sample(), "acme-9", "acme-10");
  EXPECT_ERROR(ProfileError, put(folder.write("a", foreign), good), "acme-10");
  EXPECT_EQ(read_text(folder.path("a")), foreign);
  EXPECT_ERROR(ProfileError, put(folder.write("b", "my notes"), good), folder.path("b"));
  EXPECT_EQ(read_text(folder.path("b")), "my notes");
  EXPECT_ERROR(ProfileError,
               put(folder.write("c", sample()), small_entry("reduce_1d", float32, -1)), "fill");
  EXPECT_EQ(read_text(folder.path("c")), sample());
  EXPECT_EQ(folder.files().size(), 3);
}

TEST(ProfileWriter, WritersTakeTurnsAndReadersSeeWholeFiles) {
  const Folder folder;
  const std::string path = folder.write("p.json", sample());
  std::atomic<int> writing = 4;
  std::vector<std::future<void>> writers;
  for (const DType dtype : {float32, float64, int32, int64}) {
    writers.push_back(std::async(std::launch::async, [&, dtype] {
      for (int fill = 1; fill <= 5; ++fill)
        EXPECT_NO_THROW(put(path, small_entry("reduce_1d", dtype, fill)));
      --writing;
    }));
  }
  while (writing > 0) ASSERT_NO_THROW(profile::read_profile(path));
  const Profile after = profile::read_profile(path);
  ASSERT_EQ(after.entries.size(), 5);
  for (size_t at = 1; at < 5; ++at)
    EXPECT_EQ(after.entries[at].candidates[0].parameters.at("fill"), 5);
}

TEST(ProfileWriter, TheDefaultFileIsInTheUsersFolder) {
  const Variable data("XDG_DATA_HOME", "/data");
  EXPECT_EQ(profile::user_profile_path({"acme", "rocket", "../9/PCIe"}),
            "/data/tilewright/acme-9-pcie.json");
}

}  // namespace
}  // namespace tilewright::test
