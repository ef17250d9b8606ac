#include "model/decisions.h"

#include <algorithm>
#include <array>

namespace passtrace {

using namespace format;

std::string_view nameOf(DecisionKind kind) {
  constexpr std::array<std::string_view, decisionKindCount> names{
      "remark",        "passed", "missed",        "analysis",    "pattern",
      "not-converged", "rule",   "non-monotonic", "failed-proof"};
  return names[static_cast<size_t>(kind)];
}

class Decisions::Loader {
public:
  explicit Loader(Decisions& result) : result_(result) {}

  void load(const StreamChunks& stream) {
    textBase_ = result_.texts_.size() - 1;
    for (const Chunk& chunk : stream.chunks) {
      // Texts are numbered by their order, so nothing after a gap can be trusted.
      if (chunk.afterGap)
        return;
      RecordReader reader(chunk.records);
      for (RawRecord record; reader.next(record);) {
        if (record.is<TextRecord>())
          add(record.as<TextRecord>());
        else if (record.is<DecisionRecord>())
          add(record.as<DecisionRecord>());
        else if (record.is<AttemptsRecord>())
          add(record.as<AttemptsRecord>());
        else if (record.is<FactRecord>())
          add(record.as<FactRecord>());
      }
    }
  }

  void finish() {
    for (auto& [key, use] : uses_) {
      std::tie(use.step, use.name) = key;
      // After a kill, the attempts lag behind the rewrites.
      use.attempts = std::max(use.attempts, use.successes);
      result_.patterns_.push_back(use);
    }
  }

private:
  uint32_t indexOf(TextId id) const {
    const size_t index = id == TextId::None ? 0 : textBase_ + static_cast<size_t>(id);
    if (index >= result_.texts_.size())
      throw Malformed("a decision refers to a text that does not precede it");
    return index;
  }

  std::string_view text(TextId id) const { return result_.texts_[indexOf(id)].value; }
  SourceLocation locate(SourcePlace place) const {
    return {text(place.file), place.line, place.column};
  }

  void add(const TextRecord& record) {
    result_.texts_.push_back({text(record.key), record.text, locate(record.place)});
  }

  void add(const DecisionRecord& record) {
    const Process& process = result_.process_;
    const bool known = static_cast<size_t>(record.kind) < decisionKindCount;
    Decision decision{.kind = known ? record.kind : DecisionKind::Remark,
                      .withPrevious = record.withPrevious,
                      .step = process.resolve(record.step),
                      .category = text(record.category),
                      .name = text(record.name),
                      .symbol = text(record.symbol),
                      .location = locate(record.place),
                      .count = record.repeats + 1,
                      .firstArgument = static_cast<uint32_t>(result_.arguments_.size()),
                      .messageLength = static_cast<uint32_t>(record.message.size())};
    if (decision.symbol.empty() && decision.step != noStep)
      decision.symbol = process.symbolOf(process.steps[decision.step]);
    for (const auto* list : {&record.message, &record.details})
      for (const TextId id : *list)
        result_.arguments_.push_back(indexOf(id));
    decision.argumentCount = result_.arguments_.size() - decision.firstArgument;
    if (decision.kind == DecisionKind::Pattern)
      uses_[{decision.step, decision.name}].successes += decision.count;
    result_.decisions_.push_back(decision);
  }

  void add(const AttemptsRecord& record) {
    PatternUse& use = uses_[{result_.process_.resolve(record.step), text(record.name)}];
    use.attempts += record.attempts;
    use.timeNs = use.timeNs.value_or(0) + record.timeNs;
  }

  void add(const FactRecord& record) {
    if (static_cast<size_t>(record.unit) < result_.process_.units.size())
      result_.facts_.push_back({record.unit, record.key, record.value});
  }

  Decisions& result_;
  size_t textBase_ = 0;
  std::map<std::pair<StepIndex, std::string_view>, PatternUse> uses_;
};

Decisions::Decisions(const ProcessFile& file, const Process& process)
    : process_(process), content_(file.read(Lane::Decisions)) {
  Loader loader(*this);
  for (const StreamChunks& stream : content_.streams)
    try {
      loader.load(stream);
    } catch (const Malformed& problem) {
      addCaveat(content_.caveats, {"malformed_records", problem.what()});
    }
  loader.finish();
}

std::vector<DecisionArgument> Decisions::argumentsOf(const Decision& decision) const {
  std::vector<DecisionArgument> arguments;
  for (const uint32_t index : textsOf(decision))
    arguments.push_back(texts_[index]);
  return arguments;
}

std::string_view Decisions::argument(const Decision& decision, std::string_view key) const {
  for (const uint32_t index : textsOf(decision))
    if (texts_[index].key == key)
      return texts_[index].value;
  return {};
}

std::string Decisions::messageOf(const Decision& decision) const {
  // A small record can name one long text many times.
  constexpr size_t longestMessage = size_t{16} << 20;
  std::string message;
  for (const uint32_t index : textsOf(decision).first(decision.messageLength))
    message += texts_[index].value.substr(0, longestMessage - message.size());
  return message;
}

} // namespace passtrace
