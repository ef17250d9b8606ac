// `swap-operands` miscompiles a function named `victim`, and fails on one named `fails`.

#include <mlir/Pass/Pass.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

using namespace mlir;

struct SwapOperandsPass : PassWrapper<SwapOperandsPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SwapOperandsPass)

  StringRef getArgument() const override { return "swap-operands"; }

  void runOnOperation() override {
    const auto name = getOperation()->getAttrOfType<StringAttr>("sym_name");
    if (name && name == "fails") {
      getOperation()->emitError("cannot swap here");
      return signalPassFailure();
    }
    if (name && name == "victim")
      getOperation()->walk([](Operation* op) {
        if (op->getName().getStringRef() == "arith.subi")
          op->setOperands(SmallVector<Value>{op->getOperand(1), op->getOperand(0)});
      });
  }
};

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "wrong-passes", "1",
          [] { const PassRegistration<SwapOperandsPass> registration; }};
}
