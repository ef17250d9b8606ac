// REQUIRES: rustc, back-end
// RUN: cp %s halves.rs
// RUN: passtrace record -- rustc -O -g -C codegen-units=4 --crate-type lib halves.rs

pub mod inner {
    #[unsafe(no_mangle)]
    pub fn scaled(values: &[u32], index: usize) -> u32 {
        let value = values[index];
        value.rotate_left(3) / 32 + value.count_ones() * value.leading_zeros()
    }
}

pub mod outer {
    #[unsafe(no_mangle)]
    pub fn first(values: &[u32]) -> u32 {
        if values.is_empty() { 0 } else { crate::inner::scaled(values, 0) }
    }
}

// rustc optimises a codegen unit, writes it out and reads it again. The function has one history.
// RUN: passtrace steps --unit scaled --changed --json | jq -r .pass | grep InstCombinePass
// RUN: passtrace blame --unit scaled --level llvm --json | jq -r 'select(.text | contains("lshr")).added_pass' \
// RUN:   | FileCheck %s --check-prefix=ONE
// ONE: InstCombinePass

// RUN: passtrace why --unit scaled --level llvm --grep lshr --json | jq -r '[.event, .text] | @tsv' \
// RUN:   | FileCheck %s --check-prefix=WHY
// WHY:      replaced {{.*}} lshr
// WHY:      input {{.*}} udiv
// WHY-NEXT: source value.rotate_left(3) / 32

// The other codegen unit imported it.
// RUN: passtrace why --unit first --level llvm --grep lshr --json | jq -r '[.event, .unit, .text] | @tsv' \
// RUN:   | FileCheck %s --check-prefix=IMPORT
// IMPORT:      inlined first {{.*}} lshr
// IMPORT-NEXT: carried scaled {{.*}} lshr
// IMPORT:      input scaled {{.*}} udiv
