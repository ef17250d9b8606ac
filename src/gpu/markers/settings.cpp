#include "gpu/markers/settings.h"

#include "gpu/markers/encoding.h"
#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace passtrace::gpu {
namespace {

std::optional<uint32_t> parseNumber(std::string_view text, int base = 10) {
  text = trim(text);
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

bool isOneOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

bool isOff(std::string_view text) {
  return isOneOf(text, {"0", "off", "none"});
}

class SettingsParser {
public:
  explicit SettingsParser(const SettingLookup& lookup) : lookup_(lookup) {}

  ParsedSettings parse() {
    readFeatures();
    readPlacement();
    readIds();
    readSwitch(variables::resources, settings_.reportResources);
    checkCombination();
    return {std::move(settings_), std::move(error_)};
  }

private:
  void reject(std::string message) {
    if (error_.empty())
      error_ = std::move(message);
  }

  /// Hands a setting's value, if it has one, to `accept`, which says whether it is valid.
  void read(const char* variable, std::string_view expected,
            const std::function<bool(std::string_view)>& accept) {
    const auto [name, text] = lookup_(variable);
    std::string value(trim(text));
    std::ranges::transform(value, value.begin(), [](unsigned char c) { return std::tolower(c); });
    if (!value.empty() && !accept(value))
      reject(fmt::format("{} is \"{}\"; it takes {}", name, printable(text), expected));
  }

  void readSwitch(const char* variable, bool& target) {
    read(variable, "0 or 1", [&](std::string_view value) {
      target = isOneOf(value, {"1", "y", "yes", "true", "on"});
      return target || isOneOf(value, {"0", "n", "no", "false", "off"});
    });
  }

  void readNumber(const char* variable, uint32_t& target, uint32_t largest) {
    read(variable, fmt::format("a number from 0 to {}", largest), [&](std::string_view value) {
      target = parseNumber(value).value_or(UINT32_MAX);
      return target <= largest;
    });
  }

  /// As in AMD's pass, a mask is written as a number in C. It must select one of the ids there are.
  void readMask(const char* variable, uint32_t& target, unsigned idCount) {
    const std::string expected =
        fmt::format("a mask with one of the low {} bits set, such as 0x3, or -1 for all", idCount);
    read(variable, expected, [&](std::string_view value) {
      if (value == "-1")
        target = Scope::any;
      else if (value.starts_with("0x"))
        target = parseNumber(value.substr(2), 16).value_or(0);
      else
        target = parseNumber(value, value.starts_with('0') ? 8 : 10).value_or(0);
      return target << (32 - idCount) != 0;
    });
  }

  void readFeatures() {
    readSwitch(variables::barriers, settings_.barriers);
    readSwitch(variables::lds, settings_.ldsSites);
    readSwitch(variables::serializeLds, settings_.serializeLds);
    readSwitch(variables::compact, settings_.compact);
    read(variables::memory,
         "N:M, for at most N operations in a group (1 or more) and M instructions between two",
         [&](std::string_view value) {
           const std::vector<std::string_view> parts = split(value, ':');
           const auto operations = parseNumber(parts.front()), gap = parseNumber(parts.back());
           if (parts.size() == 2 && operations > 0U && gap)
             settings_.memoryGroups = MemoryGrouping{*operations, *gap};
           return settings_.memoryGroups || isOff(value);
         });
    read(variables::functions, "N or cost:N", [&](std::string_view value) {
      const bool isCost = value.starts_with("cost:");
      const std::optional<uint32_t> size = parseNumber(value.substr(isCost ? 5 : 0));
      if (size > 0U)
        settings_.functions = FunctionThreshold{*size, isCost};
      return size || isOff(value);
    });
    read(variables::addresses, "memory, lds, memory,lds or off", [&](std::string_view value) {
      return isOff(value) || std::ranges::all_of(split(value, ','), [&](std::string_view item) {
               item = trim(item);
               settings_.memoryAddresses |= item == "memory";
               settings_.ldsAddresses |= item == "lds";
               return isOneOf(item, {"memory", "lds", ""});
             });
    });
  }

  void readPlacement() {
    settings_.kernels = lookup_(variables::kernels).value;
    readMask(variables::scopeWave, settings_.scope.waves, 32);
    readMask(variables::scopeSimd, settings_.scope.simds, 4);
    readMask(variables::scopeCu, settings_.scope.computeUnits, 16);
    readMask(variables::scopeWorkgroup, settings_.scope.workgroups, 32);
    read(variables::ordering, "none, asm or fence", [&](std::string_view value) {
      if (isOff(value))
        settings_.ordering = Ordering::None;
      else if (isOneOf(value, {"asm", "1", "compiler", "clobber"}))
        settings_.ordering = Ordering::Asm;
      else
        return isOneOf(value, {"fence", "2", "on", "hw"});
      return true;
    });
    readNumber(variables::clockBits, settings_.clockBits, maxClockBits);
    readNumber(variables::clockShift, settings_.clockShift, 31);
  }

  void readIds() {
    read(variables::ids, "site or shared", [&](std::string_view value) {
      settings_.sharedIds = value == "shared";
      return settings_.sharedIds || value == "site";
    });
    read(variables::firstId, fmt::format("auto, hash or a number from 1 to {}", largestId()),
         [&](std::string_view value) {
           if (value == "hash") {
             settings_.idStart = IdStart::Hashed;
           } else if (value != "auto") {
             settings_.idStart = IdStart::Given;
             settings_.firstId = parseNumber(value).value_or(0);
           }
           return settings_.firstId >= 1 && settings_.firstId <= largestId();
         });
  }

  void checkCombination() {
    const auto rejectPair = [&](const char* first, std::string_view relation, const char* second,
                                std::string_view reason) {
      reject(
          fmt::format("{} {} {}: {}", lookup_(first).name, relation, lookup_(second).name, reason));
    };
    const bool tracesAddresses = settings_.memoryAddresses || settings_.ldsAddresses;
    if (settings_.memoryGroups && settings_.memoryAddresses)
      rejectPair(variables::memory, "conflicts with", variables::addresses,
                 "an address block already marks each memory operation");
    if (settings_.compact && !tracesAddresses)
      rejectPair(variables::compact, "needs", variables::addresses, "it shortens address blocks");
    if (settings_.clockBits && tracesAddresses)
      rejectPair(variables::clockBits, "conflicts with", variables::addresses,
                 "a packed clock is not allowed with payloads");
    if (settings_.clockBits + settings_.clockShift > 32)
      rejectPair(variables::clockBits, "conflicts with", variables::clockShift,
                 "together they exceed the clock's 32 bits");
  }

  const SettingLookup& lookup_;
  Settings settings_;
  std::string error_;
};

} // namespace

SettingText settingFromEnvironment(const char* variable) {
  const char* value = std::getenv(variable);
  return {variable, value ? value : ""};
}

ParsedSettings parseSettings(const SettingLookup& lookup) {
  return SettingsParser(lookup).parse();
}

} // namespace passtrace::gpu
