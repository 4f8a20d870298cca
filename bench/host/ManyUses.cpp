// A host that lowers one fragment in place, which uses very many of the host's values.
//
//   davit-bench-uses COUNT OUTPUT.ll

#include <davit/Lower.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

int main(int argc, char **argv) {
  unsigned count = 0;
  if (argc != 3 || llvm::StringRef(argv[1]).getAsInteger(10, count)) {
    llvm::errs() << "usage: davit-bench-uses COUNT OUTPUT.ll\n";
    return 2;
  }
  llvm::LLVMContext context;
  llvm::Module module("host", context);
  llvm::IRBuilder<> host(context);
  auto *function = llvm::Function::Create(llvm::FunctionType::get(host.getVoidTy(), false),
                                          llvm::Function::ExternalLinkage, "work", module);
  host.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  llvm::SmallVector<llvm::Value *> slots;
  while (slots.size() < count)
    slots.push_back(host.CreateAlloca(host.getInt64Ty()));

  const davit::Diagnostics found = davit::lowerInPlace(host, [&](davit::Fragment &fragment) {
    for (llvm::Value *slot : slots)
      fragment.createStore(fragment.i64(1), fragment.use(slot));
    fragment.createBarrier();
  });
  host.CreateRetVoid();
  llvm::errs() << found.str();
  if (found.failed())
    return 1;

  const llvm::ExitOnError check("davit-bench-uses: ");
  check(llvm::writeToOutput(argv[2], [&](llvm::raw_ostream &output) {
    output << module;
    return llvm::Error::success();
  }));
}
