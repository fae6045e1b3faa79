// Prints the intrinsics whose calls the given target always takes for divergent, or for uniform.
#include "llvm-c/Target.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include <cstdio>

using namespace llvm;

int main(int, char **argv) {
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargets();
  LLVMInitializeAllTargetMCs();
  Triple triple(argv[1]);
  std::string error;
  auto *machine = TargetRegistry::lookupTarget(triple, error)->createTargetMachine(triple, "", "", {}, {});
  LLVMContext context;
  Module module("", context);
  auto *type = FunctionType::get(Type::getVoidTy(context), false);
  auto declare = [&](StringRef name) { return Function::Create(type, Function::ExternalLinkage, name, module); };
  auto *caller = declare("caller");
  auto *block = BasicBlock::Create(context, "", caller);
  auto target = machine->getTargetTransformInfo(*caller);
  for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; ++id) {
    StringRef name = Intrinsic::getBaseName(id);
    // The answer for these two depends on their arguments.
    if (name == "llvm.read_register" || name == "llvm.amdgcn.addrspacecast.nonnull")
      continue;
    auto verdict = target.getInstructionUniformity(CallInst::Create(declare(name), "", block));
    if (verdict != InstructionUniformity::Default)
      std::printf("%s %s\n", verdict == InstructionUniformity::AlwaysUniform ? "uniform" : "divergent", name.data());
  }
}
