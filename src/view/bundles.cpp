#include "view/bundles.h"

#include "support/error.h"
#include "support/json.h"

#include <zstd.h>

#include <utility>

namespace passtrace::view {
namespace {

/// Large enough for many versions of a function to share their text, and small enough to unpack
/// between two key presses.
constexpr size_t bundleBytes = 8 << 20;

std::string compress(std::string_view text) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 6);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, 23);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  const size_t size =
      ZSTD_compress2(context.get(), packed.data(), packed.size(), text.data(), text.size());
  if (ZSTD_isError(size) != 0)
    fail("cannot compress the page: {}", ZSTD_getErrorName(size));
  packed.resize(size);
  return packed;
}

/// Without padding, which browsers do not need.
std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  uint32_t bits = 0;
  int count = 0;
  for (const unsigned char byte : bytes) {
    bits = bits << 8 | byte;
    for (count += 8; count >= 6; count -= 6)
      text += digits[bits >> (count - 6) & 63];
  }
  if (count > 0)
    text += digits[bits << (6 - count) & 63];
  return text;
}

std::string element(std::string_view role, std::string_view text) {
  return fmt::format("<script type=\"application/zstd\" data-{}>{}</script>\n", role,
                     base64(compress(text)));
}

} // namespace

void Bundles::add(const Request& request, const std::function<std::string()>& answer) {
  try {
    answers_ += answer();
  } catch (const std::runtime_error& problem) {
    answers_ += Json().beginObject().field("error", problem.what()).endObject().take();
  }
  answers_ += '\n';
  requests_.push_back(request.key());
  if (answers_.size() >= bundleBytes)
    close();
}

void Bundles::close() {
  if (requests_.empty())
    return;
  index_ += Json().value(std::exchange(requests_, {})).take() + '\n';
  elements_ += element("bundle", maskQuotedCommands(std::exchange(answers_, {}), secrets_));
}

void Bundles::append(Bundles&& other) {
  other.close();
  index_ += other.index_;
  elements_ += other.elements_;
}

std::string Bundles::html() && {
  close();
  // The index comes first, so that a page that is cut short still shows what it has.
  return element("index", index_) + elements_;
}

} // namespace passtrace::view
