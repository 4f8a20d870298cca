// Davit makes each kernel from the host's copy of the region, so the front end's own image is
// dropped. That copy counts references and calls Numba's runtime, which both need care.

#include "Adapter.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/Process.h>

using namespace llvm;

namespace pyomp {

void dropDeviceCopy(Module &module) {
  auto isCopy = [](Function &function) {
    return any_of(Region::all(function),
                  [](const Region &each) { return each.find("OMP.DEVICE"); });
  };
  if (none_of(module, isCopy))
    return;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    function.dropAllReferences();
    IRBuilder<> ir(BasicBlock::Create(module.getContext(), "", &function));
    ir.CreateIntrinsic(Intrinsic::trap, {});
    ir.CreateUnreachable();
  }
}

Expected<std::string> chooseDevice(Module &module) {
  enum BackEnd : uint8_t { Cuda, Cpu };
  std::optional<Region> first;
  std::optional<uint64_t> chosen;
  for (Function &function : module)
    for (const Region &region : Region::all(function)) {
      if (!region.isOffloaded())
        continue;
      first = region;
      const Bundle *device = region.find("DEVICE");
      if (!device && !region.isKernel())
        continue;
      auto *number = device && device->input_size() == 1
                         ? dyn_cast<ConstantInt>(device->inputs().front())
                         : nullptr;
      uint64_t backEnd = number ? number->getLimitedValue() : uint64_t{Cuda};
      if ((device && !number) || backEnd > Cpu || chosen.value_or(backEnd) != backEnd)
        return region.refuse("'device' must be 0 everywhere in a module, or 1 everywhere");
      chosen = backEnd;
    }
  if (!first)
    return "none";
  if (chosen == Cpu)
    return "cpu";
  if (std::optional<std::string> gpu = sys::Process::GetEnv("DAVIT_PYOMP_GPU"))
    return *gpu;
  return first->refuse("device 0 is a GPU; set DAVIT_PYOMP_GPU to its kind, such as 'sm_90'");
}

// The image of the `cpu` device can reach neither the functions that only Numba's JIT knows, nor
// the host's variables. So the host fills a table with their addresses, and each kernel maps it.
void passRuntime(Module &module) {
  std::vector<Constant *> symbols;
  for (GlobalObject &symbol : module.global_objects()) {
    StringRef name = symbol.getName().ltrim('_');
    if (symbol.isDeclaration() && !symbol.use_empty() &&
        (name.starts_with("NRT_") || name.starts_with("numba_") ||
         (name.starts_with("Py") && isa<GlobalVariable>(symbol))))
      symbols.push_back(&symbol);
  }
  if (symbols.empty())
    return;
  convertUsersOfConstantsToInstructions(symbols);
  auto *type = ArrayType::get(symbols.front()->getType(), symbols.size());
  auto *table = new GlobalVariable(module, type, /*isConstant=*/false, GlobalValue::InternalLinkage,
                                   ConstantArray::get(type, symbols), "numba.runtime");
  for (auto [index, symbol] : enumerate(symbols))
    for (User *user : SmallSetVector<User *, 8>(from_range, symbol->users())) {
      auto load = [&, at = index](Instruction *before) {
        IRBuilder<> ir(before);
        return ir.CreateLoad(ir.getPtrTy(), ir.CreateConstGEP2_64(type, table, 0, at));
      };
      if (auto *phi = dyn_cast<PHINode>(user)) {
        for (BasicBlock *from : phi->blocks())
          if (phi->getIncomingValueForBlock(from) == symbol)
            phi->setIncomingValueForBlock(from, load(from->getTerminator()));
      } else if (auto *instruction = dyn_cast<Instruction>(user)) {
        instruction->replaceUsesOfWith(symbol, load(instruction));
      }
    }
  for (Function &function : module)
    for (Region &region : Region::all(function))
      if (region.isKernel()) {
        region.bundles.push_back(clause("MAP.TO", {table}));
        region.commit();
      }
}

/// The operands of a `.STRUCT` map that follow the record. The type of the elements is lost, so
/// the innermost dimension is the bytes of one. `count` is less than all for an array section.
static Values describeData(IRBuilderBase &ir, Value *array, Value *count) {
  Value *zero = ir.getInt64(0), *one = ir.getInt64(1);
  Values operands{PoisonValue::get(ir.getInt8Ty()), ir.getInt32(Data), zero,
                  ir.CreateExtractValue(array, ItemSize), one};
  Value *isWhole = ir.CreateICmpEQ(count, ir.CreateExtractValue(array, Count));
  unsigned rank = array->getType()->getStructElementType(Shape)->getArrayNumElements();
  for (unsigned dimension : reverse(seq(rank))) {
    Value *extent = ir.CreateSelect(isWhole, ir.CreateExtractValue(array, {Shape, dimension}),
                                    dimension == rank - 1 ? count : one);
    append_range(operands,
                 Values{zero, extent, ir.CreateExtractValue(array, {Strides, dimension})});
  }
  return operands;
}

namespace {

class Offload {
public:
  Offload(Region &region, const References &references)
      : region(region), references(references), before(region.entry) {}

  Error run(bool isGpu) {
    region.take("DEVICE");
    region.take("TARGET.");
    // The front end lists a loop's own variables on every construct round it.
    if (!region.isKernel())
      region.take("PRIVATE");
    if (Error error = mapArrays())
      return error;
    // The new stores must follow those by which `adaptVariables` zeroes the private copies.
    IRBuilder<> start(region.entry->getNextNode());
    if (Error error = adaptVariables(region, references))
      return error;
    if (region.isKernel())
      if (Error error = enterKernel(start, isGpu))
        return error;
    holdArrays();
    return Error::success();
  }

private:
  struct Array {
    Variable variable;
    /// The variable's value at the entry.
    Value *value;
    /// What is mapped: a copy of the value that owns nothing.
    Variable record;
    std::optional<Bundle> firstprivate;
  };

  Error mapArrays() {
    std::vector<Bundle> maps = region.take("MAP."), firstprivates;
    if (region.isKernel())
      firstprivates = region.take("FIRSTPRIVATE");
    std::map<Value *, Value *> counts;
    for (const Bundle &map : maps)
      if (ArrayRef<Value *> last = map.inputs().take_back(3);
          nameOf(map).ends_with(".STRUCT") && last.size() == 3 && last[0] == before.getInt32(Data))
        counts[map.inputs().front()] = last[2];

    for (const Bundle &bundle : concat<const Bundle>(maps, firstprivates)) {
      Variable variable = Variable::of(bundle);
      bool isCopied = nameOf(bundle) == "FIRSTPRIVATE";
      if (!variable.isArray()) {
        if (!isCopied && references.areIn(variable))
          return region.refuse("only numbers and arrays can be mapped");
        region.bundles.push_back(bundle);
      } else if (!nameOf(bundle).ends_with(".STRUCT")) {
        mapArray(variable, isCopied ? "MAP.TO" : nameOf(bundle), counts[variable.address]);
        if (isCopied)
          arrays.back().firstprivate = bundle;
      }
    }
    return Error::success();
  }

  void mapArray(Variable variable, StringRef map, Value *count) {
    BasicBlock &top = region.entry->getFunction()->getEntryBlock();
    Variable record{IRBuilder<>(&top, top.begin()).CreateAlloca(variable.type, nullptr, ".mapped"),
                    variable.type};
    Value *value = variable.load(before);
    before.CreateStore(
        before.CreateInsertValue(value, ConstantPointerNull::get(before.getPtrTy()), MemInfo),
        record.address);
    Values operands =
        describeData(before, value, count ? count : before.CreateExtractValue(value, Count));
    operands.insert(operands.begin(), record.address);
    region.bundles.push_back(clause((map + ".STRUCT").str(), operands));
    if (region.isKernel())
      region.bundles.push_back(variable.inClause("PRIVATE"));
    arrays.push_back({variable, value, record, {}});
  }

  /// Each thread of the kernel works on a record of its own, which Numba may delete at will.
  Error enterKernel(IRBuilderBase &start, bool isGpu) {
    for (const Array &array : arrays) {
      Value *value = array.record.load(start);
      if (array.firstprivate)
        if (Error error =
                copyValue(start, region, *array.firstprivate, value, references).moveInto(value))
          return error;
      start.CreateStore(value, array.variable.address);
      if (references.areIn(array.variable))
        deleteOnReturn(array.variable);
    }
    // A GPU lacks Numba's runtime. It cannot allocate, so it has nothing to count either.
    if (isGpu)
      for (Instruction *instruction : region.code())
        if (auto *call = dyn_cast<CallInst>(instruction))
          if (is_contained({"NRT_incref", "NRT_decref"}, call->getCalledOperand()->getName()))
            call->eraseFromParent();
    return Error::success();
  }

  /// If the kernel is the variable's last use, Numba deletes only the kernel's copy of it.
  void deleteOnReturn(Variable variable) {
    for (BasicBlock &block : *region.entry->getFunction())
      if (isa<ReturnInst>(block.getTerminator())) {
        IRBuilder<> ir(block.getTerminator());
        references.release(ir, variable, variable.load(ir));
        ir.CreateStore(Constant::getNullValue(variable.type), variable.address);
      }
  }

  /// Numba frees an array after the last use that it sees, so the construct holds a reference until
  /// it is done. With `nowait` it becomes a task, which can release that reference.
  void holdArrays() {
    Instruction *after = region.exit->getNextNode();
    IRBuilder<> end(after);
    for (const Array &array : arrays) {
      references.retain(before, array.variable, array.value);
      references.release(end, array.variable, array.value);
    }
    if (arrays.empty() || region.take("NOWAIT").empty())
      return;
    std::vector<Bundle> clauses = region.take("DEPEND.");
    for (const Array &array : arrays)
      clauses.push_back(array.record.inClause("FIRSTPRIVATE"));
    copy_if(region.bundles, std::back_inserter(clauses),
            [](const Bundle &bundle) { return nameOf(bundle) == "FIRSTPRIVATE"; });
    Region::create("TASK", region.entry, after, clauses);
  }

  Region &region;
  const References &references;
  IRBuilder<> before;
  std::vector<Array> arrays;
};

} // namespace

Error adaptOffload(Region &region, const References &references, bool isGpu) {
  return Offload(region, references).run(isGpu);
}

} // namespace pyomp
