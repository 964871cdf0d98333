#include "cuda/releases.h"

#include "support/collections.h"
#include "support/error.h"

#include <ranges>

namespace abicheck {
namespace {

// clang-format off
constexpr Release table[] = {
    // CUDA    PTX     driver
    {{1, 0},  {1, 0}, {100}},
    {{1, 1},  {1, 1}, {169}},
    {{2, 0},  {1, 2}, {177}},
    {{2, 1},  {1, 3}, {180}},
    {{2, 2},  {1, 4}, {185}},
    {{2, 3},  {1, 5}, {190}},
    {{3, 0},  {2, 0}, {195}},
    {{3, 1},  {2, 1}, {256}},
    {{3, 2},  {2, 2}, {260}},
    {{4, 0},  {2, 3}, {270}},
    {{4, 1},  {3, 0}, {285}},
    {{4, 2},  {3, 0}, {295}},
    {{5, 0},  {3, 1}, {302}},
    {{5, 5},  {3, 2}, {319}},
    {{6, 0},  {4, 0}, {331}},
    {{6, 5},  {4, 1}, {340}},
    {{7, 0},  {4, 2}, {346, 46}},
    {{7, 5},  {4, 3}, {352, 31}},
    {{8, 0},  {5, 0}, {367, 48}},
    {{9, 0},  {6, 0}, {384, 81}},
    {{9, 1},  {6, 1}, {390, 46}},
    {{9, 2},  {6, 2}, {396, 26}},
    {{10, 0}, {6, 3}, {410, 48}},
    {{10, 1}, {6, 4}, {418, 39}},
    {{10, 2}, {6, 5}, {440, 33}},
    {{11, 0}, {7, 0}, {450, 51, 5}},
    {{11, 1}, {7, 1}, {455, 23}},
    {{11, 2}, {7, 2}, {460, 27, 3}},
    {{11, 3}, {7, 3}, {465, 19, 1}},
    {{11, 4}, {7, 4}, {470, 42, 1}},
    {{11, 5}, {7, 5}, {495, 29, 5}},
    {{11, 6}, {7, 6}, {510, 39, 1}},
    {{11, 7}, {7, 7}, {515, 43, 4}},
    {{11, 8}, {7, 8}, {520, 61, 5}},
    {{12, 0}, {8, 0}, {525, 60, 13}},
    {{12, 1}, {8, 1}, {530, 30, 2}},
    {{12, 2}, {8, 2}, {535, 54, 3}},
    {{12, 3}, {8, 3}, {545, 23, 6}},
    {{12, 4}, {8, 4}, {550, 54, 14}},
    {{12, 5}, {8, 5}, {555, 42, 2}},
    {{12, 6}, {8, 5}, {560, 28, 3}},
    {{12, 7}, {8, 6}, {565}}, // a driver with no toolkit
    {{12, 8}, {8, 7}, {570, 26}},
    {{12, 9}, {8, 8}, {575, 51, 3}},
    {{13, 0}, {9, 0}, {580, 65, 6}},
    {{13, 1}, {9, 1}, {590, 44, 1}},
    {{13, 2}, {9, 2}, {595, 45, 4}},
    {{13, 3}, {9, 3}, {610, 43, 2}},
    {{13, 4}, {9, 4}, {615}},
};
// clang-format on

constexpr const Release& newest = table[std::size(table) - 1];
/// Windows numbers a branch's drivers up to four above it.
constexpr int branchWidth = 5;

const Release& newestUpTo(Toolkit toolkit) {
  const Release* release =
      findIf(std::views::reverse(table), [&](const Release& row) { return row.toolkit <= toolkit; });
  return release ? *release : table[0];
}

} // namespace

std::span<const Release> releases() {
  return table;
}

Driver driverOf(DriverVersion version) {
  const Release* release =
      findIf(std::views::reverse(table), [&](const Release& row) { return row.driver.branch <= version.branch; });
  return {version, (release ? *release : table[0]).toolkit};
}

Driver driverOf(Toolkit cuda) {
  return {{newestUpTo(cuda).driver.branch}, cuda};
}

Driver parseDriver(std::string_view text) {
  const std::string lower = lowercase(trim(text));
  std::string_view rest = lower;
  if (consume(rest, "cuda")) {
    rest.remove_prefix(std::min(rest.find_first_not_of("-_ "), rest.size()));
    const auto cuda = Toolkit::parse(rest);
    if (cuda && (*cuda > newest.toolkit || newestUpTo(*cuda).toolkit == *cuda))
      return driverOf(*cuda);
    throwUsage(format("there is no CUDA release \"{}\". Write one as cuda-12.2.", rest));
  }
  consume(rest, "r");
  if (const auto version = DriverVersion::parse(rest))
    return driverOf(*version);
  const std::string hint = Toolkit::parse(rest) ? format(" Did you mean \"cuda-{}\"?", rest) : "";
  throwUsage(format("\"{}\" is not a driver version. Write 580, 535.104.05 or cuda-12.2.{}", text, hint));
}

bool isNewerThanTables(const Driver& driver) {
  return driver.cuda > newest.toolkit || driver.version.branch >= newest.driver.branch + branchWidth;
}

PtxIsa newestIsa(const Driver& driver) {
  return newestUpTo(driver.cuda).isa;
}

const Release* firstReleaseReading(PtxIsa isa) {
  return findIf(table, [&](const Release& row) { return row.isa >= isa; });
}

bool isaExists(PtxIsa isa) {
  // 5.1 came with a preview of CUDA 9, and the compiler still takes it.
  const Release* release = firstReleaseReading(isa);
  return !release || release->isa == isa || isa == PtxIsa{5, 1};
}

DriverVersion shippedDriver(Toolkit toolkit) {
  const Release* release = findIf(table, [&](const Release& row) { return row.toolkit >= toolkit; });
  return release ? release->driver : DriverVersion{newest.driver.branch + branchWidth};
}

DriverVersion oldestDriverFor(Toolkit toolkit) {
  if (toolkit.major == 11 && toolkit.minor > 0)
    return {450, 80, 2};
  return shippedDriver(toolkit.major < 11 ? toolkit : Toolkit{toolkit.major, 0});
}

bool runsCodeOf(const Driver& driver, Toolkit toolkit) {
  return driver.cuda >= toolkit || driver.version.satisfies(oldestDriverFor(toolkit)) ||
         (toolkit.major > 11 && driver.cuda.major == toolkit.major);
}

} // namespace abicheck
