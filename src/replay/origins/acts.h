#pragma once

#include "analysis/blame/rows.h"
#include "format/origin_records.h"
#include "replay/origins/compiler_code.h"

#include <functional>
#include <unordered_map>

namespace passtrace {

/// What a replay for origins saw the compiler do, in rewrites.
class Acts {
public:
  /// Names the addresses in one of the compiler's files.
  using NameAddresses = std::function<void(CodeFile& code, const std::string& path)>;
  Acts(const format::ProcessFile& file, const Process& process, const NameAddresses& name);

  /// Who did that to a line of one of the replay's versions, within a step.
  std::optional<Origin> originOf(StepIndex step, UnitId unit, uint32_t version, uint32_t line,
                                 LineEvent event) const;

  /// Whether the probe got to see any line of the steps.
  bool sawLines() const { return !objectsByLine_.empty(); }
  /// By path.
  const std::map<std::string, CodeFile>& files() const { return files_; }

private:
  struct CodeAddress {
    const std::pair<const std::string, CodeFile>* file = nullptr;
    uint64_t address = 0;
    auto operator<=>(const CodeAddress&) const = default;
  };
  struct Stack {
    std::string pattern;
    std::vector<CodeAddress> frames;
    auto operator<=>(const Stack&) const = default;
  };
  struct Doer {
    const Stack* stack = nullptr;
    Origin origin;
    /// Where its function was called from. That identifies it even in a stripped file.
    CodeAddress callSite;

    /// Whether the other's function is this one, or was called from it.
    bool leadsTo(const Doer& other) const;
    /// Its function has no name to tell by.
    bool mayBePlumbing() const;
  };
  struct Act {
    ActKind kind{};
    uint32_t object = 0;
    uint32_t other = 0;
    uint32_t attempt = 0;
    StepIndex step = noStep;
    const Doer* doer = nullptr;
    uint32_t rewrite = 0;
  };

  void add(uint32_t stream, const format::ActRecord& record);
  static void findOrigin(Doer& doer);
  void dropNoise();
  void groupIntoRewrites();

  const Process& process_;
  std::map<std::string, CodeFile> files_;
  std::map<Stack, Doer> doers_;
  std::vector<Act> acts_;
  std::unordered_map<uint32_t, std::vector<const Act*>> byObject_;
  /// A line has another number in each step that was watched.
  std::multimap<std::tuple<UnitId, uint32_t, uint32_t>, uint32_t> objectsByLine_;
};

} // namespace passtrace
