// Counts the words on standard input. scripts/demo records its compile.

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace {

std::map<std::string, int> countWords(std::FILE* input) {
  std::map<std::string, int> counts;
  std::string word;
  for (int letter = 0; letter != EOF;) {
    letter = std::fgetc(input);
    if (std::isalpha(letter) != 0) {
      word += static_cast<char>(std::tolower(letter));
    } else if (!word.empty()) {
      ++counts[word];
      word.clear();
    }
  }
  return counts;
}

} // namespace

int main() {
  std::vector<std::pair<int, std::string>> ranked;
  for (const auto& [word, count] : countWords(stdin))
    ranked.emplace_back(-count, word);
  std::sort(ranked.begin(), ranked.end());
  for (const auto& [negated, word] : ranked)
    std::printf("%7d %s\n", -negated, word.c_str());
}
