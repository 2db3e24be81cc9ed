#include "bench/harness/options.hpp"

#include <algorithm>
#include <thread>

#include <fmt/format.h>

#include "support/text.hpp"

namespace bench {

const std::string_view usage = R"(usage: tilewright-bench [SECTION...] [OPTION...]

Times Tilewright beside its peers, on the device that TILEWRIGHT_DEVICE names or the default one.

Sections (by default, all but choice):
  gemm, gemv   the suite's products
  vector       the suite's axpy and dot
  layers       x @ W.T with a language model's weights, for 1 to 8192 rows (GPU)
  attention    batches of Q K^T and P V (GPU)
  epilogue     a bias with ReLU or GELU, against the bare product and cuBLASLt
  accuracy     every dtype's and precision's error, on ordinary and extreme numbers
  scan         scans against CUB's or the standard library's; functors against built-in expressions
  clblast      the suite through CLBlast's interface, against the native API and the real CLBlast
  bandwidth    memory-bound expressions, as shares of a copy kernel's bandwidth
  latency      what a small cached call costs the host, above a bare kernel launch
  choice       on 30 shapes never tuned, a profile's choice against its best finalist

Options:
  --only A,B       another way to name sections
  --dtype A,B      any of float32 (the default), float16, bfloat16 and float64, or all
  --precision A,B  for float32, any of ieee (the default), tf32x3 and tf32, or all.
                   Beyond IEEE float32 and float64, gemv, vector, clblast, bandwidth
                   and latency do not run
  --elements N     the length of the scans; by default 2^26
  --shapes FILE    a suite in place of the built-in one, in BLAS's column-major terms
  --suite S        gpu, timed on the device, or cpu, by the wall clock; by default, the device's
  --peers A,B      any of cublas, clblast, openblas, cub and std, or none; by default, all that load
  --profile FILE   load this profile first; choice needs one
  --template FILE  a user's template, for choice to measure on 20 sizes in place of GEMM
  --rounds N       timing rounds, whose median counts; by default 5 on a GPU and 7 on a CPU
  --jobs N         processes that compile ahead; by default, one for each core
  --json FILE      also write the results there
  --verbose        show the parameters chosen for each shape

Exit codes: 0 done; 1 a wrong result or a failure; 2 wrong usage.
)";

namespace {

using Names = std::set<std::string>;

std::string one_of(const Names& known, std::string_view what, std::string name) {
  name = tw::support::lower_case(name);
  if (known.contains(name)) return name;
  throw UsageError(fmt::format("unknown {} '{}'; expected {}", what, name, fmt::join(known, ", ")));
}

Names some_of(const Names& known, std::string_view what, std::string_view list) {
  Names names;
  for (const std::string& name : tw::support::split(list, ','))
    names.insert(one_of(known, what, name));
  return names;
}

int count(std::string_view flag, std::string_view text, int least = 1, int most = 10'000) {
  const auto value = tw::support::parse_integer(text);
  if (value && *value >= least && *value <= most) return static_cast<int>(*value);
  throw UsageError(
      fmt::format("{} takes a number from {} to {}, not '{}'", flag, least, most, text));
}

std::vector<Mode> modes_of(Names dtypes, Names precisions) {
  if (dtypes.empty()) dtypes = {"float32"};
  if (precisions.empty()) precisions = {"ieee"};
  const auto among = [](const Names& names, std::string_view name) {
    return names.contains("all") || names.contains(std::string(name));
  };
  if (!among(dtypes, "float32") && precisions != Names{"ieee"}) {
    throw UsageError("--precision is for float32, which --dtype leaves out");
  }
  std::vector<Mode> modes;
  for (const Mode& mode : all_modes) {
    const bool precise = mode.dtype != tw::float32 || among(precisions, name_of(mode.precision));
    if (precise && among(dtypes, name_of(mode.dtype))) modes.push_back(mode);
  }
  return modes;
}

void check_sections_can_run(const Options& options) {
  if (options.has_blas_mode()) return;
  for (const char* name : {"gemv", "vector", "clblast", "bandwidth", "latency"}) {
    if (!options.sections.contains(name)) continue;
    throw UsageError(fmt::format("{} runs only in IEEE float32 and in float64", name));
  }
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  const Names sections{"gemm",     "layers", "attention", "gemv",      "vector",  "epilogue",
                       "accuracy", "scan",   "clblast",   "bandwidth", "latency", "choice"};
  Names dtypes, precisions;
  Options options;
  options.jobs = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));

  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& flag = arguments[i];
    const auto value = [&] {
      if (++i == arguments.size()) throw UsageError(flag + " needs a value");
      return arguments[i];
    };
    if (!flag.starts_with('-')) {
      options.sections.merge(some_of(sections, "section", flag));
    } else if (flag == "--only") {
      options.sections.merge(some_of(sections, "section", value()));
    } else if (flag == "--dtype") {
      dtypes.merge(some_of({"float16", "bfloat16", "float32", "float64", "all"}, "dtype", value()));
    } else if (flag == "--precision") {
      precisions.merge(some_of({"ieee", "tf32x3", "tf32", "all"}, "precision", value()));
    } else if (flag == "--elements") {
      options.elements = count(flag, value(), 1, 1 << 28);
    } else if (flag == "--shapes") {
      options.shapes_file = value();
    } else if (flag == "--suite") {
      options.suite = one_of({"gpu", "cpu"}, "suite", value());
    } else if (flag == "--peers") {
      options.peers =
          some_of({"cublas", "clblast", "openblas", "cub", "std", "none"}, "peer", value());
    } else if (flag == "--profile") {
      options.profile_file = value();
    } else if (flag == "--template") {
      options.template_file = value();
    } else if (flag == "--rounds") {
      options.rounds = count(flag, value());
    } else if (flag == "--jobs") {
      options.jobs = count(flag, value());
    } else if (flag == "--worker") {
      options.worker = count(flag, value(), 0);
    } else if (flag == "--json") {
      options.json_file = value();
    } else if (flag == "--verbose") {
      options.verbose = true;
    } else if (flag == "--help" || flag == "-h") {
      options.help = true;
    } else {
      throw UsageError(fmt::format("unknown option '{}'", flag));
    }
  }

  options.modes = modes_of(dtypes, precisions);
  check_sections_can_run(options);
  if (options.sections.empty()) {
    options.sections = sections;
    options.sections.erase("choice");
  }
  if (options.sections.contains("choice") && options.profile_file.empty()) {
    throw UsageError("choice needs --profile FILE");
  }
  if (!options.template_file.empty() && !options.sections.contains("choice")) {
    throw UsageError("--template is for the section choice");
  }
  return options;
}

}  // namespace bench
