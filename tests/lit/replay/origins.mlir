// REQUIRES: mlir-probe, x86-64
// RUN: passtrace record -- mlir-opt %s -p 'builtin.module(func.func(canonicalize),convert-to-llvm)'
// RUN: passtrace diff --origins --step $(passtrace steps --unit second --pass canonicalize --json | jq .step) | FileCheck %s
// CHECK-DAG: func.func @second: fold of arith.addi{{[[:space:]]}}- {{.*}} arith.addi %arg0, %c0_i32
// CHECK-DAG: func.func @second: fold of arith.muli{{[[:space:]]}}- {{.*}} arith.muli %c2_i32, %

// A conversion erases what it has replaced only at its end.
// RUN: passtrace blame --unit first --grep arith.addi --origins --json | \
// RUN:   jq -r 'select(.event == "removed") | "\(.pass) \(.origin)"' | FileCheck %s --check-prefix=GONE
// GONE-DAG: Canonicalizer AddIAddConstant
// GONE-DAG: ConvertToLLVMPass VectorConvertToLLVMPattern<arith::AddIOp, LLVM::AddOp

// RUN: passtrace diff --origins --step $(passtrace steps --pass convert-to-llvm --json | jq .step) | FileCheck %s --check-prefix=LOWERED
// LOWERED:      llvm.func @first: ReturnOpLowering
// LOWERED-NEXT: -  return
// LOWERED-NEXT: +  llvm.return

func.func @first(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %a = arith.addi %x, %one : i32
  %b = arith.addi %a, %one : i32
  return %b : i32
}

func.func @second(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.divui %a, %two : i32
  %c = arith.muli %two, %b : i32
  return %c : i32
}
