#pragma once

#include "gpu/decode/capture_files.h"
#include "gpu/decode/codebook.h"

#include <deque>

namespace passtrace::gpu {

struct CodeObject {
  uint64_t id = 0;
  /// It has no entries if the code object is not instrumented.
  MarkerTable table;
};

/// Reads the `*_code_object_id_<N>.out` files in a folder. Those that are damaged become caveats.
std::vector<CodeObject> readCodeObjects(const std::filesystem::path& folder,
                                        std::vector<Caveat>& caveats);

/// Finds the marker table of each kernel in one dispatch.
class KernelCodebooks {
public:
  /// A `target` that is not empty overrides what the files say.
  KernelCodebooks(const std::vector<CodeObject>& codeObjects, const DispatchFiles& files,
                  const std::string& target);

  /// A kernel whose table is unknown gets an empty one.
  const Codebook& of(const std::string& kernel);
  /// "gfx942", or a family such as "gfx9", or empty.
  const std::string& target() const { return target_; }
  bool hasTables() const { return !candidates_.empty(); }
  bool packsClocks() const;
  /// What had to be assumed about the tables that were asked for.
  const std::vector<Caveat>& caveats() const { return caveats_; }

private:
  struct Candidate {
    CodeObject codeObject;
    bool isCopy = false;
    const Codebook* codebook = nullptr;
  };

  std::optional<uint64_t> codeObjectOf(const std::string& kernel) const;
  Candidate* choose(const std::string& kernel);
  const Codebook& open(Candidate& candidate);

  const DispatchFiles& files_;
  std::string target_;
  bool isTargetGiven_;
  std::vector<Candidate> candidates_;
  Candidate none_;
  std::deque<Codebook> codebooks_;
  std::map<std::string, const Codebook*> byKernel_;
  std::vector<Caveat> caveats_;
};

} // namespace passtrace::gpu
