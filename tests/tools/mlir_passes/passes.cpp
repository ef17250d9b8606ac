// Passes that do what no well-behaved pass of mlir-opt does: fail, loop and run pass managers.

#include <mlir/IR/Remarks.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/IR/Threading.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Tools/Plugins/PassPlugin.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <csignal>

namespace {

using namespace mlir;

/// Turns one attribute into another, and kills the process after `killAfter` rewrites.
struct Swap : RewritePattern {
  Swap(MLIRContext* context, StringRef from, StringRef to, int killAfter)
      : RewritePattern(MatchAnyOpTypeTag(), 1, context), from(from), to(to), left(killAfter) {
    setDebugName(from);
  }

  LogicalResult matchAndRewrite(Operation* op, PatternRewriter& rewriter) const override {
    if (!op->hasAttr(from))
      return failure();
    if (--left == 0)
      std::raise(SIGKILL);
    rewriter.modifyOpInPlace(op, [&] { op->setAttr(to, op->removeAttr(from)); });
    return success();
  }

  StringRef from;
  StringRef to;
  mutable int left;
};

struct Misbehave : PassWrapper<Misbehave, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Misbehave)
  Misbehave() = default;
  Misbehave(const Misbehave& other) : PassWrapper(other) {}

  StringRef getName() const override { return "Misbehave"; }
  StringRef getArgument() const override { return "misbehave"; }

  void runOnOperation() override {
    Operation* op = getOperation();
    if (!only.empty() && SymbolTable::getSymbolName(op) != only.getValue())
      return;
    if (how == "fail") {
      op->emitError("cannot go on").attachNote() << "because it was asked not to";
      signalPassFailure();
    } else if (how == "break") {
      op->getRegion(0).front().back().erase();
    } else if (how == "rename") {
      SymbolTable::setSymbolName(&op->getRegion(0).front().front(), "renamed");
    } else if (how == "spin" || how == "hang") {
      spin(how == "hang");
    } else if (how == "remark") {
      op->emitRemark("plain words");
      remark::missed(op->getLoc(), remark::RemarkOpts::name("Unroll").category("loops"))
          << remark::reason("trip count {0}", 7);
      remark::passed(op->getLoc(), remark::RemarkOpts::name("Tile").category("tiles")) << "tiled";
    } else {
      reenter();
    }
  }

  void spin(bool forever) {
    RewritePatternSet patterns(&getContext());
    patterns.add<Swap>(&getContext(), "once", "done", -1);
    patterns.add<Swap>(&getContext(), "ping", "pong", forever ? 5000 : -1);
    patterns.add<Swap>(&getContext(), "pong", "ping", -1);
    GreedyRewriteConfig config;
    if (!forever)
      config.setMaxNumRewrites(10);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns), config);
  }

  /// Marks each operation in the region, and runs a pass manager of its own on it, in parallel.
  void reenter() {
    SmallVector<Operation*> children;
    for (Operation& child : getOperation()->getRegion(0).front()) {
      child.setAttr("marked", UnitAttr::get(&getContext()));
      children.push_back(&child);
    }
    parallelForEach(&getContext(), children, [&](Operation* child) {
      PassManager inner(&getContext());
      if (succeeded(parsePassPipeline(how, inner)))
        (void)inner.run(child);
    });
  }

  Option<std::string> how{*this, "how", llvm::cl::desc("A misdeed, or else a pipeline to run")};
  Option<std::string> only{*this, "only", llvm::cl::desc("The one symbol to do it to")};
};

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "test-passes", "1", [] { PassRegistration<Misbehave>(); }};
}
