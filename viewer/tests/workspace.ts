import { execFileSync, spawn, spawnSync, type ChildProcess } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { compareRecipes, decisionRecipes } from "./compare-recipes";
import { checkRecipes, gpuRecipes } from "./gpu-and-check-recipes";

const root = fileURLToPath(new URL("../..", import.meta.url));
const env = { ...process.env, PATH: `${process.env.PATH}${delimiter}${root}/build/bin` };

/** The shell commands that make each recording, in a copy of the inputs. */
const recipes = {
  llvm: "passtrace record -o llvm --decisions -- clang-22 -O2 -g -c poly.c",
  plain: "passtrace record -o plain -- clang-22 -O2 -c poly.c",
  scalar: "passtrace record -o scalar -- clang-22 -O2 -fno-vectorize -c poly.c",
  timing: "passtrace record -o timing --ir none -- clang-22 -O2 -c poly.c",
  unreplayed: "passtrace record -o unreplayed --ir replay -- clang-22 -O2 -g -c poly.c",
  unasked: "passtrace record -o unasked -- clang-22 -O2 -g -c poly.c",
  // A file that was born long after its compile began is a copy, and may be anyone's.
  foreign: `passtrace record -o own --ir replay -- clang-22 -O2 -c poly.c && sleep 6 && cp -r own foreign`,
  named: "passtrace record -o named -- clang-22 -O2 -fno-discard-value-names -c poly.c",
  log: "clang-22 -O2 -c poly.c -mllvm -print-changed 2> poly.log && passtrace import poly.log -o log",
  wholeLog: `clang-22 -O2 -c poly.c -mllvm -print-changed -mllvm -print-loop-func-scope 2>&1 |
    passtrace import - -o wholeLog`,
  rustc: `passtrace record -o rustc -- rustc --crate-type=lib -O -g --emit=obj total.rs`,
  iree: `passtrace record -o iree -- "$ROOT/build/hosts/iree/bin/iree-compile" -o scale.vmfb \
    "$ROOT/tests/compilers/scale.mlir" --iree-hal-target-device=hip --iree-rocm-target=gfx942`,
  triton: `TRITON_CACHE_DIR=triton-cache passtrace record -o triton -- \
    "$ROOT/build/hosts/triton/bin/python" -B "$ROOT/tests/compilers/scale_kernel.py" hip`,
  cut: `passtrace record -o cut -- clang-22 -O2 -c poly.c && printf junk | tee -a cut/*.ptrace`,
  modules: `passtrace record -o modules -- "$ROOT/build/hosts/jax/bin/python" -B "$ROOT/tests/compilers/tanh_loop.py"`,
  nothing: "passtrace record -o nothing -- true",
  odd: String.raw`{ printf '\357\273\277'; sed 's/$/\r/' poly.c; } > 'größe & #1+.c' &&
    passtrace record -o odd -- clang-22 -O1 -g -c 'größe & #1+.c'`,
  many: String.raw`seq 10100 | sed 's/.*/define void @f&() { ret void }/' > many.ll &&
    passtrace record -o many -- opt-22 -passes=instsimplify -disable-output many.ll`,
  troubled: String.raw`mkdir -p one two && cp poly.c one && cp tower.c two/poly.c &&
    echo 'int f( {' > typo.c && echo '#pragma clang __debug crash' > trap.c &&
    passtrace record -o troubled -- sh -c 'for folder in one two; do (cd $folder; clang-22 -O2 -c poly.c); done
      for name in typo trap poly; do clang-22 -O2 -fno-crash-diagnostics -c $name.c; done'`,
  headers: String.raw`for name in left right; do
      echo "#include <vector>
        namespace geo { int $name(std::vector<int> &all) { all.push_back(1); return all.size(); } }" > $name.cpp
    done && passtrace record -o headers -- sh -c 'clang++-22 -c left.cpp; clang++-22 -c right.cpp'`,
  "it's stuck": String.raw`echo 'constexpr int spin(int n) { while (n) --n; return n; } constexpr int x = spin(1e9);' > spin.cpp &&
    ! passtrace record -o "it's stuck" -- sh -c \
      'ulimit -t 1; exec clang++-22 -w -fconstexpr-steps=2000000000 -c spin.cpp'`,
  clocks: `clang-22 -O1 -c poly.c -mllvm -print-changed 2> changed.log &&
    passtrace import changed.log -o clocks && passtrace record -o timed -- clang-22 -c poly.c &&
    cp timed/*.ptrace clocks`,
  invalid: `llc-22 -O0 -stop-after=finalize-isel "$ROOT/tests/lit/replay/check-machine.ll" -o phi.mir &&
    ! passtrace record -o invalid -- llc-22 -run-pass=branch-folder -verify-machineinstrs phi.mir`,
  crate: `echo 'pub fn f(a: Vec<u8>, b: Vec<u32>) -> usize { a.to_vec().len() + b.to_vec().len() }' > two.rs &&
    passtrace record -o crate -- rustc --crate-type=lib --emit=obj two.rs`,
  markup: "passtrace record -o markup -- opt-22 -passes=instcombine -disable-output markup.ll",
  crash: `! passtrace record -o crash -- opt-22 -disable-output markup.ll \
    -passes='function(instcombine,trigger-crash-function)'`,
  mlir: `passtrace record -o mlir --decisions -- mlir-opt-22 loops.mlir \
    --pass-pipeline='builtin.module(func.func(canonicalize,convert-scf-to-cf),convert-func-to-llvm)'`,
  gpu: `clang-22 -x hip --offload-arch=gfx942 -nogpulib -nogpuinc --offload-device-only -O2 -g \
    -I"$ROOT/include" -S -emit-llvm "$ROOT/examples/gpu/transpose.hip" -o transpose.ll &&
    passtrace gpu run transpose.ll -o gpu --kernel transpose --grid 2,2 --block 32,32 \
    --arg 'f32[4096]:iota' --arg 'f32[4096]:zero' --arg i32:64`,
  ...compareRecipes,
  ...decisionRecipes,
  ...gpuRecipes,
  ...checkRecipes,
};

type Name = keyof typeof recipes;

/** A folder in which real compilers are recorded, and the viewers that serve it. */
export class Workspace {
  readonly folder = mkdtempSync(join(tmpdir(), "passtrace-viewer-"));
  private readonly children: ChildProcess[] = [];
  private readonly addresses = new Map<string, Promise<string>>();

  constructor() {
    cpSync(join(root, "tests/lit/view/Inputs"), this.folder, { recursive: true });
  }

  has(program: string): boolean {
    return spawnSync("sh", ["-c", 'command -v "$0"', program], { env }).status === 0;
  }

  /** Whether scripts/install-hosts has installed it. */
  hasHost(name: string): boolean {
    return existsSync(join(root, "build/hosts", name, "installed.txt"));
  }

  record(name: Name): string {
    if (!existsSync(join(this.folder, name))) {
      execFileSync("sh", ["-c", recipes[name]], {
        cwd: this.folder,
        env: { ...env, ROOT: root },
        stdio: "pipe",
      });
    }
    return name;
  }

  passtrace(...words: string[]): string {
    return execFileSync("passtrace", words, {
      cwd: this.folder,
      env,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  /** Starts a shell command that ends with the workspace, if not before. */
  spawn(script: string): ChildProcess {
    const child = spawn("sh", ["-c", script], { cwd: this.folder, env, stdio: "ignore" });
    this.children.push(child);
    return child;
  }

  /** What a command says on its standard error. */
  warnings(...words: string[]): string[] {
    const { stderr } = spawnSync("passtrace", words, { cwd: this.folder, env, encoding: "utf8" });
    return stderr.split("\n").flatMap((line) => /warning: (.*)/.exec(line)?.[1] ?? []);
  }

  rows<Row>(...words: string[]): Row[] {
    return this.passtrace(...words, "--json")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line) as Row);
  }

  /** Starts a viewer, and gives the address that it prints. */
  async start(words: string[], variables: Record<string, string> = {}): Promise<string> {
    const server = spawn("passtrace", ["view", ...words], {
      cwd: this.folder,
      env: { ...env, ...variables },
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.children.push(server);
    for await (const line of createInterface(server.stdout)) return line;
    throw new Error(`passtrace view ${words.join(" ")} printed no address`);
  }

  serve(name: Name, other?: Name): Promise<string> {
    const words = [
      this.record(name),
      "--no-open",
      ...(other ? ["--compare", this.record(other)] : []),
    ];
    const address = this.addresses.get(words.join()) ?? this.start(words);
    this.addresses.set(words.join(), address);
    return address;
  }

  save(name: Name, ...options: string[]): string {
    this.passtrace("view", this.record(name), "--html", "saved.html", ...options);
    return pathToFileURL(join(this.folder, "saved.html")).href;
  }

  close(): void {
    for (const child of this.children) child.kill();
    rmSync(this.folder, { recursive: true });
  }
}

export const test = base.extend<object, { workspace: Workspace }>({
  workspace: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern for dependencies.
    async ({}, provide) => {
      const workspace = new Workspace();
      await provide(workspace);
      workspace.close();
    },
    { scope: "worker" },
  ],
  // Any test fails if its page throws, breaks its content policy or reaches beyond its own server.
  page: async ({ page }, provide) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`));
    page.on(
      "console",
      (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      "request",
      (request) =>
        /^(file:|data:|http:\/\/127\.0\.0\.1:)/.test(request.url()) || faults.push(request.url()),
    );
    await provide(page);
    expect(faults).toEqual([]);
  },
});

/** Waits until the pipeline shows the IR of its selected step, and gives the view of it. */
export async function shownIr(page: Page): Promise<Locator> {
  const ir = page.locator("[data-version]");
  await expect(ir.getByRole("region")).toBeVisible();
  return ir;
}

/** Waits for the replay that a click on an instruction starts. */
export async function shownWhy(page: Page): Promise<void> {
  const why = page.getByRole("region", { name: "Why" });
  await expect(why.locator(".event, .aside").first()).toBeAttached();
}
