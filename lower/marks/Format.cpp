#include "lower/marks/Format.h"

#include "ir/text/Lexer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace davit::marks {
namespace {

constexpr llvm::StringLiteral prefix = "__davit_v";
/// In the order of `Kind`, from `Begin`.
constexpr llvm::StringLiteral names[] = {"1_begin", "1_end", "1_mark", "1_value", "1_slots"};

} // namespace

std::string nameOf(Kind kind) {
  assert(kind != Kind::None && kind != Kind::Unknown && "only marks have names");
  return (prefix + names[unsigned(kind) - 1]).str();
}

Kind kindOf(const llvm::Function &callee) {
  llvm::StringRef name = callee.getName();
  if (!name.consume_front(prefix) || name.empty() || !llvm::isDigit(name[0]))
    return Kind::None;
  for (const auto [index, known] : llvm::enumerate(names))
    if (name.consume_front(known))
      return name.empty() || name[0] == '_' || name[0] == '.' ? Kind(index + 1) : Kind::Unknown;
  return Kind::Unknown;
}

Kind kindOf(const llvm::Instruction &instruction) {
  if (!llvm::isa<llvm::CallInst, llvm::InvokeInst>(instruction))
    return Kind::None;
  const auto *callee =
      llvm::dyn_cast<llvm::Function>(llvm::cast<llvm::CallBase>(instruction).getCalledOperand());
  return callee ? kindOf(*callee) : Kind::None;
}

llvm::AllocaInst *idSlotOf(const llvm::CallBase &mark) {
  auto *id = mark.arg_empty() ? nullptr : llvm::dyn_cast<llvm::LoadInst>(mark.getArgOperand(0));
  return id ? llvm::dyn_cast<llvm::AllocaInst>(id->getPointerOperand()) : nullptr;
}

unsigned textArgumentOf(const llvm::CallBase &mark) { return kindOf(mark) == Kind::Begin ? 1 : 0; }

std::optional<llvm::StringRef> textAt(const llvm::Value *address) {
  llvm::StringRef text;
  if (!address->getType()->isPointerTy() || !llvm::getConstantStringInfo(address, text))
    return std::nullopt;
  return text;
}

std::optional<llvm::StringRef> textOf(const llvm::CallBase &mark) {
  const unsigned index = textArgumentOf(mark);
  return index < mark.arg_size() ? textAt(mark.getArgOperand(index)) : std::nullopt;
}

void forEachToken(llvm::StringRef text,
                  llvm::function_ref<void(llvm::StringRef, llvm::StringRef)> visit) {
  Diagnostics ignored;
  for (text::Lexer lexer(text, {}, ignored); !lexer.token().is(text::Token::End);) {
    const llvm::StringRef token = lexer.take().text;
    visit(token, lexer.token().is(text::Token::Symbol) ? lexer.contents(lexer.token()) : "");
  }
}

llvm::Value *withoutIdleCasts(llvm::Value *value) {
  // Unreachable code may have a cycle of casts, and no front end stacks more than a few.
  constexpr unsigned mostCasts = 16;
  for (unsigned i = 0; i < mostCasts; ++i) {
    auto *cast = llvm::dyn_cast<llvm::BitCastInst>(value);
    if (!cast || cast->getSrcTy() != cast->getDestTy())
      break;
    value = cast->getOperand(0);
  }
  return value;
}

} // namespace davit::marks
