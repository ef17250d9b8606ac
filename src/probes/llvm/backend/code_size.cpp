#include "probes/llvm/backend/code_size.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCELFObjectWriter.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>

#include <cstring>
#include <sys/stat.h>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;

/// With no RTTI, two objects are of one class if they have the same table of virtual functions.
bool isFileStream(const raw_ostream& stream) {
  return std::memcmp(static_cast<const void*>(&stream), static_cast<const void*>(&errs()),
                     sizeof(void*)) == 0;
}

std::unique_ptr<MemoryBuffer> readBack(raw_pwrite_stream& output) {
  if (const auto* buffer = dyn_cast<raw_svector_ostream>(&output))
    return MemoryBuffer::getMemBuffer(buffer->str(), "", false);
  if (!isFileStream(output))
    return nullptr;
  struct Access : raw_fd_ostream {
    static int descriptorOf(const raw_fd_ostream& file) { return (file.*&Access::get_fd)(); }
  };
  const int descriptor = Access::descriptorOf(static_cast<raw_fd_ostream&>(output));
  if (struct stat status{}; fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
    return nullptr;
  output.flush();
  auto file = MemoryBuffer::getFile("/proc/self/fd/" + Twine(descriptor), false, false);
  return file ? std::move(*file) : nullptr;
}

} // namespace

void recordCodeSize(AsmPrinter& printer, ModuleTracker& module, format::Stream& stream) {
  MCAssembler* assembler = printer.OutStreamer ? printer.OutStreamer->getAssemblerPtr() : nullptr;
  if (assembler == nullptr || !printer.TM.getTargetTriple().isOSBinFormatELF())
    return;
  const std::unique_ptr<MemoryBuffer> bytes =
      readBack(static_cast<ELFObjectWriter&>(assembler->getWriter()).OS);
  const auto parsed =
      bytes ? expectedToOptional(object::ObjectFile::createELFObjectFile(*bytes)) : std::nullopt;
  if (!parsed)
    return;

  const auto record = [&](UnitId unit, uint64_t size) {
    stream.write(
        format::CounterRecord{format::counter::codeSize, unit, static_cast<int64_t>(size)});
  };
  uint64_t total = 0;
  for (const object::SectionRef& section : (*parsed)->sections())
    total += section.isText() ? section.getSize() : 0;
  record(module.id(), total);
  for (const object::ELFSymbolRef symbol : cast<object::ELFObjectFileBase>(**parsed).symbols()) {
    const StringRef name = expectedToOptional(symbol.getName()).value_or("");
    const Function* function = module.module().getFunction(name);
    if (function == nullptr) // A name that starts with byte 1 is written without it.
      function = module.module().getFunction(("\1" + name).str());
    if (function != nullptr && !function->isDeclarationForLinker())
      record(module.unitOf(*function).id, symbol.getSize());
  }
}

} // namespace passtrace::llvm_probe
