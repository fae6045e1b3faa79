#!/bin/sh
# Makes the bitcode in this folder, and records what LLVM 22 reads in it.
set -e
cd "$(dirname "$0")"
clang-22 -c -emit-llvm -O1 -g -fdebug-compilation-dir=. -fno-ident -nogpulib -target amdgcn-amd-amdhsa -mcpu=gfx1100 kernel.cl
llvm-as-14 <old.txt >old.bc
for file in *.bc; do opt-22 -S <"$file" >"${file%.bc}.expected"; done
