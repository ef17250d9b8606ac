"""What every lit test can use. A suite adds to it in its own lit.local.cfg."""

import os
import shutil

import lit.formats

config.name = "passtrace"
config.test_format = lit.formats.ShTest(
    execute_external=True,
    # Each test starts in an empty folder of its own.
    preamble_commands=["rm -rf %t.dir && mkdir -p %t.dir && cd %t.dir"],
)
config.suffixes = [".test", ".c", ".cpp", ".ll", ".mlir", ".hip", ".cl", ".cu", ".rs"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "tests", "lit")

# `clang`, `opt` and `FileCheck` are those of the newest LLVM; `clang-19` names another.
config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.build_dir, "bin"),
        os.path.join(config.build_dir, "tests", "bin"),
        config.llvm_bindirs[max(config.llvm_bindirs)],
        os.environ["PATH"],
    ]
)
config.environment["HOME"] = os.environ.get("HOME", "/")

test_libraries = os.path.join(config.build_dir, "tests", "lib")
config.substitutions += [
    ("%{root}", config.source_dir),
    ("%{build}", config.build_dir),
    ("%{lib}", os.path.join(config.build_dir, "lib", "passtrace")),
    ("%{testlib}", test_libraries),
    ("%{inputs}", os.path.join(config.test_source_root, "Inputs")),
    ("%{examples}", os.path.join(config.source_dir, "examples", "questions")),
    ("%{wrong-llvm}", os.path.join(test_libraries, "libwrong-llvm-passes.so")),
    ("%{wrong-mlir}", os.path.join(test_libraries, "libwrong-mlir-passes.so")),
    # `%{exits} 2 COMMAND` fails unless the command exits with exactly that status.
    ("%{exits}", os.path.join(config.test_source_root, "Inputs", "exits")),
]

for major in config.llvm_bindirs:
    config.available_features.add(f"llvm-{major}")
    if os.path.exists(
        os.path.join(config.build_dir, f"lib/passtrace/libpasstrace-clang-{major}.so")
    ):
        config.available_features.add(f"frontend-{major}")
if f"frontend-{max(config.llvm_bindirs)}" in config.available_features:
    config.available_features.add("frontend")
if max(config.llvm_bindirs) >= 22:
    config.available_features.add("back-end")
if os.path.exists(os.path.join(config.build_dir, "lib/passtrace/libpasstrace-mlir-22.so")):
    config.available_features.add("mlir-probe")
if os.path.exists(os.path.join(test_libraries, "libwrong-mlir-passes.so")):
    config.available_features.add("wrong-mlir-passes")
for tool in ["ccache", "cargo", "rustc", "valgrind"]:
    if shutil.which(tool):
        config.available_features.add(tool)
