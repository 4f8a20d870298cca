// davit-tblgen: the TableGen backend that turns op definitions into C++ and documentation.

#include "ir/gen/Model.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/TableGen/Main.h>
#include <llvm/TableGen/TableGenBackend.h>

namespace {

using namespace davit::gen;
using Option = llvm::TableGen::Emitter::Opt;

template <void (*Emit)(const Model &, llvm::raw_ostream &)>
void run(const llvm::RecordKeeper &records, llvm::raw_ostream &os) {
  Emit(Model(records), os);
}

} // namespace

int main(int argc, char **argv) {
  const llvm::InitLLVM init(argc, argv);
  [[maybe_unused]] const Option options[] = {
      {"gen-enums", run<emitEnums>, "Enums, op codes, clause codes and traits"},
      {"gen-decls", run<emitDeclarations>, "Operand structs and views"},
      {"gen-builder", run<emitBuilderMethods>, "The builder's methods"},
      {"gen-defs", run<emitDefinitions>, "The definitions of both"},
      {"gen-tables", run<emitTables>, "The tables that describe each op"},
      {"gen-list", run<emitOpList>, "One macro call for each op"},
      {"gen-reference", run<emitReference>, "The manual's op reference"}};
  llvm::cl::ParseCommandLineOptions(argc, argv);
  return llvm::TableGenMain(argv[0], llvm::MultiFileTableGenMainFn());
}
