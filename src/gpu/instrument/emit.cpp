#include "gpu/instrument/emit.h"

#include "gpu/instrument/addresses.h"
#include "gpu/instrument/function_scopes.h"
#include "gpu/instrument/simd_lock.h"
#include "gpu/instrument/source_markers.h"

#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

bool maySetM0(const CallInst& call) {
  if (const auto* assembly = dyn_cast<InlineAsm>(call.getCalledOperand()))
    return StringRef(assembly->getAsmString()).contains_insensitive("m0");
  return call.getIntrinsicID() == Intrinsic::write_register;
}

/// Hand-written code may set M0 in one statement and rely on it in the next.
bool setsM0ByHand(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction);
          call && maySetM0(*call) && !sourceMarkerAt(*call))
        return true;
  return false;
}

/// Whether this wave emits markers. Null if every wave does.
Value* checkScope(TraceBuilder& builder, const Scope& scope) {
  const GpuTarget& target = builder.target();
  const std::pair<uint32_t, RegisterField> filters[] = {{scope.waves, target.waveSlot()},
                                                        {scope.simds, target.simd()},
                                                        {scope.computeUnits, target.computeUnit()},
                                                        {scope.workgroups, target.workgroupSlot()}};
  Value* selected = nullptr;
  for (const auto& [mask, field] : filters) {
    const auto everyValue = maskTrailingOnes<uint32_t>(1U << field.width);
    if ((mask & everyValue) == everyValue)
      continue;
    Value* bit = builder.CreateLShr(builder.getInt32(mask), builder.readRegister(field));
    selected = selected ? builder.CreateAnd(selected, bit) : bit;
  }
  return selected ? builder.CreateIsNotNull(builder.CreateAnd(selected, 1)) : nullptr;
}

class FunctionEmitter {
public:
  FunctionEmitter(TraceBuilder& builder, const std::vector<MarkerEntry>& entries)
      : builder_(builder), entries_(entries) {}

  void emit(const FunctionPlan& plan, const Scope& scope) {
    builder_.SetInsertPoint(gatherVariables(*plan.function));
    isInScope_ = checkScope(builder_, scope);
    if (any_of(plan.sites, [](const Site& site) { return site.kind == Site::Lock; }))
      lock_.emplace(builder_);

    // Splitting a block moves all that follows, so going backwards keeps the time linear.
    for (ArrayRef<Site> sites = plan.sites; !sites.empty();) {
      size_t count = 1;
      while (count < sites.size() && sites.rbegin()[count].instruction == sites.back().instruction)
        ++count;
      emitBeside(*sites.back().instruction, sites.take_back(count));
      sites = sites.drop_back(count);
    }
  }

private:
  void emitBeside(Instruction& instruction, ArrayRef<Site> sites) {
    for (const bool after : {true, false}) {
      const auto isHere = [&](const Site& site) { return site.comesAfter == after; };
      if (none_of(sites, isHere))
        continue;
      builder_.SetInsertPoint(after ? instruction.getNextNode() : &instruction);
      builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      builder_.when(isInScope_, [&] {
        for (const Site& site : make_filter_range(sites, isHere))
          emitSite(site);
      });
    }
  }

  void emitSite(const Site& site) {
    if (site.kind == Site::Lock) {
      lock_->acquire();
    } else if (site.kind == Site::Unlock) {
      lock_->release();
    } else {
      builder_.when(site.access ? checkSpace(builder_, *site.access) : nullptr, [&] {
        // The branch on the scope holds the scheduler back already.
        if (!isInScope_)
          builder_.stopScheduling();
        builder_.orderMemory();
        trace(site);
        builder_.orderMemory();
        if (!isInScope_)
          builder_.stopScheduling();
      });
    }
  }

  void trace(const Site& site) {
    const uint32_t id = site.entry ? entries_[*site.entry].id : 0;
    if (site.kind == Site::Addresses) {
      traceAddresses(builder_, *site.access, id,
                     site.compactEntry ? std::optional(entries_[*site.compactEntry].id)
                                       : std::nullopt);
      return;
    }
    if (site.kind == Site::Mark)
      builder_.traceMarker({id, site.enters, site.exitsPrevious});
    if (site.value)
      builder_.traceWord(site.value);
  }

  TraceBuilder& builder_;
  const std::vector<MarkerEntry>& entries_;
  Value* isInScope_ = nullptr;
  std::optional<SimdLock> lock_;
};

/// What the optimiser had concluded about the function and its callers no longer holds, and with
/// link-time optimisation it would act on it.
void forgetPurity(const Plan& plan) {
  FunctionSet functions;
  for (const FunctionPlan& instrumented : plan.functions)
    functions.insert(instrumented.function);
  for (size_t i = 0; i < functions.size(); ++i) {
    Function* function = functions[i];
    for (const auto kind : {Attribute::Memory, Attribute::NoSync, Attribute::Speculatable})
      function->removeFnAttr(kind);
    function->setConvergent();
    for (User* user : function->users()) {
      if (auto* call = dyn_cast<CallInst>(user)) {
        call->removeFnAttr(Attribute::Memory);
        functions.insert(call->getFunction());
      }
    }
  }
}

} // namespace

void emitMarkers(Module& module, const Plan& plan, const GpuTarget& target,
                 const Settings& settings) {
  const bool restoresM0 = setsM0ByHand(module);
  for (const FunctionPlan& function : plan.functions) {
    TraceBuilder builder(*function.function, target, settings, restoresM0);
    FunctionEmitter(builder, plan.entries).emit(function, settings.scope);
    removeSourceMarkers(*function.function);
  }
  forgetPurity(plan);
}

} // namespace passtrace::gpu
