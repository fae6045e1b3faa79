// Prints how the back end for a triple lowers types and operations, on each of the processors given.
// A line is a key and the items of a Rust slice, apart by tabs. With no arguments, prints the types
// and the operations.
#include "llvm-c/Target.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include <cstdio>

using namespace llvm;
using Lowering = TargetLoweringBase;

struct Node {
  const char *kind, *name;
  unsigned opcode;
};

#define NODE(opcode) {"node", #opcode, ISD::opcode}
#define CALL(intrinsic, opcode) {"call", #intrinsic, ISD::opcode}
#define FLOAT(intrinsic) CALL(intrinsic, F##intrinsic)
#define SAME(intrinsic) CALL(intrinsic, intrinsic)

const Node operations[] = {
    NODE(ADD), NODE(SUB), NODE(MUL), NODE(UDIV), NODE(SDIV), NODE(UREM), NODE(SREM), NODE(UDIVREM),
    NODE(SDIVREM), NODE(SHL), NODE(SRL), NODE(SRA), NODE(AND), NODE(OR), NODE(XOR), NODE(FADD),
    NODE(FSUB), NODE(FMUL), NODE(FDIV), NODE(FREM), NODE(FNEG), NODE(SETCC), NODE(SELECT),
    NODE(VSELECT), NODE(TRUNCATE), NODE(ZERO_EXTEND), NODE(SIGN_EXTEND), NODE(FP_TO_UINT),
    NODE(FP_TO_SINT), NODE(UINT_TO_FP), NODE(SINT_TO_FP), NODE(FP_ROUND), NODE(FP_EXTEND),
    NODE(BITCAST), NODE(ADDRSPACECAST), NODE(FMINNUM_IEEE), NODE(FMAXNUM_IEEE),
    FLOAT(SQRT), FLOAT(SIN), FLOAT(COS), FLOAT(SINCOS), FLOAT(SINCOSPI), FLOAT(MODF), FLOAT(TAN),
    FLOAT(ASIN), FLOAT(ACOS), FLOAT(ATAN), FLOAT(ATAN2), FLOAT(SINH), FLOAT(COSH), FLOAT(TANH),
    FLOAT(EXP), FLOAT(EXP2), FLOAT(EXP10), FLOAT(LOG), FLOAT(LOG10), FLOAT(LOG2), FLOAT(LDEXP),
    FLOAT(CANONICALIZE), FLOAT(MINNUM), FLOAT(MAXNUM), FLOAT(MINIMUM), FLOAT(MAXIMUM),
    FLOAT(MINIMUMNUM), FLOAT(MAXIMUMNUM), FLOAT(COPYSIGN), FLOAT(FLOOR), FLOAT(CEIL), FLOAT(TRUNC),
    FLOAT(NEARBYINT), FLOAT(RINT), FLOAT(ROUND), FLOAT(ROUNDEVEN), FLOAT(POW), SAME(FABS),
    SAME(LRINT), SAME(LLRINT), SAME(LROUND), SAME(LLROUND), SAME(FMA), CALL(FMULADD, FMA),
    SAME(ABS), SAME(SMAX), SAME(SMIN), SAME(UMAX), SAME(UMIN), SAME(CTPOP), SAME(CTLZ), SAME(CTTZ),
    SAME(BSWAP), SAME(BITREVERSE), SAME(UCMP), SAME(SCMP), CALL(SADD_SAT, SADDSAT),
    CALL(SSUB_SAT, SSUBSAT), CALL(UADD_SAT, UADDSAT), CALL(USUB_SAT, USUBSAT),
    CALL(SMUL_FIX, SMULFIX), CALL(UMUL_FIX, UMULFIX), CALL(SADD_WITH_OVERFLOW, SADDO),
    CALL(SSUB_WITH_OVERFLOW, SSUBO), CALL(UADD_WITH_OVERFLOW, UADDO),
    CALL(USUB_WITH_OVERFLOW, USUBO), CALL(SMUL_WITH_OVERFLOW, SMULO),
    CALL(UMUL_WITH_OVERFLOW, UMULO), CALL(FPTOSI_SAT, FP_TO_SINT_SAT),
    CALL(FPTOUI_SAT, FP_TO_UINT_SAT),
};

LLVMContext context;
std::vector<MVT> types;

unsigned lanes(MVT type) { return type.isVector() ? type.getVectorNumElements() : 0; }

size_t place(MVT type) { return find(types, type) - types.begin(); }

// How many of which legal type hold a value of this type.
std::pair<unsigned, MVT> registers(const Lowering &lowering, EVT type) {
  for (unsigned count = 1;;) {
    auto [action, next] = lowering.getTypeConversion(context, type);
    if (action == Lowering::TypeSplitVector || action == Lowering::TypeExpandInteger)
      count *= 2;
    if (action == Lowering::TypeLegal || next == type)
      return {count, type.getSimpleVT()};
    type = next;
  }
}

void printTypes(const char *key, function_ref<bool(MVT)> chosen) {
  std::printf("%s", key);
  for (MVT type : types)
    if (chosen(type))
      std::printf("\t%zu", place(type));
  std::puts("");
}

void printPairs(const char *key, function_ref<bool(MVT, MVT)> chosen) {
  std::printf("%s", key);
  for (MVT from : types)
    for (MVT to : types)
      if (lanes(from) == lanes(to) && from.isInteger() && to.isInteger() && chosen(from, to))
        std::printf("\t(%zu, %zu)", place(from), place(to));
  std::puts("");
}

void print(const Lowering &lowering) {
  auto legal = [&](MVT type) { return registers(lowering, type).second; };
  auto isLegal = [&](MVT type) { return lowering.isTypeLegal(type); };
  auto isDirect = [](auto action) { return action == Lowering::Legal || action == Lowering::Custom; };
  auto extendsLoad = [&](unsigned kind, MVT from, MVT to) {
    return from.bitsLT(to) && registers(lowering, from).first == registers(lowering, to).first &&
           lowering.isLoadExtLegal(kind, to, from);
  };
  std::printf("registers");
  for (MVT type : types)
    std::printf("\t(%u, %zu)", registers(lowering, type).first, place(legal(type)));
  std::puts("");
  printTypes("legal_types", isLegal);
  printTypes("halved_types", [&](MVT type) {
    return lowering.getTypeAction(context, type) == Lowering::TypeSplitVector;
  });
  printTypes("widened_by_load", [&](MVT type) {
    return isDirect(lowering.getLoadExtAction(ISD::EXTLOAD, legal(type), type));
  });
  printTypes("narrowed_by_store", [&](MVT type) {
    return isDirect(lowering.getTruncStoreAction(legal(type), type));
  });
  printPairs("zero_extending_loads", [&](MVT a, MVT b) { return extendsLoad(ISD::ZEXTLOAD, a, b); });
  printPairs("sign_extending_loads", [&](MVT a, MVT b) { return extendsLoad(ISD::SEXTLOAD, a, b); });
  std::printf("actions");
  for (const Node &node : operations) {
    std::printf("\t\"");
    for (MVT type : make_filter_range(types, isLegal))
      std::putchar("LPERC"[lowering.getOperationAction(node.opcode, type)]);
    std::putchar('"');
  }
  std::puts("");
}

int main(int count, char **words) {
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargets();
  LLVMInitializeAllTargetMCs();
  for (MVT type : MVT::all_valuetypes())
    if ((type.isInteger() || type.isFloatingPoint()) && !type.isScalableVector() && type != MVT::ppcf128)
      types.push_back(type);
  if (count == 1) {
    for (MVT type : types)
      std::printf("type\t%s\t%u\n", EVT(type.getScalarType()).getEVTString().c_str(), lanes(type));
    for (const Node &node : operations)
      std::printf("%s\t%s\n", node.kind, node.name);
    return 0;
  }
  Triple triple(words[1]);
  std::string error;
  Module module("", context);
  auto *type = FunctionType::get(Type::getVoidTy(context), false);
  auto *function = Function::Create(type, Function::ExternalLinkage, "", module);
  for (const char *processor : ArrayRef(words + 2, count - 2)) {
    auto *target = TargetRegistry::lookupTarget(triple, error);
    auto *machine = target->createTargetMachine(triple, processor, "", {}, std::nullopt);
    print(*machine->getSubtargetImpl(*function)->getTargetLowering());
    std::puts("");
  }
}
