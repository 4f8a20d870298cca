// dvt-to-marks: writes a `.dvt` module as marked LLVM IR, in one of the styles of Style.h.

#include "tests/marker/Marker.h"

#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace davit;
using namespace davit::marker;
namespace cl = llvm::cl;

namespace {

cl::OptionCategory category("dvt-to-marks");
const cl::cat ours(category);
const auto habits = cl::values(
    clEnumValN(Habit::Spill, "spill", "keep values in slots"),
    clEnumValN(Habit::Variables, "variables", "pass loop variables, not placeholders"),
    clEnumValN(Habit::Flags, "flags", "branch on the flags of cancellation"),
    clEnumValN(Habit::Implicit, "implicit", "leave captures of target regions to Davit"),
    clEnumValN(Habit::Combine, "combine", "put nested constructs into one mark"),
    clEnumValN(Habit::Constants, "constants", "pass constants as arguments"),
    clEnumValN(Habit::Arrows, "arrows", "write '%0 -> %0' in full"),
    clEnumValN(Habit::Bodies, "bodies", "write the bodies of atomic updates in the text"));

cl::opt<std::string> input(cl::Positional, cl::init("-"), cl::desc("FILE.dvt"), ours);
cl::opt<Slots> slots("slots", cl::desc("How slots are declared"), ours,
                     cl::values(clEnumValN(Slots::InPlace, "in-place", "by where they stand"),
                                clEnumValN(Slots::Recorded, "recorded", "by <davit/Marks.h>"),
                                clEnumValN(Slots::Lifetime, "lifetime", "by lifetime markers"),
                                clEnumValN(Slots::Default, "default", "by the module's default"),
                                clEnumValN(Slots::Ordered, "ordered", "by their order")));
cl::bits<Habit> always("with", cl::desc("Habits of all functions"), cl::CommaSeparated, habits,
                       ours);
cl::bits<Habit> never("without", cl::desc("Habits of none"), cl::CommaSeparated, habits, ours);
cl::opt<unsigned> seed("habit-seed", cl::desc("Draws the other habits"), ours);
cl::opt<std::string> mpi("mpi", cl::desc("The MPI implementation"), ours);
cl::opt<bool> lines("g", cl::desc("Emit line tables"), ours);
cl::opt<bool> unmarked("unmarked", ours,
                       cl::desc("Write only the ops and clauses that the module gives no mark"));

void printUnmarked(const Coverage &coverage) {
  for (const OpInfo &op : llvm::make_filter_range(allOps(), isMarked)) {
    llvm::SmallVector<std::string> entries{std::string(op.name)};
    for (const ClauseInfo &clause : op.clauses)
      entries.push_back(std::string(op.name) + " " + std::string(clause.keyword));
    for (const std::string &entry : entries)
      if (!coverage.contains(entry))
        llvm::outs() << entry << "\n";
  }
}

} // namespace

int main(int argc, char **argv) {
  const llvm::InitLLVM init(argc, argv);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "Writes a .dvt module as marked LLVM IR.\n");
  const llvm::ExitOnError check("dvt-to-marks: " + input + ": ");
  const auto source = check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(input)));

  Module module;
  llvm::LLVMContext context;
  llvm::Module output(input, context);
  Coverage coverage;
  Diagnostics found = parse(module, source->getBuffer(), input);
  if (!mpi.empty())
    module.setAttribute("MPI:Implementation", mpi);
  if (!found.failed())
    found = verify(module);
  if (!found.failed())
    found = markModule(module, output, {slots, always.getBits(), never.getBits(), seed},
                       {.debugInfo = lines}, coverage);
  if (found.failed()) {
    llvm::errs() << found.str();
    return 1;
  }
  if (unmarked)
    printUnmarked(coverage);
  else
    llvm::outs() << output;
}
