#include "lower/marks/Lift.h"

#include "analysis/KnownFunctions.h"
#include "lower/marks/FunctionLifter.h"

#include <davit/Text.h>

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit::marks {
namespace {

using llvm::Function;

/// The symbols that a text of declarations gives ops of its own.
void addDeclaredNames(llvm::StringRef text, llvm::StringSet<> &names) {
  forEachToken(text, [&](llvm::StringRef token, llvm::StringRef symbol) {
    if (const OpInfo *op = symbol.empty() ? nullptr : findOp(token); op && op->has(Trait::TopLevel))
      names.insert(symbol);
  });
}

/// Reports a value that is none of the choices, as given at `place`.
SlotDefault readSlotDefault(Terms &terms, Location place = {}) {
  const std::optional<Attribute> given = terms.module.attributes().find("slots");
  if (!given)
    return SlotDefault::None;
  const SlotDefault choice = llvm::StringSwitch<SlotDefault>(given->text.str())
                                 .Case("private", SlotDefault::Private)
                                 .Case("shared", SlotDefault::Shared)
                                 .Case("ordered", SlotDefault::Ordered)
                                 .Default(SlotDefault::None);
  if (choice == SlotDefault::None)
    terms.diagnostics.error(place,
                            R"(the module's "slots" must be "private", "shared" or "ordered")");
  return choice;
}

void parseDeclarations(Terms &terms) {
  // Linking modules together repeats a text.
  llvm::MapVector<llvm::StringRef, std::string> texts;
  llvm::StringSet<> declared;
  for (llvm::GlobalVariable &global :
       llvm::make_filter_range(terms.host.globals(), isDeclarations)) {
    const std::string place = ("@" + global.getName()).str();
    const std::optional<llvm::StringRef> text = textAt(&global);
    if (global.getSection() != declarationSection)
      terms.diagnostics.error({terms.module.name(place)},
                              "these declarations are for a later format of marks, '" +
                                  global.getSection() + "'; use a newer release");
    else if (!text)
      terms.diagnostics.error({terms.module.name(place)},
                              "a declaration for marks must be a constant string");
    else if (texts.try_emplace(*text, place).second)
      addDeclaredNames(*text, declared);
  }
  for (const auto &[text, place] : texts) {
    terms.declareSymbolsIn(text, declared);
    terms.diagnostics.append(parse(terms.module, text, place));
    if (!terms.diagnostics.failed())
      readSlotDefault(terms, {terms.module.name(place)});
  }
  for (const Op op : llvm::to_vector(terms.module.ops())) {
    llvm::GlobalValue *object = op.is<FuncOp>() || op.is<GlobalOp>()
                                    ? terms.host.getNamedValue(op.symbol().str())
                                    : nullptr;
    if (llvm::isa_and_nonnull<Function, llvm::GlobalVariable>(object))
      terms.callee(*llvm::cast<llvm::GlobalObject>(object));
  }
}

/// Null unless the function has what cannot be lifted: the funclets of Windows.
const llvm::Instruction *findFunclet(const Function &function) {
  for (const llvm::BasicBlock &block : function)
    if (function.hasPersonalityFn() && block.isEHPad() && !block.isLandingPad())
      return &*block.getFirstNonPHIIt();
  return nullptr;
}

/// The functions with marks. Those that call OpenMP's routines get a new body too, since such a
/// call must reach the runtime that knows Davit's threads.
llvm::DenseSet<Function *> findRewritten(Terms &terms) {
  llvm::DenseSet<Function *> found;
  for (Function &callee : terms.host) {
    const Kind kind = kindOf(callee);
    if (kind == Kind::None && !(callee.isDeclaration() && isOpenMpRoutine(callee.getName())))
      continue;
    callee.removeDeadConstantUsers();
    for (llvm::Use &use : callee.uses()) {
      auto *user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      const auto refuse = [&](const llvm::Twine &message) {
        terms.diagnostics.error(user ? terms.locate(*user) : Location(),
                                "'" + callee.getName() + "' " + message);
      };
      if (kind == Kind::Unknown)
        refuse("is no mark of format 1; a later format needs a newer release");
      else if (kind != Kind::None && (!user || kindOf(*user) == Kind::None ||
                                      !llvm::cast<llvm::CallBase>(user)->isCallee(&use)))
        refuse("is a mark, so it can only be called");
      else if (user && (kind != Kind::None || !findFunclet(*user->getFunction())))
        found.insert(user->getFunction());
    }
  }
  return found;
}

Linkage linkageOf(const Function &function) {
  return function.hasLocalLinkage()                                ? Linkage::Internal
         : function.isInterposable() && function.isWeakForLinker() ? Linkage::Weak
         : function.hasExternalLinkage()                           ? Linkage::External
                                                                   : Linkage::LinkonceOdr;
}

void numberLabels(Function &function, Origins &origins) {
  for (llvm::BasicBlock &block : function)
    if (llvm::BlockAddress *address = llvm::BlockAddress::lookup(&block))
      origins.labels.insert(
          {address, llvm::ConstantExpr::getIntToPtr(
                        llvm::ConstantInt::get(function.getContext(),
                                               llvm::APInt(64, origins.labels.size() + 1)),
                        address->getType())});
}

} // namespace

bool isDeclarations(const llvm::GlobalVariable &global) {
  return global.getSection().starts_with(declarationSection.drop_back());
}

void liftModule(Terms &terms) {
  parseDeclarations(terms);
  const llvm::DenseSet<Function *> rewritten = findRewritten(terms);
  if (terms.diagnostics.failed())
    return;
  const SlotDefault byDefault = readSlotDefault(terms);
  for (Function &function : terms.host) {
    if (rewritten.contains(&function)) {
      terms.callee(function);
      numberLabels(function, terms.origins);
    }
  }

  for (size_t i = 0; i < terms.bodies.size(); ++i) {
    Function &function = *terms.bodies[i];
    const auto op = terms.module.lookup(terms.symbol(function)).as<FuncOp>();
    const llvm::Instruction *funclet = findFunclet(function);
    if (funclet && rewritten.contains(&function))
      terms.error(*funclet, "a function with marks cannot handle exceptions by funclets");
    // Any other function that is left out counts as unknown code.
    if (funclet || !terms.origins.symbols.contains(op.name().word()) ||
        (!rewritten.contains(&function) &&
         llvm::any_of(function, std::mem_fn(&llvm::BasicBlock::hasAddressTaken))))
      continue;
    FuncOperands operands = op.operands();
    operands.linkage = linkageOf(function);
    Builder(terms.module).update(op, operands.state());
    liftBody(function, op, byDefault, terms);
    if (rewritten.contains(&function))
      terms.origins.rewritten.push_back(op);
  }
}

std::vector<llvm::WeakVH> findTexts(llvm::Module &host) {
  std::vector<llvm::WeakVH> texts;
  for (llvm::GlobalVariable &global : llvm::make_filter_range(host.globals(), isDeclarations))
    texts.emplace_back(&global);
  for (Function &callee : host)
    if (kindOf(callee) == Kind::Begin || kindOf(callee) == Kind::Mark)
      for (llvm::User *user : callee.users())
        if (auto *mark = llvm::dyn_cast<llvm::CallBase>(user); mark && textOf(*mark))
          texts.emplace_back(llvm::getUnderlyingObject(mark->getArgOperand(textArgumentOf(*mark))));
  return texts;
}

void eraseMarks(llvm::Module &host, llvm::ArrayRef<llvm::WeakVH> texts) {
  for (Function &callee : llvm::make_early_inc_range(host))
    if (kindOf(callee) != Kind::None)
      callee.eraseFromParent();
  if (llvm::any_of(host.globals(), isDeclarations))
    llvm::removeFromUsedLists(host, [](llvm::Constant *used) {
      const auto *global = llvm::dyn_cast<llvm::GlobalVariable>(used);
      return global && isDeclarations(*global);
    });
  for (llvm::Value *text : texts) {
    auto *global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(text);
    if (!global)
      continue;
    global->removeDeadConstantUsers();
    if (global->use_empty() && (global->isDiscardableIfUnused() || isDeclarations(*global)))
      global->eraseFromParent();
    else if (isDeclarations(*global))
      global->setSection("");
  }
}

} // namespace davit::marks
