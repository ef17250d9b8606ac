const hip = `clang-22 -x hip -nogpulib -nogpuinc --offload-device-only -O2 -S -emit-llvm \
  -I"$ROOT/include" -I"$ROOT/examples/gpu" kernels.hip`;
const careless = "--kernel careless --block 128 --arg 'i32[128]:iota'";

export const gpuRecipes = {
  // Two dispatches, of which the first stops at its races.
  kernels: `${hip} -g --offload-arch=gfx942 -o careless.ll &&
    ! passtrace gpu run careless.ll ${careless} -o kernels &&
    passtrace gpu instrument --no-resources --barriers --addresses memory,lds -- \
      ${hip} -g --offload-arch=gfx950 -o marked.ll &&
    passtrace gpu run marked.ll --kernel marked --grid 2 --block 128 --arg 'f32[640]:iota' -o marked &&
    cp marked/* kernels`,
  unlocated: `${hip} --offload-arch=gfx1100 -o unlocated.ll &&
    passtrace gpu run unlocated.ll ${careless} --no-race-check -o unlocated`,
  hardware: "passtrace gpu decode capture -o hardware",
  moved: "mkdir away && cp -r capture away && cd away && passtrace gpu decode capture -o ../moved",
};

export const checkRecipes = {
  hop: `passtrace record -o hop -- opt-22 -passes='pseudo-probe,function(instnamer)' \
    -disable-verify -disable-output hop.ll`,
  losses: "passtrace record -o losses -- clang-22 -O2 -g -c losses.c",
  lossesToReplay: "passtrace record -o lossesToReplay --ir replay -- clang-22 -O2 -g -c losses.c",
  lossesInLog: `clang-22 -O2 -g -c losses.c -mllvm -print-after-all -mllvm -print-module-scope \
    -emit-llvm 2> losses.log && passtrace import losses.log -o lossesInLog`,
};
