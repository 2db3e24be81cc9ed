#include "bench/options.hpp"

#include <algorithm>
#include <cctype>
#include <thread>

#include <fmt/format.h>

#include "bench/text.hpp"

namespace bench {

const std::string_view usage = R"(usage: tilewright-bench [SECTION...] [OPTION...]

Times Tilewright beside its peers, on the device that TILEWRIGHT_DEVICE names or the default one.

Sections (by default, all but choice):
  gemm, gemv   the suite's products
  vector       the suite's axpy and dot
  bandwidth    memory-bound expressions, as shares of a copy kernel's bandwidth
  latency      what a small cached call costs the host, above a bare kernel launch
  choice       on 30 shapes never tuned, a profile's choice against its best finalist

Options:
  --only A,B       another way to name sections
  --dtype T        float32 (the default) or float64
  --shapes FILE    a suite in place of the built-in one, in BLAS's column-major terms
  --suite S        gpu or cpu; by default, the device's kind
  --peers A,B      any of cublas, clblast and openblas, or none; by default, all that load
  --profile FILE   load this profile first; choice needs one
  --rounds N       timing rounds, whose median counts; by default 5 on a GPU and 7 on a CPU
  --jobs N         processes that compile for choice; by default, one for each core
  --json FILE      also write the results there
  --verbose        show the parameters chosen for each shape

Exit codes: 0 done, even if a target was missed; 1 a wrong result or a failure; 2 wrong usage.
)";

namespace {

using Names = std::set<std::string>;

std::string one_of(const Names& known, std::string_view what, std::string name) {
  for (char& letter : name) letter = std::tolower(static_cast<unsigned char>(letter));
  if (known.contains(name)) return name;
  throw UsageError(fmt::format("unknown {} '{}'; expected {}", what, name, fmt::join(known, ", ")));
}

Names some_of(const Names& known, std::string_view what, std::string_view list) {
  Names names;
  for (const std::string& name : split(list, ',')) names.insert(one_of(known, what, name));
  return names;
}

int count(std::string_view flag, std::string_view text, int least = 1) {
  constexpr int most = 10'000;
  const auto value = parse_integer(text);
  if (value && *value >= least && *value <= most) return static_cast<int>(*value);
  throw UsageError(
      fmt::format("{} takes a number from {} to {}, not '{}'", flag, least, most, text));
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  const Names sections{"gemm", "gemv", "vector", "bandwidth", "latency", "choice"};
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
      options.dtype = tilewright::parse_dtype(one_of({"float32", "float64"}, "dtype", value()));
    } else if (flag == "--shapes") {
      options.shapes_file = value();
    } else if (flag == "--suite") {
      options.suite = one_of({"gpu", "cpu"}, "suite", value());
    } else if (flag == "--peers") {
      options.peers = some_of({"cublas", "clblast", "openblas", "none"}, "peer", value());
    } else if (flag == "--profile") {
      options.profile_file = value();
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

  if (options.sections.empty()) {
    options.sections = sections;
    options.sections.erase("choice");
  }
  if (options.sections.contains("choice") && options.profile_file.empty()) {
    throw UsageError("choice needs --profile FILE");
  }
  return options;
}

}  // namespace bench
