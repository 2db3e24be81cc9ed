// Any file in the cache is a miss, unless storing its binary would have made that very file.
#include "driver/binary_cache.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "tests/fuzz/targets/target.hpp"

void tilewright::fuzzing::fuzz(std::string_view bytes) {
  static const std::filesystem::path kernels = folder();
  driver::BinaryCache cache(kernels);
  cache.store("key", "binary");
  const std::filesystem::path file = std::filesystem::directory_iterator(kernels)->path();
  // Also with a right fingerprint, which no mutation would find.
  for (const std::string& text : {std::string(bytes), support::fingerprint(bytes).append(bytes)}) {
    write(file, text);
    const std::optional<std::string> binary = cache.load("key");
    if (!binary) continue;
    cache.store("key", *binary);
    require(support::read_file(file, text.size()) == text);
  }
}
