#include "export/exporters/file_labels.h"

#include "analysis/queries/source_files.h"

#include <mutex>

namespace passtrace::exporters {

FileLabels::FileLabels(const Recording& recording) {
  if (recording.processCount() < 2)
    return;
  std::mutex lock;
  recording.visitInParallel([&](const Process& process) {
    const auto add = [&](std::string_view written) {
      FileName file = fileNameIn(process, written);
      const std::scoped_lock guard(lock);
      // Of several spellings, the same one wins whichever thread comes first.
      std::string& label = labels_[file.path];
      label = label.empty() ? file.written : std::min(label, file.written);
    };
    add(process.fileOf(UnitId::None));
    for (const Unit& unit : process.units)
      if (unit.isFile)
        add(unit.name);
  });
  std::vector<FileName> files;
  files.reserve(labels_.size());
  for (const auto& [path, written] : labels_)
    files.push_back({written, path});
  const std::vector<std::string> names = distinctNames(files);
  for (size_t i = 0; i < files.size(); ++i)
    labels_[files[i].path] = names[i];
}

std::string_view FileLabels::of(const Process& process, std::string_view written) const {
  const auto label = labels_.find(fileNameIn(process, written).path);
  return label != labels_.end() ? std::string_view(label->second) : written;
}

} // namespace passtrace::exporters
