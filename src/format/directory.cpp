#include "format/directory.h"

#include "format/process_file.h"
#include "format/process_writer.h"
#include "format/run_file.h"
#include "support/files.h"

#include <algorithm>

namespace passtrace::format {
namespace fs = std::filesystem;
namespace {

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> text, Args&&... args) {
  throw WouldDestroy(fmt::format(text, std::forward<Args>(args)...));
}

void removeOldRecording(const fs::path& old) {
  if (!fs::exists(fs::symlink_status(old)))
    return;
  if (!fs::is_directory(fs::symlink_status(old)) || !listRecording(old).others.empty())
    refuse("the previous recording would replace {}, which holds other things; move that away, or "
           "choose another folder with -o",
           old.string());
  fs::remove_all(old);
}

void setAside(const fs::path& directory) {
  if (!fs::is_directory(directory))
    refuse("{} is not a folder; choose another name with -o", directory.string());
  const DirectoryListing listing = listRecording(directory);
  if (!listing.isRecording() && !listing.others.empty())
    refuse("{} is not a recording, and holds other files; choose a new or empty folder with -o",
           directory.string());
  const auto running = [](const fs::path& run) { return readRunFile(run).running; };
  if (!listing.isRecording() || std::ranges::any_of(listing.runs, running))
    return;
  // Only our own files move, as the folder may be a mount point, a link or someone's work place.
  const fs::path old = directory.string() + ".old";
  removeOldRecording(old);
  fs::create_directory(old);
  const auto move = [&](const fs::path& file) {
    std::error_code problem;
    fs::rename(file, old / file.filename(), problem);
    if (problem == std::errc::cross_device_link) {
      fs::copy_file(file, old / file.filename());
      fs::remove(file);
    } else if (problem && problem != std::errc::no_such_file_or_directory) {
      throw fs::filesystem_error("", file, problem);
    }
  };
  for (const auto& [process, tails] : listing.processes) {
    move(process);
    std::ranges::for_each(tails, move);
  }
  std::ranges::for_each(listing.runs, move);
  std::ranges::for_each(listing.orphans, move);
}

} // namespace

DirectoryListing listRecording(const fs::path& directory) {
  std::error_code problem;
  fs::directory_iterator entries(directory, problem);
  if (problem)
    fail("cannot read {}: {}", directory.string(), problem.message());
  DirectoryListing listing;
  std::vector<fs::path> tails;
  for (const fs::directory_entry& entry : entries) {
    const std::string extension = entry.is_directory(problem) ? "" : entry.path().extension();
    if (extension == processExtension)
      listing.processes[entry.path()];
    else if (extension == tailExtension)
      tails.push_back(entry.path());
    else if (extension == runExtension)
      listing.runs.push_back(entry.path());
    else
      listing.others.push_back(entry.path());
  }
  for (const fs::path& tail : tails) {
    const auto owner =
        listing.processes.find(fs::path(tail).replace_extension().replace_extension());
    (owner != listing.processes.end() ? owner->second : listing.orphans).push_back(tail);
  }
  std::ranges::sort(listing.runs);
  return listing;
}

fs::path startRecording(const fs::path& directory) {
  if (directory.empty())
    refuse("the name of the recording is empty");
  fs::path absolute = fs::absolute(directory).lexically_normal();
  if (!absolute.has_filename())
    absolute = absolute.parent_path();
  try {
    if (fs::exists(absolute))
      setAside(absolute);
  } catch (const fs::filesystem_error& problem) {
    fail("cannot set aside the previous recording in {}: {}", absolute.string(),
         problem.code().message());
  }
  createDirectories(absolute);
  return absolute;
}

void sealProcess(const fs::path& process, const std::vector<fs::path>& tails) {
  // If there is no room, the tails stay, and are read where they are.
  if (appendToFile(process, ProcessFile(process, tails).tailsAsChunks()) != 0)
    return;
  for (const fs::path& tail : tails) {
    std::error_code ignored;
    fs::remove(tail, ignored);
  }
}

} // namespace passtrace::format
