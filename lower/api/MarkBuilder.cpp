// Emits marks with the host's builder.

#include "ir/Storage.h"
#include "lower/marks/Format.h"
#include "lower/marks/TypeLifter.h"

#include <davit/Marks.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace davit {
namespace {

using marks::Kind;

llvm::CallInst *callMark(llvm::IRBuilderBase &ir, Kind kind, llvm::Type *result,
                         llvm::ArrayRef<llvm::Value *> arguments) {
  std::string name = marks::nameOf(kind);
  if (result && !result->isVoidTy())
    llvm::raw_string_ostream(name) << '.' << *result;
  auto *type = llvm::FunctionType::get(result ? result : ir.getVoidTy(), /*isVarArg=*/true);
  llvm::Module &module = *ir.GetInsertBlock()->getModule();
  llvm::CallInst *call = ir.CreateCall(module.getOrInsertFunction(name, type), arguments);
  call->setDoesNotThrow();
  return call;
}

llvm::CallInst *callWithText(llvm::IRBuilderBase &ir, Kind kind, llvm::Type *result,
                             llvm::Value *id, const Directive &directive) {
  llvm::SmallVector<llvm::Value *> arguments(id ? 1 : 0, id);
  arguments.push_back(ir.CreateGlobalString(directive.text, "mark"));
  llvm::append_range(arguments, directive.arguments);
  return callMark(ir, kind, result, arguments);
}

/// A host may put its first slots, such as those of parameters, after the place where it hoists the
/// later ones. So the search for new slots must look past those.
enum class Search : uint8_t { Stops, GoesOn };

void setDeclared(llvm::Instruction &slot, Search search = Search::Stops) {
  const llvm::SmallVector<llvm::Metadata *, 1> flag(search == Search::GoesOn ? 1 : 0, nullptr);
  slot.setMetadata(marks::declaredKey, llvm::MDNode::get(slot.getContext(), flag));
}

/// Declares here the slots that the host has hoisted since the last begin or end mark. Hosts add
/// them before or after the earlier ones, so the search need not pass those.
void declareNewSlots(llvm::IRBuilderBase &ir) {
  llvm::SmallVector<llvm::Value *> slots;
  const auto search = [&](auto &&instructions, Search afterCode) {
    Search later = Search::Stops;
    for (llvm::Instruction &instruction : instructions) {
      const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (!slot) {
        later = afterCode;
      } else if (const llvm::MDNode *flag = slot->getMetadata(marks::declaredKey)) {
        if (flag->getNumOperands() == 0)
          return;
      } else if (slot->isStaticAlloca()) {
        setDeclared(instruction, later);
        slots.push_back(&instruction);
      }
    }
  };
  llvm::BasicBlock &entry = ir.GetInsertBlock()->getParent()->getEntryBlock();
  const bool isInEntry = ir.GetInsertBlock() == &entry;
  const auto hoisted =
      llvm::make_range(entry.begin(), isInEntry ? ir.GetInsertPoint() : entry.end());
  // Only a function's first mark gets to any code from the front: then a region's id stands there.
  search(hoisted, Search::GoesOn);
  search(llvm::reverse(hoisted), Search::Stops);
  if (!slots.empty())
    callMark(ir, Kind::Slots, nullptr, slots);
}

void addVariables(Directive &directive, llvm::StringRef clause,
                  llvm::ArrayRef<std::pair<llvm::StringRef, llvm::Value *>> variables) {
  for (const auto [index, variable] : llvm::enumerate(variables))
    directive << (index == 0 ? " " + clause + "(@" : ", @") << variable.first << " "
              << variable.second;
  if (!variables.empty())
    directive << ")";
}

} // namespace

Directive &Directive::operator<<(const llvm::Twine &more) { return text += more.str(), *this; }

Directive &Directive::operator<<(llvm::Value *argument) {
  const size_t number = llvm::find(arguments, argument) - arguments.begin();
  if (number == arguments.size())
    arguments.push_back(argument);
  return *this << "%" + llvm::Twine(number);
}

Directive &Directive::operator<<(llvm::Type *type) {
  const Module module;
  const std::function<void(Type)> append = [&](Type part) {
    detail::spellType(part, text, append);
  };
  if (const Type same = marks::TypeLifter(module).exact(type))
    append(same);
  else // the mark is refused, and its message shows the type
    llvm::raw_string_ostream(text) << *type;
  return *this;
}

llvm::Value *MarkedRegion::index(unsigned number) const {
  for (llvm::Value *argument : first->args())
    if (const auto *call = llvm::dyn_cast<llvm::CallInst>(argument);
        call && marks::kindOf(*call) == Kind::Value && number-- == 0)
      return argument;
  return nullptr;
}

llvm::Value *MarkedRegion::end(llvm::IRBuilderBase &ir, llvm::Type *result,
                               llvm::Value *yielded) const {
  declareNewSlots(ir);
  llvm::SmallVector<llvm::Value *, 2> arguments{first->getArgOperand(0)};
  if (yielded)
    arguments.push_back(yielded);
  return callMark(ir, Kind::End, result, arguments);
}

MarkedRegion beginRegion(llvm::IRBuilderBase &ir, const Directive &directive) {
  declareNewSlots(ir);
  llvm::BasicBlock &entry = ir.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::AllocaInst *slot =
      llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(ir.getInt32Ty(), nullptr, "region");
  setDeclared(*slot);
  // Each mark searches the entry block, so that must not grow with the function.
  if (ir.GetInsertBlock() == &entry && ir.GetInsertPoint() == entry.end()) {
    auto *next =
        llvm::BasicBlock::Create(ir.getContext(), "", entry.getParent(), entry.getNextNode());
    ir.CreateBr(next);
    ir.SetInsertPoint(next);
  }
  llvm::Value *id = ir.CreateLoad(ir.getInt32Ty(), slot);
  return MarkedRegion(callWithText(ir, Kind::Begin, nullptr, id, directive));
}

llvm::Value *createMark(llvm::IRBuilderBase &ir, const Directive &directive, llvm::Type *result) {
  return callWithText(ir, Kind::Mark, result, nullptr, directive);
}

llvm::Value *createPlaceholder(llvm::IRBuilderBase &ir, llvm::Type *type) {
  return callMark(ir, Kind::Value, type, {});
}

void declareForMarks(llvm::Module &module, const llvm::Twine &text) {
  llvm::Constant *bytes = llvm::ConstantDataArray::getString(module.getContext(), text.str());
  auto *global = new llvm::GlobalVariable(module, bytes->getType(), /*isConstant=*/true,
                                          llvm::GlobalValue::PrivateLinkage, bytes, "declarations");
  global->setSection(marks::declarationSection);
}

MarkedRegion beginParallelLoop(llvm::IRBuilderBase &ir, llvm::Value *lower, llvm::Value *upper,
                               llvm::Value *step, const LoopClauses &clauses) {
  // The index is the first argument, since a clause may use that of an outer loop.
  llvm::Value *index = createPlaceholder(ir, lower->getType());
  Directive directive{"omp.parallel", {index}};
  if (clauses.ifExpr)
    directive << " if(" << clauses.ifExpr << ")";
  if (clauses.numThreads)
    directive << " num_threads(" << clauses.numThreads << ")";
  directive << " omp.wsloop";
  if (clauses.schedule != ScheduleKind::None || clauses.chunk) {
    const OpInfo &loop = opInfo(OpCode::Wsloop);
    const ScheduleKind kind = std::max(clauses.schedule, ScheduleKind::Static);
    directive << " schedule(" << loop.fields[*loop.findField("schedule")].cases[size_t(kind)];
    if (clauses.chunk)
      directive << ", " << clauses.chunk;
    directive << ")";
  }
  llvm::SmallVector<std::pair<llvm::StringRef, llvm::Value *>> privates, lasts, reductions;
  for (llvm::Value *variable : clauses.privates)
    privates.emplace_back("private", variable);
  for (llvm::Value *variable : clauses.firstprivates)
    if (!llvm::is_contained(clauses.lastprivates, variable))
      privates.emplace_back("firstprivate", variable);
  for (llvm::Value *variable : clauses.lastprivates)
    lasts.emplace_back(
        llvm::is_contained(clauses.firstprivates, variable) ? "firstprivate" : "private", variable);
  for (const auto &[reducer, variable] : clauses.reduction)
    reductions.emplace_back(marks::reducerNames[size_t(reducer)], variable);
  addVariables(directive, "private", privates);
  addVariables(directive, "lastprivate", lasts);
  addVariables(directive, "reduction", reductions);
  return beginRegion(ir, directive << " omp.loop_nest " << index << " = " << lower << " to "
                                   << upper << " step " << step);
}

} // namespace davit
