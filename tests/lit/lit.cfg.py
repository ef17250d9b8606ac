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

config.substitutions += [
    ("%{root}", config.source_dir),
    ("%{build}", config.build_dir),
    ("%{lib}", os.path.join(config.build_dir, "lib", "passtrace")),
    ("%{testlib}", os.path.join(config.build_dir, "tests", "lib")),
    ("%{inputs}", os.path.join(config.test_source_root, "Inputs")),
    # `%{exits} 2 COMMAND` fails unless the command exits with exactly that status.
    ("%{exits}", os.path.join(config.test_source_root, "Inputs", "exits")),
]

for major in config.llvm_bindirs:
    config.available_features.add(f"llvm-{major}")
for tool in ["ccache", "cargo", "rustc", "valgrind"]:
    if shutil.which(tool):
        config.available_features.add(tool)
