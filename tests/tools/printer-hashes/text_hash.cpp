#include "text_hash.h"

#include "format/checksum.h"

#include <string>

uint64_t hashWithoutNumbers(std::string_view text) {
  std::string kept;
  kept.reserve(text.size());
  for (size_t i = 0; i < text.size();) {
    // A node that the printer has no number for is written as its address.
    if (text[i] == '<' && text.substr(i).starts_with("<0x")) {
      kept += '!';
      i = text.find('>', i) + 1;
      continue;
    }
    const char letter = text[i++];
    kept += letter;
    while ((letter == '!' || letter == '#') && i < text.size() &&
           (text[i] == '-' || (text[i] >= '0' && text[i] <= '9')))
      ++i;
  }
  return passtrace::format::hashBytes(kept);
}
