#pragma once

// A file in this folder adds a format by defining a `Registration`.

#include "format/stream.h"
#include "importers/input.h"

#include <filesystem>
#include <span>
#include <vector>

namespace passtrace::importers {

/// A file to import.
class Source {
public:
  /// `opened` is for a pipe, which can be opened only once.
  Source(std::filesystem::path path, std::filesystem::path root, std::unique_ptr<Input> opened = {})
      : path_(std::move(path)), root_(std::move(root)), opened_(std::move(opened)) {}

  const std::filesystem::path& path() const { return path_; }
  /// The folder that the user named to reach this file. Empty if they named the file itself.
  const std::filesystem::path& root() const { return root_; }
  /// Call it once.
  std::unique_ptr<Input> open();

private:
  std::filesystem::path path_;
  std::filesystem::path root_;
  std::unique_ptr<Input> opened_;
};

/// One compiler process in the recording.
class ImportedProcess {
public:
  ImportedProcess(const std::filesystem::path& directory, std::string_view tool,
                  uint64_t startUnixNs);

  format::Stream& stream() { return stream_; }
  /// Writes out all records, or throws an Error. `ended` says that the compiler reached its end.
  void finish(bool ended = true);

private:
  format::ProcessWriter file_;
  format::Stream stream_;
};

/// One run of `import`.
class ImportJob {
public:
  explicit ImportJob(std::filesystem::path recording) : recording_(std::move(recording)) {}

  /// Processes are numbered in the order of these calls. The first one starts the recording, so
  /// input that is refused before it leaves an earlier recording where it is.
  std::unique_ptr<ImportedProcess> newProcess(std::string_view tool);
  size_t processCount() const { return processCount_; }

private:
  std::filesystem::path recording_;
  size_t processCount_ = 0;
  uint64_t lastStart_ = 0;
};

struct Importer {
  /// For the message that refuses an unknown format: "Halide's JSON logs".
  const char* description;
  /// `name` is the file's, without folder, `.gz` or `.zst`. `head` is `Input::head`.
  bool (*recognises)(std::string_view name, std::string_view head);
  /// Gets all files of its format, in natural order of their paths. Throws an Error that names the
  /// file for one that it cannot read.
  void (*import)(std::span<Source> sources, ImportJob& job);
};

std::vector<Importer>& registeredImporters();

struct Registration {
  explicit Registration(const Importer& importer) { registeredImporters().push_back(importer); }
};

} // namespace passtrace::importers
