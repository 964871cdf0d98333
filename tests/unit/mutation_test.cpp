// Every seed cut short at many lengths, and with seeded byte changes: the quick part of fuzzing, for CI.
#include "fuzz/entry_points.h"
#include "support/error.h"
#include "support/system.h"
#include "support/text.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <random>
#include <set>

namespace abicheck::testing {
namespace {

class Mutation : public ::testing::TestWithParam<EntryPoint> {
protected:
  static std::set<std::filesystem::path> filesIn(const std::filesystem::path& root) {
    std::error_code absent;
    return {std::filesystem::directory_iterator(root / GetParam().name, absent), {}};
  }

  static void feed(const std::string& input, const std::string& description) {
    // An exact copy on the heap, so that a sanitizer sees a read of even one byte too many.
    const std::vector<char> exact(input.begin(), input.end());
    try {
      GetParam().feed({exact.data(), exact.size()});
    } catch (const Error& error) {
      EXPECT_NE(error.kind(), Error::Kind::System) << description << ": " << error.what();
    } catch (const std::exception& error) {
      ADD_FAILURE() << description << ": " << error.what();
    }
  }
};

TEST_P(Mutation, EndsInAVerdictOrARefusal) {
  constexpr std::size_t cuts = 40;
  constexpr int mutants = 60;
  const auto seeds = filesIn(ABICHECK_SEEDS);
  ASSERT_FALSE(seeds.empty());
  std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): repeatable on purpose
  for (const std::filesystem::path& path : seeds) {
    const std::string seed = readWholeFile(path, 1 << 20);
    for (std::size_t size = 0; size < seed.size(); size += 1 + std::min(size / 4, seed.size() / cuts))
      feed(seed.substr(0, size), format("{} cut at {}", path.string(), size));
    for (int mutant = 0; mutant < mutants && !seed.empty(); ++mutant) {
      std::string changed = seed;
      for (int change = 0; change <= mutant % 4; ++change)
        changed[random() % (mutant % 2 == 0 ? changed.size() : std::min<std::size_t>(changed.size(), 256))] =
            static_cast<char>(mutant % 3 == 0 ? 0xFF : random());
      feed(changed, format("{} mutant {}", path.string(), mutant));
    }
  }
  for (const std::filesystem::path& path : filesIn(ABICHECK_FIXTURES "/fuzz"))
    feed(readWholeFile(path, 1 << 20), path);
}

INSTANTIATE_TEST_SUITE_P(, Mutation, ::testing::ValuesIn(entryPoints().begin(), entryPoints().end()),
                         [](const auto& test) { return std::string(test.param.name); });

} // namespace
} // namespace abicheck::testing
