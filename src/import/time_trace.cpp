#include "import/time_trace.h"

#include "format/source_units.h"
#include "support/error.h"
#include "support/text.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

namespace passtrace::importers {
namespace {

/// Reads events one at a time, so that a file that is cut short gives those before the cut.
class TraceHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TraceHandler> {
public:
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON finds these by name.
  bool StartObject() {
    if (++depth_ == eventDepth)
      event_ = {};
    return true;
  }
  bool EndObject(rapidjson::SizeType /*members*/) { return depth_-- != eventDepth || addEvent(); }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    key_ = {text, size};
    return true;
  }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view value(text, size);
    if (depth_ == eventDepth && key_ == "name")
      event_.name = value;
    else if (depth_ == eventDepth && key_ == "ph")
      event_.phase = value;
    else if (depth_ == eventDepth && key_ == "tid")
      event_.thread = format::hashBytes(value);
    else if (depth_ == eventDepth + 1 && (key_ == "detail" || key_ == "name"))
      event_.detail = value;
    return true;
  }
  bool Double(double value) {
    constexpr double longest = 1e15;
    const auto whole = [&](double scale) -> uint64_t {
      return std::clamp(value, 0.0, longest) * scale;
    };
    if (depth_ == eventDepth && key_ == "ts")
      event_.start = whole(1000);
    else if (depth_ == eventDepth && key_ == "dur")
      event_.duration = whole(1000);
    else if (depth_ == eventDepth && key_ == "tid")
      event_.thread = whole(1);
    return true;
  }
  bool Uint(unsigned value) { return Double(value); }
  bool Uint64(uint64_t value) { return Double(static_cast<double>(value)); }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  TimeTrace trace;

private:
  static constexpr int eventDepth = 2;

  /// False if the event lacks a time, which stops the parser.
  bool addEvent() {
    if (event_.phase == "M" && event_.name == "process_name")
      trace.tool = event_.detail;
    // Totals are sums of the other events, on threads that do not exist.
    if ((event_.phase != "X" && event_.phase != "b" && event_.phase != "e") ||
        event_.name.starts_with("Total "))
      return true;
    if (!event_.start || (event_.phase == "X" && !event_.duration))
      return false;
    const size_t thread = threads_.try_emplace(event_.thread, threads_.size()).first->second;
    trace.threads.resize(threads_.size());
    std::vector<TraceSpan>& spans = trace.threads[thread];
    // LLVM writes the two halves of an asynchronous event together.
    if (event_.phase != "e")
      spans.push_back({std::string(event_.name), std::string(event_.detail), *event_.start,
                       *event_.start + event_.duration.value_or(0)});
    else if (!spans.empty() && spans.back().name == event_.name)
      spans.back().end = std::max(spans.back().start, *event_.start);
    return true;
  }

  struct {
    std::string_view name, phase, detail;
    std::optional<uint64_t> start, duration;
    uint64_t thread = 0;
  } event_;
  std::string_view key_;
  int depth_ = 0;
  std::map<uint64_t, size_t> threads_;
};

/// Spans come in order of their end. Times are rounded to microseconds, so that order is what tells
/// a parent from a child or a neighbour where they tie.
void sortByStart(std::vector<TraceSpan>& spans) {
  std::vector<size_t> firstInside(spans.size());
  std::vector<size_t> order(spans.size());
  std::vector<size_t> outermost;
  for (size_t i = 0; i < spans.size(); ++i) {
    firstInside[i] = order[i] = i;
    for (; !outermost.empty(); outermost.pop_back()) {
      const TraceSpan& earlier = spans[outermost.back()];
      const bool endsAtStart = earlier.end == spans[i].start && earlier.start == earlier.end;
      if (earlier.start < spans[i].start || endsAtStart || spans[i].start == spans[i].end)
        break;
      firstInside[i] = firstInside[outermost.back()];
    }
    outermost.push_back(i);
  }
  std::ranges::sort(order, [&](size_t a, size_t b) {
    return std::pair(firstInside[a], b) < std::pair(firstInside[b], a);
  });
  std::vector<TraceSpan> sorted;
  std::vector<size_t> open;
  for (const size_t index : order) {
    while (!open.empty() && open.back() < index)
      open.pop_back();
    sorted.emplace_back(std::move(spans[index])).depth = open.size();
    open.push_back(index);
  }
  spans = std::move(sorted);
}

/// Up to clang 12 the optimiser has two parts. In clang 9 nothing divides the back end.
std::string_view phaseOf(std::string_view name, bool backEndIsDivided) {
  if (name == "Optimizer" || name == "PerFunctionPasses" || name == "PerModulePasses")
    return "optimise";
  if (name == "Backend")
    return backEndIsDivided ? "" : "backend";
  return name == "Frontend" ? "frontend" : name == "CodeGenPasses" ? "codegen" : "";
}

bool isContainer(std::string_view name) {
  return contains(name, "PassManager<") || name.ends_with("Adaptor") || name == "OptFunction" ||
         name == "OptModule" || name == "DevirtSCCRepeatedPass" ||
         name == "ModuleInlinerWrapperPass";
}

/// Where in the compiler a span is, which tells what its detail means.
struct Context {
  bool inLlvm = false;
  /// The legacy pass manager names the function once, around its passes.
  UnitId unit{};
  /// Inside the adaptor that runs loop passes: its function.
  std::optional<std::string_view> loopsOf;
  bool isStep = false;
};

class TraceReader {
public:
  TraceReader(Compile& compile, LlvmUnits& units) : compile_(compile), units_(units) {}

  EventList eventsOf(std::span<const TraceSpan> spans) {
    EventList events;
    std::vector<std::pair<const TraceSpan*, Context>> open;
    uint32_t depth = 0;
    const bool divided = std::ranges::any_of(spans, [](const TraceSpan& span) {
      return span.name == "CodeGenPasses" || span.name == "Optimizer" ||
             span.name == "PerModulePasses";
    });
    const auto endDownTo = [&](size_t size) {
      for (; open.size() > size; open.pop_back()) {
        const auto& [span, context] = open.back();
        depth -= context.isStep ? 1 : 0;
        if (const std::string_view phase = phaseOf(span->name, divided); !phase.empty())
          events.push_back({.kind = Event::PhaseEnd,
                            .depth = depth,
                            .flags = 0,
                            .text = compile_.addText(phase),
                            .start = span->start,
                            .end = span->end});
      }
    };
    for (const TraceSpan& span : spans) {
      endDownTo(span.depth);
      Context context = open.empty() ? Context{} : open.back().second;
      const std::string_view phase = phaseOf(span.name, divided);
      context.inLlvm |= (!phase.empty() && phase != "frontend") || span.detail == "[module]" ||
                        isContainer(span.name);
      context.isStep = phase.empty() && span.name != "ExecuteCompiler" && span.name != "Backend";
      if (span.name == "ExecuteCompiler")
        compile_.setDuration(span.end);
      if (context.isStep) {
        Event step = context.inLlvm ? passStep(span, context) : frontendStep(span);
        step.depth = depth++;
        step.flags = 0;
        step.start = span.start;
        step.end = span.end;
        events.push_back(step);
      }
      open.emplace_back(&span, context);
    }
    endDownTo(0);
    return events;
  }

private:
  Event frontendStep(const TraceSpan& span) {
    const bool header = span.name == "Source";
    const std::string_view kind = header ? format::unit_kind::header
                                  : span.name.starts_with("Instantiate")
                                      ? format::unit_kind::instantiation
                                  : span.name.starts_with("Evaluate") ? format::unit_kind::constant
                                                                      : "";
    return {.unit = span.detail.empty()
                        ? UnitId::None
                        : compile_.unitFor(
                              {.kind = kind, .name = span.detail, .level = Level::Frontend}),
            .pass = compile_.passFor(
                {.name = header ? "ParseHeader" : span.name, .level = Level::Frontend})};
  }

  Event passStep(const TraceSpan& span, Context& context) {
    const bool legacy = span.name == "RunPass" || span.name == "RunLoopPass";
    if (span.name == "OptModule") {
      UnitInfo& module = compile_.unit(context.unit = units_.module());
      module.name = span.detail;
      module.flags = format::UnitRecord::File;
    } else if (!legacy && !span.detail.empty()) {
      // Up to LLVM 18, a loop goes by the bare name of its header.
      const bool isHeader =
          context.loopsOf && span.detail != context.loopsOf && !contains(span.detail, " ");
      context.unit =
          isHeader ? units_.loop("%" + span.detail) : units_.labelled(span.detail, Level::Llvm);
    }
    if (span.name == "FunctionToLoopPassAdaptor")
      context.loopsOf = span.detail;
    const std::string_view name = legacy ? span.detail : span.name;
    return {.unit = context.unit != UnitId::None ? context.unit : units_.module(),
            .pass = compile_.passFor(
                {.name = name, .level = Level::Llvm, .container = isContainer(name)})};
  }

  Compile& compile_;
  LlvmUnits& units_;
};

const Registration registration({"-ftime-trace JSON",
                                 [](std::string_view /*name*/, std::string_view head) {
                                   return trim(head).starts_with('{') &&
                                          contains(head.substr(0, 200), "\"traceEvents\"");
                                 },
                                 [](std::span<Source> sources, ImportJob& job) {
                                   std::ranges::move(sources, std::back_inserter(job.timeTraces));
                                 },
                                 Importer::Early});

} // namespace

TimeTrace readTimeTrace(Source& source) {
  const std::unique_ptr<Input> input = source.open();
  std::string json = input->readBytes();
  TraceHandler handler;
  rapidjson::InsituStringStream stream(json.data());
  const rapidjson::ParseResult result =
      rapidjson::Reader()
          .Parse<rapidjson::kParseInsituFlag | rapidjson::kParseIterativeFlag |
                 rapidjson::kParseStopWhenDoneFlag>(stream, handler);
  if (result.Code() == rapidjson::kParseErrorTermination)
    fail("{}: the event that ends at byte {} needs \"ts\" and \"dur\" as numbers of microseconds",
         input->name(), result.Offset());
  handler.trace.cut = result.IsError() && stream.Peek() == '\0';
  if (result.IsError() && !handler.trace.cut)
    fail("{} is not valid JSON at byte {}: {}", input->name(), result.Offset(),
         rapidjson::GetParseError_En(result.Code()));
  if (handler.trace.threads.empty())
    fail("{} is a time trace with no events", input->name());
  std::ranges::for_each(handler.trace.threads, sortByStart);
  return std::move(handler.trace);
}

std::vector<EventList> traceEvents(const TimeTrace& trace, Compile& compile, LlvmUnits& units) {
  if (trace.cut)
    compile.addCaveat("trace_cut", "the time trace is cut short, so its later steps are missing");
  TraceReader reader(compile, units);
  std::vector<EventList> threads;
  threads.reserve(trace.threads.size());
  for (const std::vector<TraceSpan>& spans : trace.threads)
    threads.push_back(reader.eventsOf(spans));
  return threads;
}

} // namespace passtrace::importers
