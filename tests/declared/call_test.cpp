// Calling users' templates, against results that the host computes.
#include <algorithm>

#include "tests/declared/samples.hpp"

namespace tilewright::test {
namespace {

const Context& own_context() {
  static const auto& context = *new Context(new_context());
  return context;
}

Array grid(const Shape& shape) { return counting(shape, own_context()); }

/// How many kernels `call` launches.
int64_t launches_of(const std::function<void()>& call) {
  const int64_t before = own_context().statistics().launches;
  call();
  return own_context().statistics().launches - before;
}

UserTemplate plain_blur(const std::string& source = blur_source) {
  return make_template(blur_declaration().dump(), {{"blur.cl", source}});
}

Array blur(Array image, double gain = 0.5) {
  return plain_blur()({std::move(image)}, {{"gain", gain}})[0];
}

TEST(PlainTemplate, TakesViewsAndExpressions) {
  const Array x = grid({40, 9});
  const Values expected = blurred(download(x), 9, 0.5);
  EXPECT_EQ(launches_of([&] { EXPECT_EQ(download(blur(x)), expected); }), 1);
  EXPECT_EQ(download(blur(x, 2)), blurred(download(x), 9, 2));
  // The two windows differ only in an offset that plans do not otherwise depend on.
  for (const Array& view : {x[Slice{0, 8}], x[Slice{16, 24}], transpose(x), x + 1})
    EXPECT_EQ(download(blur(view)), blurred(download(view), view.shape()[1], 0.5));
  EXPECT_EQ(download(blur(x) * 4), blurred(download(x), 9, 2));
}

TEST(PlainTemplate, WritesToAnyTarget) {
  const Array x = grid({6, 6});
  const Values expected = blurred(download(x), 6, 0.5);
  const Array all = upload(Values(32), {8, 4}, float32, own_context());
  EXPECT_EQ(launches_of([&] { enqueue(assign(all[Slice{0, 4}], blur(x))); }), 1);
  enqueue(assign(all[Slice{4, 8}], blur(x, 1)));
  EXPECT_EQ(download(all[Slice{0, 4}]), expected);
  EXPECT_EQ(download(all[Slice{4, 8}]), blurred(download(x), 6, 1));
  enqueue(assign(transpose(all[Slice{0, 4}]), blur(x)));
  EXPECT_EQ(download(transpose(all[Slice{0, 4}])), expected);

  const Routine routine(own_context(), {{float32, {4, 4}, {4, 1}}, {float32, {6, 6}, {6, 1}}}, {},
                        [](auto arrays, auto) { return blur(arrays[1]); });
  routine.run(std::array<ArrayPlace, 2>{{{all.native(), 16}, {x.native(), 0}}}, {});
  EXPECT_EQ(download(all[Slice{4, 8}]), expected);

  const Array start = x.reshape({36})[Slice{0, 16}].reshape({4, 4});
  enqueue(assign(start, blur(x)));
  EXPECT_EQ(download(start), expected);
}

TEST(PlainTemplate, RefusesACallThatDoesNotFit) {
  const Array x = grid({5, 5});
  const UserTemplate call = plain_blur();
  EXPECT_ERROR(ValueError, call({x, x}), "takes 1 arrays (image), not 2");
  EXPECT_ERROR(ValueError, call({x}), "the scalar gain is missing");
  EXPECT_ERROR(ValueError, call({x}, {{"gain", 1}, {"width", 5}}), "takes no value \"width\"");
  EXPECT_ERROR(ValueError, call({x}, {{"gain", 1}, {"W", 6}}), "image has the shape", "W=6");
  EXPECT_ERROR(ValueError, blur(grid({25})), "is declared as [H, W]");
  EXPECT_ERROR(ValueError, blur(grid({2, 5})), "makes result empty");
  EXPECT_ERROR(TypeError, blur(x.astype(int8)), "is declared for float32, int32, not for int8");
}

TEST(PlainTemplate, NamesWhatIsWrongWithAKernel) {
  const auto run = [](const std::string& source) {
    evaluate(plain_blur(source)({counting({5, 5}, new_context())}, {{"gain", 1}}));
  };
  EXPECT_ERROR(DeviceError, run("kernel void blur() {\n\n  oops;\n}"), "blur.cl:3:", "oops");
  EXPECT_ERROR(ValueError, run("kernel void other(int n) {}"), "variants[0]", "no kernel blur");
  // Twice, since a program that was refused must not come back from the disk.
  for (int time = 0; time < 2; ++time) {
    EXPECT_ERROR(ValueError,
                 run("kernel void blur(global T* a, global T* b, int g, int h, int w) {}"),
                 "int g,", "float gain,");
  }
  EXPECT_ERROR(ValueError, run("kernel void blur(global T* a, global T* b) {}"),
               "the kernel blur takes");
}

TEST(PlainTemplate, RunsSeveralLaunchesWithWorkspacesAndInouts) {
  const UserTemplate tally = make_template(R"json({
    "format": 1, "name": "tally", "sizes": ["N"],
    "arguments": [
      {"name": "pairs", "input": ["2 * N"]},
      {"name": "signs", "output": ["N"], "dtype": "int8"},
      {"name": "total", "inout": []},
      {"name": "parts", "workspace": ["ceil_div(N, G)"]},
      {"name": "tile", "local": ["G"]},
      {"name": "n", "scalar": "int64", "value": "N"},
      {"name": "count", "scalar": "int16", "value": "ceil_div(N, G)"}],
    "variants": [{"name": "two", "source": ["a.cl", "b.cl"], "parameters": {"G": [4]}, "launches": [
      {"kernel": "first", "items": ["N"], "group": ["G"],
       "arguments": ["pairs", "signs", "parts", "tile", "n"]},
      {"kernel": "second", "items": [1], "group": [1], "arguments": ["parts", "total", "count"]}]}]})json",
                                           {{"a.cl", R"(
    kernel void first(global const float2* pairs, global char* signs, global T* parts, local T* tile, long n) {
      const int i = get_global_id(0);
      const T product = i < n ? pairs[i].x * pairs[i].y : 0;
      if (i < n) signs[i] = sign(product);
      tile[get_local_id(0)] = product;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) parts[get_group_id(0)] = tile[0] + tile[1] + tile[2] + tile[3];
    })"},
                                            {"b.cl", R"(
    kernel void second(global const T* parts, global T* total, short count) {
      for (int i = 0; i < count; ++i) *total += parts[i];
    })"}});
  const Array pairs = upload({1, 2, -3, 4, 5, 0, 6, 7, -1, -8}, {}, float32, own_context());
  const Array total = upload({100}, {}, float32, own_context()).reshape({});
  std::vector<Array> results;
  EXPECT_EQ(launches_of([&] { results = tally({pairs, total}); }), 2);
  EXPECT_EQ(download(results[0]), (Values{1, -1, 0, 1, 1}));
  EXPECT_EQ(download(results[1]), Values{140});
  tally({pairs, total});
  EXPECT_EQ(download(total), Values{180});

  const Array totals = grid({3});
  tally({pairs, totals[1]});
  EXPECT_EQ(download(totals), (Values{0, 41, 2}));
  EXPECT_ERROR(ValueError, tally({grid({5}), total}), "pairs has the shape", "[2 * N]");
}

TEST(PlainTemplate, ReadsEveryArrayBeforeItUpdatesAny) {
  const UserTemplate rotate = make_template(R"({
    "format": 1, "name": "rotate", "sizes": ["N"],
    "arguments": [{"name": "a", "inout": ["N"]}, {"name": "b", "inout": ["N"]},
                  {"name": "c", "input": ["N"]}],
    "variants": [{"name": "only", "source": "k.cl",
                  "launches": [{"kernel": "turn", "items": ["N"], "group": [1]}]}]})",
                                            {{"k.cl", R"(
    kernel void turn(global T* a, global T* b, global const T* c) {
      const int i = get_global_id(0);
      const T old = a[i];
      a[i] = b[i] + c[2 - i];
      b[i] = old;
    })"}});
  const Array a = grid({3});
  const Array b = upload({10, 20, 30}, {}, float32, own_context());
  const Array held = a * 2;
  rotate({a, b, a});
  EXPECT_EQ(download(a), (Values{12, 21, 30}));
  EXPECT_EQ(download(b), (Values{0, 1, 2}));
  EXPECT_EQ(download(held), (Values{0, 2, 4}));

  const Array all = grid({6});
  for (const Array& other : {all[Slice{0, 3}], all[Slice{2, 5}], all[Slice{0, 6, 2}]})
    EXPECT_ERROR(ValueError, rotate({all[Slice{0, 3}], other, b}), "b may share elements with");
  rotate({all[Slice{0, 6, 2}], all[Slice{1, 6, 2}], b});
  EXPECT_EQ(download(all), (Values{3, 0, 4, 2, 5, 4}));
}

TEST(PlainTemplate, NeedsNoInputAndNoReaderForEachOutput) {
  const UserTemplate ramps = make_template(R"({
    "format": 1, "name": "ramps", "sizes": ["N"], "dtypes": ["int32"],
    "arguments": [{"name": "up", "output": [2, 1, "N"]}, {"name": "down", "output": [2, 1, "N"]}],
    "variants": [{"name": "only", "source": "k.cl", "macros": {"LENGTH": "N"},
                  "launches": [{"kernel": "ramps", "items": ["N", 1, 2], "group": [1, 1, 1]}]}]})",
                                           {{"k.cl", R"(
    kernel void ramps(global T* up, global T* down) {
      const int at = get_global_id(2) * LENGTH + get_global_id(0);
      down[at] = -(up[at] = at);
    })"}});
  const CallOptions options{.context = own_context()};
  const Array down = ramps({}, {{"N", 2}}, options)[1];
  EXPECT_EQ(download(down), (Values{0, -1, -2, -3}));
  const std::vector<Array> both = ramps({}, {{"N", 2}}, options);
  EXPECT_EQ(launches_of([&] { evaluate(both); }), 1);
  EXPECT_EQ(download(both[0]), (Values{0, 1, 2, 3}));
  EXPECT_EQ(download(ramps({}, {{"N", 3}}, options)[0]), (Values{0, 1, 2, 3, 4, 5}));
  EXPECT_ERROR(ValueError, ramps({}, {}, options), "no shape tells the size N");
}

UserTemplate fused_blur(const std::string& parameters = "KERNEL_PARAMETERS") {
  return make_template(R"({
    "format": 1, "name": "fused_blur", "sizes": ["H", "WIDTH"], "fused": true,
    "dtypes": ["float32", "float16"],
    "arguments": [
      {"name": "image", "input": ["H + 2", "WIDTH + 2"]},
      {"name": "result", "output": ["H", "WIDTH"]},
      {"name": "corner", "output": []},
      {"name": "gain", "scalar": "T"},
      {"name": "taps", "scalar": "int32", "value": "MIN * 3"}],
    "variants": [{"name": "direct", "source": "k.cl", "parameters": {"MIN": [3]},
                  "launches": [{"kernel": "blur", "items": ["WIDTH", "H"], "group": [4, 1]}]}]})",
                       {{"k.cl", "kernel void blur(" + parameters + R"() {
      const int x = get_global_id(0), y = get_global_id(1);
      if (x >= WIDTH || y >= H) return;
      T sum = 0;
      for (int at = 0; at < taps; ++at) sum += LOAD_image(y + at / MIN, x + at % MIN);
      STORE_result(y, x, gain * sum);
      if (x + y == 0) STORE_corner(sum);
    })"}});
}

TEST(FusedTemplate, JoinsViewsAndElementwiseWorkAtBothEnds) {
  const Array x = grid({7, 9});
  const Array view = transpose(x)[Slice{1, 9}];
  Values image = download(view);
  for (double& value : image) value = 2 * value + 1;
  Values expected = blurred(image, 7, 0.5);
  const double corner = 2 * expected[0];
  for (double& value : expected) value = std::max(value - 200, 0.0);

  std::vector<Array> results = fused_blur()({view * 2 + 1}, {{"gain", 0.5}});
  const Array y = maximum(std::move(results[0]) - 200, 0);
  EXPECT_EQ(launches_of([&] { evaluate(y, results[1]); }), 1);
  EXPECT_EQ(download(y), expected);
  EXPECT_EQ(download(results[1]), Values{corner});
}

TEST(FusedTemplate, RoundsWhatItStoresBeforeTheWorkAfterIt) {
  const Array x = upload({2048, 1, 0, 0, 0, 0, 0, 0, 0}, {3, 3}, float16, own_context());
  Array sum = fused_blur()({x}, {{"gain", 1}})[0];
  EXPECT_EQ(download(std::move(sum).astype(float32) + 0.5), Values{2048.5});
}

TEST(FusedTemplate, KeepsValuesOfItsTypeTInAWorkspace) {
  const UserTemplate back = make_template(R"({
    "format": 1, "name": "back", "sizes": ["N"], "fused": true, "dtypes": ["bfloat16"],
    "arguments": [{"name": "x", "input": ["N"]}, {"name": "y", "output": ["N"]},
                  {"name": "held", "workspace": ["N"]}],
    "variants": [{"name": "two", "source": "k.cl", "launches": [
      {"kernel": "hold", "items": ["N"], "group": [1]},
      {"kernel": "turn", "items": ["N"], "group": [1]}]}]})",
                                          {{"k.cl", R"(
    #define I get_global_id(0)
    kernel void hold(KERNEL_PARAMETERS) { held[I] = LOAD_x(I); }
    kernel void turn(KERNEL_PARAMETERS) { STORE_y(I, held[N - 1 - I]); })"}});
  EXPECT_EQ(download(back({upload({0.5, -2, 1.25}, {}, bfloat16, own_context())})[0]),
            (Values{1.25, -2, 0.5}));
}

TEST(FusedTemplate, RefusesOtherParameters) {
  EXPECT_ERROR(ValueError,
               evaluate(fused_blur("KERNEL_PARAMETERS, int more")({counting({3, 3}, new_context())},
                                                                  {{"gain", 1}})),
               "must take just (KERNEL_PARAMETERS)");
}

}  // namespace
}  // namespace tilewright::test
