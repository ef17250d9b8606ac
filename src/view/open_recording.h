#pragma once

#include "view/jobs.h"
#include "view/session.h"

namespace passtrace::view {

/// A recording as it was when the server started, with what replays have added to it since.
class OpenRecording {
public:
  explicit OpenRecording(const std::string& path)
      : session_(std::make_shared<Session>(Recording(path, format::Holding::Mapped), sources_)) {}

  std::shared_ptr<Session> session() const;
  /// How often it was opened again. Units and versions may then have other numbers.
  uint64_t generation() const;

  enum class Need : uint8_t { Ir, Lineage };
  /// Replays the compile, unless it has that already. Throws an Error if it cannot.
  void replay(size_t process, Need need, const JobContext& job);
  /// The same for the IR of every compile. One that is refused stays without, and this says why.
  std::vector<std::string> replayAll(const JobContext& job);
  /// Replays what `why` would for the group of this key, and returns notes on what it could not.
  std::vector<std::string> replayForWhy(const std::string& key, const JobContext& job);

private:
  bool fillIn(size_t index, Need need, const JobContext& job) const;
  void reopen();

  SourceFiles sources_;
  mutable std::mutex lock_;
  std::shared_ptr<Session> session_;
  uint64_t generation_ = 0;
  /// By process. Each has had its one try at a replay for lineage.
  std::map<size_t, std::vector<std::string>> lineageNotes_;
};

} // namespace passtrace::view
