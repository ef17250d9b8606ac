#include "fuzz/text_mutations.h"

#include <array>
#include <random>

namespace passtrace::fuzz {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::array extremes{"0",
                              "1",
                              "-1",
                              "64",
                              "65535",
                              "2147483648",
                              "4294967295",
                              "9223372036854775807",
                              "9223372036854775808",
                              "18446744073709551615",
                              "1e308"};

} // namespace

void mutateText(std::string& text, unsigned seed) {
  std::minstd_rand random(seed);
  const auto anywhere = [&] { return random() % (text.size() + 1); };
  if (random() % 3 == 0) {
    const size_t digit = std::min(text.find_first_of(digits, anywhere()), text.size());
    const size_t start = text.find_last_not_of(digits, digit) + 1;
    text.replace(start, text.find_first_not_of(digits, start) - start,
                 extremes[random() % extremes.size()]);
    return;
  }
  const auto lineStart = [&](size_t within) { return text.rfind('\n', within) + 1; };
  const size_t start = lineStart(anywhere());
  const std::string lines =
      text.substr(start, lineStart(start + random() % (size_t{64} << random() % 6)) - start);
  enum Edit : uint8_t { Drop, Move, Repeat };
  const auto edit = static_cast<Edit>(random() % 3);
  if (edit != Repeat)
    text.erase(start, lines.size());
  if (edit != Drop)
    text.insert(lineStart(anywhere()), lines);
}

} // namespace passtrace::fuzz
