// How the ABI is chosen.

#include "lower/mpi/Abi.h"

#include <davit/Lower.h>
#include <davit/Text.h>

#include <doctest/doctest.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

using namespace davit;

TEST_CASE("names select an ABI whatever their case and spaces") {
  for (const char *name : {"MPICH", "Intel MPI", "mvapich", "MVAPICH2", "Cray  MPICH"})
    CHECK_EQ(mpi::findAbi(name), &mpi::allAbis().front());
  CHECK_EQ(mpi::findAbi("Open MPI")->key.str(), "openmpi");
  CHECK_EQ(mpi::findAbi("OPENMPI")->key.str(), "openmpi");
  CHECK_EQ(mpi::findAbi(" Abi ")->key.str(), "abi");
  CHECK_EQ(mpi::findAbi("LAM"), nullptr);
}

TEST_CASE("the attribute is read once for a module") {
  // Between any two MPI ops, a host op changes the attribute. No op may notice.
  Module module;
  module.setAttribute("MPI:Implementation", "OpenMPI");
  const int64_t meddle = module.addCallback([&](HostCall &) -> llvm::Value * {
    module.setAttribute("MPI:Implementation", "something else");
    return nullptr;
  });
  constexpr unsigned functions = 100;
  std::string text;
  for (unsigned i = 0; i < functions; ++i)
    text += "func @f" + std::to_string(i) + "() {\n %world = mpi.comm_world\n host " +
            std::to_string(meddle) + " ()\n mpi.barrier %world\n}\n";
  REQUIRE_EQ(parse(module, text, "many.dvt").str(), "");

  llvm::LLVMContext context;
  llvm::Module host("host", context);
  CHECK_EQ(lower(module, host).str(), "");
  CHECK_EQ(module.attributes().find("MPI:Implementation")->text.str().str(), "something else");
  REQUIRE(host.getNamedGlobal("ompi_mpi_comm_world"));
  CHECK_EQ(host.getNamedGlobal("ompi_mpi_comm_world")->getNumUses(), functions);
}
