// Reading declarations, and choosing for them. Nothing here compiles a kernel.
#include <fmt/core.h>

#include "core/npy.hpp"
#include "templates/declared/fingerprint.hpp"
#include "tests/declared/samples.hpp"

namespace tilewright::test {
namespace {

/// The blur, with the JSON at some places replaced.
UserTemplate blur_with(const std::map<std::string, std::string>& changes = {},
                       const std::string& source = blur_source) {
  Json json = blur_declaration();
  for (const auto& [place, text] : changes) json[Json::json_pointer(place)] = Json::parse(text);
  return make_template(json.dump(), {{"blur.cl", source}});
}

std::string profile_with(const std::string& members, const std::string& parameters) {
  const auto& [vendor, architecture, name] = device_info().identity;
  return fmt::format(R"({{"format": 1,
      "device": {{"vendor": "{}", "architecture": "{}", "name": "{}"}},
      "entries": [{{"template": "blur", "dtype": "float32", "covers": {{}}, {}
        "candidates": [{{"variant": "direct", "parameters": {}}}],
        "shapes": [{{"sizes": {{"H": 40, "W": 64}}, "winner": 0}}]}}]}})",
                     vendor, architecture, name, members, parameters);
}

const Parameters sizes{{"H", 40}, {"W", 64}};

TEST(Declaration, NamesThePlaceAndTheCauseOfAMistake) {
  const std::vector<std::array<std::string, 3>> cases{
      {"/format", "2", "at format: format 2 needs a later release"},
      {"/fuse", "true", "the key \"fuse\" is unknown"},
      {"/name", "\"a b\"", "at name: \"a b\" is no name"},
      {"/sizes/1", "\"H\"", "at sizes[1]: the name \"H\" is taken"},
      {"/dtypes/0", "\"real\"", "at dtypes[0]:"},
      {"/arguments/0/output", "[1]", "at arguments[0]: an argument has just one of"},
      {"/arguments/0/input/0", "\"ITEM_Y\"", "input[0]: \"ITEM_Y\" has the unknown name"},
      {"/arguments/0/range", "[2, 1]", "the range from 2 to 1 is empty"},
      {"/arguments/0/data", "\"blur.cl\"", "it is no .npy file"},
      {"/arguments/1", R"({"name": "r", "input": []})", "there must be an output"},
      {"/arguments/1/range", "[0, 1]", "the key \"range\" is unknown"},
      {"/arguments/1/output/0", "\"H // (W - 64)\"", "division by zero with H = 40, W = 64"},
      {"/arguments/1/output/0", "\"H ** W\"", "overflow"},
      {"/arguments/2/name", "\"H\"", "taken by a size"},
      {"/arguments/3/value", "\"Q\"", "unknown name 'Q' in the variant direct"},
      {"/shapes/0/H", "2", "is 0 with H=2 W=64, which makes result empty"},
      {"/shapes/0/D", "2", "the sizes are just H, W"},
      {"/tolerance", "-1", "not negative"},
      {"/variants", "[]", "at variants: the list is empty"},
      {"/variants/0/name", "\"reference\"", "is taken"},
      {"/variants/0/source", "\"gone.cl\"", "\"gone.cl\" is not among the sources"},
      {"/variants/0/parameters/ITEM_Y", "[1, 1]", "the value 1 stands twice"},
      {"/variants/0/parameters/ITEM_Y", "[1.5]", "expected a whole number"},
      {"/variants/0/parameters/ITEM_Y", R"({"values": [1, 4], "range": [1, 2]})", "range[1]"},
      {"/definitions/W", "1", "the name \"W\" is taken"},
      {"/definitions/ITEM_Y", "1", "taken by a definition"},
      {"/definitions",
       R"({"a": "H+H+H+H+H+H+H+H+H", "b": "a+a+a+a+a+a+a+a", "c": "b+b+b+b+b+b+b"})",
       "more than 1024 bytes"},
      {"/variants/0/macros/ITEM_Y", "1", "is taken"},
      {"/variants/0/local_bytes", "\"Q\"", "unknown name 'Q'"},
      {"/variants/0/constraints/0/holds", "\"device.warp\"", "unknown name 'device.warp'"},
      {"/variants/0/constraints/0", '"' + std::string(10'000, '(') + '"', "longer than 1024"},
      {"/variants/0/launches/0/group", "[1]", "expected 2 extents"},
      {"/variants/0/launches/0/items", "[1, 1, 1, 1]", "the limit is 3"},
      {"/variants/0/launches/0/arguments", "[\"img\"]", "the argument \"img\" is unknown"},
      {"/variants/0/launches/0/arguments", "[\"image\"]", "no launch takes the result"},
  };
  for (const auto& each : cases)
    EXPECT_ERROR(ValueError, blur_with({{each[0], each[1]}}), "the declaration: at ", each[2]);
  EXPECT_ERROR(ValueError, make_template(std::string(10'000, '['), {}), "nested more than");
  EXPECT_ERROR(ValueError, blur_with({}, "\n # include \"a.h\""), "blur.cl:2 has an #include");
}

TEST(Declaration, FindsItsFilesBesideItselfAndKeepsThem) {
  const Folder folder;
  const std::string path = folder.write("in/blur.json", blur_declaration().dump());
  EXPECT_ERROR(ValueError, load_template(path), path, "variants[0].source",
               folder.path("in/blur.cl"));
  EXPECT_ERROR(ValueError, load_template(folder.path("none.json")), "none.json");
  folder.write("in/blur.cl", blur_source);
  const UserTemplate blur = load_template(path);
  const Context context = new_context();
  blur.add_to(context);
  make_template(blur.declaration(), blur.sources()).add_to(context);
  EXPECT_ERROR(ValueError, blur_with({}, blur_source + "\n").add_to(context), "different", path);
  EXPECT_ERROR(ValueError, blur_with({{"/name", "\"gemm_nn\""}}).add_to(context), "built in");
}

TEST(Declaration, HasAFingerprintOfWhatTheCompilerSees) {
  const auto fingerprint = [](const std::string& source, const std::string& file = "k.cl") {
    Json json = blur_declaration();
    json["variants"][0]["source"] = file;
    const kernels::Declaration read =
        kernels::parse_declaration({"", json.dump(), {{file, source}}});
    return kernels::fingerprint_of(read, read.variants[0]);
  };
  EXPECT_EQ(
      fingerprint("#define A \\\n 1\nf(A);\n"),
      fingerprint("\xEF\xBB\xBF/* One. */\r\n#define A \\\r\n\t1 // Two.\r\n\tf(A);", "other.cl"));
  for (const auto& [one, other] :
       {std::pair("/* http://a */ x = 1;", "/* http://a */ x = 2;"),
        std::pair("x = - -y;", "x = --y;"), std::pair("#define F(x) -x", "#define F (x) -x"),
        std::pair("#define A 1\n+ 2", "#define A 1 + 2")})
    EXPECT_NE(fingerprint(one), fingerprint(other)) << one;
}

TEST(Declaration, ReadsDataThatNumPySaved) {
  const std::string file = npy_of({3, -1, 7});
  EXPECT_EQ(core::parse_npy(file), (Values{3, -1, 7}));
  for (size_t length = 0; length < file.size(); ++length)
    EXPECT_THROW(core::parse_npy(file.substr(0, length)), ValueError) << length;
}

TEST(Choose, TellsHowToBuildAndLaunch) {
  const TemplateChoice choice =
      blur_with().choose(default_device().native(), {{"H", 9}, {"W", 12}});
  EXPECT_EQ(choice.variant, "direct");
  EXPECT_EQ(choice.origin, "untuned");
  EXPECT_EQ(choice.options, "-DGroup_X=4 -DITEM_Y=1 -DT=float");
  ASSERT_EQ(choice.launches.size(), 1);
  EXPECT_EQ(choice.launches[0].items, (std::vector<size_t>{12, 7}));
  EXPECT_EQ(choice.launches[0].group, (std::vector<size_t>{4, 1}));
  EXPECT_EQ(choice.values, (Parameters{{"height", 9}, {"width", 12}}));
  EXPECT_EQ(choice.bytes, (Parameters{{"image", 432}, {"result", 280}}));

  EXPECT_ERROR(ValueError, blur_with().choose(default_device(), {{"H", 9}}), "size W");
  EXPECT_ERROR(ValueError, blur_with().choose(default_device(), {{"H", 2}, {"W", 9}}), "empty");
  EXPECT_ERROR(TypeError, blur_with().choose(default_device(), sizes, {int8}), "not for int8");
  EXPECT_ERROR(ValueError, blur_with().choose(default_device(), {{"H", 1LL << 31}, {"W", 3}}),
               "does not fit int32");
}

TEST(Choose, AlwaysSatisfiesAConstraintOnTheSizes) {
  const UserTemplate blur = blur_with({{"/variants/0/parameters/ITEM_Y", "[4, 3, 2, 1]"},
                                       {"/variants/0/constraints/0", "\"H % (2 * ITEM_Y) == 0\""}});
  const Context context = new_context();
  const auto item_y = [&](int64_t height) {
    return blur.choose(context, {{"H", height}, {"W", 64}}).parameters.at("ITEM_Y");
  };
  EXPECT_EQ(item_y(16), 4);
  EXPECT_LE(item_y(12), 3);
  context.load_profile_json(profile_with("", R"({"ITEM_Y": 3})"));
  EXPECT_EQ(item_y(12), 3);
  EXPECT_EQ(item_y(14), 1);
  EXPECT_ERROR(ValueError, item_y(13), "at variants[0]", "no valid candidate", "H=13", "must hold");
  context.queue().set_override("blur", float32, {"", {{"ITEM_Y", 2}}});
  EXPECT_EQ(item_y(12), 2);
  EXPECT_ERROR(ValueError, item_y(14), "override", "must hold");
  EXPECT_ERROR(ValueError, context.queue().set_override("blur", float32, {"", {{"Group_X", 3}}}),
               "Group_X must be one of 2, 4, 8");
}

TEST(Choose, HeedsDefinitionsMacrosRangesAndLocalMemory) {
  const UserTemplate blur = blur_with(
      {{"/definitions", R"json({"rows": "H - 2", "turns": "ceil_div(rows * 2, ITEM_Y)"})json"},
       {"/variants/0/launches/0/items/1", "\"turns\""},
       {"/variants/0/constraints", "[]"},
       {"/variants/0/macros/ROWS", "\"rows\""},
       {"/variants/0/local_bytes", "\"device.local_bytes // 4 * ITEM_Y\""},
       {"/variants/0/parameters/ITEM_Y", R"({"values": [8, 2], "range": [1, 9]})"}});
  const Context context = new_context();
  EXPECT_EQ(blur.choose(context, sizes).launches[0].items[1], 38);
  EXPECT_EQ(blur.choose(context, sizes).options, "-DGroup_X=4 -DITEM_Y=2 -DROWS=38 -DT=float");
  const auto override_with = [&](int64_t item_y) {
    context.queue().set_override("blur", float32, {"", {{"ITEM_Y", item_y}}});
  };
  override_with(3);
  EXPECT_EQ(blur.choose(context, sizes).launches[0].items[1], 26);
  EXPECT_ERROR(ValueError, override_with(5), "local memory");
  EXPECT_ERROR(ValueError, override_with(10), "from 1 to 9");
}

TEST(Choose, SamplesAHugeSpace) {
  std::map<std::string, std::string> changes;
  for (int at = 0; at < 30; ++at)
    changes[fmt::format("/variants/0/parameters/P{}", at)] = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]";
  changes["/variants/0/constraints/0"] = "\"P3 * P17 * P29 == 8\"";
  const Parameters found = blur_with(changes).choose(new_context(), sizes).parameters;
  EXPECT_EQ(found.at("P3") * found.at("P17") * found.at("P29"), 8);
}

TEST(Choose, BindsEntriesThatWereReadBeforeTheTemplate) {
  const Folder folder;
  const std::string path = folder.write("mine.json", profile_with("", R"({"Group_X": 8})"));
  const Context context = new_context();
  EXPECT_EQ(printed_by([&] { context.load_profile(path); }), "");
  EXPECT_EQ(blur_with().choose(context, sizes).parameters.at("Group_X"), 8);
  EXPECT_TRUE(contains(blur_with().choose(default_device(), sizes, {{}, {path}}).origin, {path}));
}

TEST(Choose, SkipsAnEntryThatNoLongerFits) {
  for (const auto& [profile, cause] :
       {std::pair(profile_with(R"("kernels": "0123",)", "{}"), "other kernels"),
        std::pair(profile_with("", R"({"Group_X": 64})"), "Group_X"),
        std::pair(profile_with("", R"({"GONE": 1})"), "GONE")}) {
    const Context context = new_context();
    context.load_profile_json(profile);
    std::string origin;
    const std::string warning =
        printed_by([&] { origin = blur_with().choose(context, sizes).origin; });
    EXPECT_EQ(origin, "untuned");
    EXPECT_TRUE(contains(warning, {"skipping", cause}));
  }
}

}  // namespace
}  // namespace tilewright::test
