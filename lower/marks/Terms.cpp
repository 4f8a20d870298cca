#include "lower/marks/Terms.h"

#include "ir/Queries.h"
#include "lower/marks/Format.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

namespace davit::marks {

Type Terms::type(llvm::Type *of) {
  if (const Type same = types.exact(of); same || of->isVoidTy())
    return same;
  const uint64_t size =
      of->isSized() ? host.getDataLayout().getTypeAllocSize(of).getKnownMinValue() : 0;
  return module.arrayType(module.integerType(8), size);
}

Type Terms::signature(llvm::FunctionType *of) {
  if (const Type same = types.exact(of))
    return same;
  const auto parameters =
      llvm::map_to_vector(of->params(), [&](llvm::Type *each) { return type(each); });
  return module.functionType(type(of->getReturnType()), parameters, of->isVarArg());
}

OpState Terms::declarationOf(llvm::GlobalObject &object, Symbol name,
                             DeclareTargetClause onDevices) {
  const auto finish = [&](auto &operands) {
    operands.name = name;
    operands.declareTarget = onDevices.declareTarget();
    operands.deviceType = onDevices.deviceType();
    return operands.state();
  };
  if (auto *function = llvm::dyn_cast<llvm::Function>(&object)) {
    FuncOperands operands;
    operands.type = signature(function->getFunctionType());
    return finish(operands);
  }
  const auto &variable = llvm::cast<llvm::GlobalVariable>(object);
  GlobalOperands operands;
  operands.type = type(variable.getValueType());
  operands.constant = variable.isConstant();
  operands.addressSpace = variable.getAddressSpace();
  operands.threadLocal = variable.isThreadLocal();
  operands.align = variable.getAlign() ? int64_t(variable.getAlign()->value()) : 0;
  return finish(operands);
}

Symbol Terms::symbol(llvm::GlobalObject &object) {
  Symbol &name = symbols[&object];
  if (name)
    return name;
  if (!object.hasName()) {
    object.setName("davit.unnamed");
    origins.named.emplace_back(&object);
  }
  name = module.symbol(object.getName());
  const auto *function = llvm::dyn_cast<llvm::Function>(&object);
  Builder builder(module);
  const Op declared = module.lookup(name);
  if (!declared) {
    builder.setLocation(function ? locate(*function) : Location());
    builder.create(declarationOf(object, name, DeclareTargetClause({})));
  } else if (declared.code() != (function ? OpCode::Func : OpCode::Global) ||
             (isDefinition(declared) && !object.isDeclaration())) {
    diagnostics.error(declared.location(), "the LLVM module has another '@" + name.str() + "'");
    return name;
  } else if (isDefinition(declared)) {
    return name; // it fills in the host's declaration
  } else {
    builder.update(declared, declarationOf(object, name, DeclareTargetClause(declared)));
  }
  origins.symbols[name.word()] = &object;
  return name;
}

Symbol Terms::callee(llvm::GlobalObject &object) {
  if (auto *function = llvm::dyn_cast<llvm::Function>(&object); function && !function->empty())
    bodies.insert(function);
  return symbol(object);
}

void Terms::declareSymbolsIn(llvm::StringRef text, const llvm::StringSet<> &except) {
  forEachToken(text, [&](llvm::StringRef, llvm::StringRef name) {
    llvm::GlobalValue *object = name.empty() ? nullptr : host.getNamedValue(name);
    const Op declared = object ? module.lookup(name) : Op();
    if (llvm::isa_and_nonnull<llvm::Function, llvm::GlobalVariable>(object) &&
        !except.contains(name) && (!declared || declared.is<FuncOp>() || declared.is<GlobalOp>()))
      callee(*llvm::cast<llvm::GlobalObject>(object));
  });
}

Name Terms::fileName(const void *owner, const llvm::Twine &text) {
  Name &name = files[owner];
  return name ? name : name = module.name(text.str());
}

Location Terms::locate(const llvm::Function &function) {
  if (const llvm::DISubprogram *subprogram = function.getSubprogram())
    return {fileName(subprogram->getFile(), subprogram->getFilename()), subprogram->getLine()};
  if (const Location inText = locateInText && !function.empty()
                                  ? locateInText(function.getEntryBlock().front())
                                  : Location();
      inText.line)
    return inText;
  return function.empty() ? Location() : Location{fileName(&function, "@" + function.getName())};
}

Location Terms::locate(const llvm::Instruction &instruction, unsigned number) {
  if (const auto former = formerLocations.find(&instruction); former != formerLocations.end())
    return former->second;
  if (const llvm::DILocation *at = instruction.getDebugLoc(); at && at->getLine())
    return {fileName(at->getFile(), at->getFilename()), at->getLine(), at->getColumn()};
  const llvm::Function &function = *instruction.getFunction();
  if (function.getSubprogram())
    return locate(function);
  if (const Location inText = locateInText ? locateInText(instruction) : Location(); inText.line)
    return inText;
  if (!number && !numbers.contains(&instruction))
    for (const auto [index, each] : llvm::enumerate(llvm::instructions(function)))
      numbers[&each] = index + 1;
  return {fileName(&function, "@" + function.getName()), number ? number : numbers[&instruction]};
}

int64_t Terms::callback() {
  if (!callbackNumber)
    callbackNumber = module.addCallback([](HostCall &) -> llvm::Value * {
      llvm_unreachable("a lifted op is lowered from its origin");
    });
  return callbackNumber;
}

Type variableTypeOf(Op recipe) {
  if (const auto privatizer = recipe.as<PrivateOp>())
    return privatizer.byValue() ? Type() : privatizer.type();
  return recipe.as<DeclareReductionOp>().type();
}

std::string describe(const llvm::Value &value, llvm::StringRef otherwise) {
  return value.hasName() ? ("'%" + value.getName() + "'").str() : otherwise.str();
}

} // namespace davit::marks
