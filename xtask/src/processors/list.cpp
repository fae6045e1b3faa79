// Prints each GPU target's features and processors, with the features that each implies.
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm-c/Target.h"
#include <cstdio>

int main(int, char **argv) {
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargetMCs();
  llvm::Triple triple(argv[1]);
  std::string error;
  auto *info = llvm::TargetRegistry::lookupTarget(triple, error)->createMCSubtargetInfo(triple, "", "");
  auto print = [&](const char *kind, const auto &entry) {
    std::printf("%s %s", kind, entry.Key);
    for (const auto &feature : info->getAllProcessorFeatures())
      if (entry.Implies.getAsBitset().test(feature.Value))
        std::printf(" %s", feature.Key);
    std::puts("");
  };
  for (const auto &feature : info->getAllProcessorFeatures())
    print("feature", feature);
  for (const auto &processor : info->getAllProcessorDescriptions())
    print("processor", processor);
}
