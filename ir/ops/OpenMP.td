// OpenMP's constructs, apart from those that offload.

def Construct : Trait<"is an OpenMP directive">;
def Outlined : Trait<"its body becomes a function of its own">;
def LoopWrapper : Trait<"its body is one `omp.loop_nest` or one further wrapper">;

def Requirement : BitEnum<["reverse_offload", "unified_address", "unified_shared_memory",
                           "dynamic_allocators"]>;
def ErrorSeverity : Enum<["fatal", "warning"]>;

def FirstprivateClause : Clause<"firstprivate", (fields Flag:$firstprivate), "",
  "Each copy starts with the original's value.">;
def ByValueClause : Clause<"by_value", (fields Flag:$byValue), "",
  "The variable is a value of the type, not the address of one.">;
def ByRefClause : Clause<"by_ref", (fields Flag:$byRef), "",
  "The regions take addresses and work in place.">;

def PrivateOp : Op<"omp.private", "How to make a private copy. Davit provides memory for the type. "
    "`init(original, own)` prepares it, `copy(from, to)` assigns (by default bit by bit) and "
    "`dealloc(own)` releases. `init` and `copy` may yield what stands for the copy from then on."> {
  let members = (fields SymbolName:$name, TypeAttr:$type);
  let format = "$name : $type";
  let clauses = [FirstprivateClause, ByValueClause];
  let regions = [Region<"init", [SameOrPointer, SameOrPointer], true>,
                 Region<"copy", [SameOrPointer, SameOrPointer], true>,
                 Region<"dealloc", [SameOrPointer], true>];
  let traits = [TopLevel, Isolated];
}

def DeclareReductionOp : Op<"omp.declare_reduction", "How to reduce. `init(original, own)` yields "
    "the identity, `combiner(into, from)` yields the combination, `atomic(into, from)` combines "
    "in memory atomically, and `cleanup(own)` releases. Without `by_ref`, `init`, `combiner` and "
    "`cleanup` take values, and `own` in `init` is poison. `key(variable)` yields the address by "
    "which task reductions know the variable, where that is not its own: a descriptor's data."> {
  let members = (fields SymbolName:$name, TypeAttr:$type);
  let format = "$name : $type";
  let clauses = [ByRefClause];
  let regions = [Region<"init", [SameOrPointer, SameOrPointer]>,
                 Region<"combiner", [SameOrPointer, SameOrPointer]>,
                 Region<"atomic", [Pointer, Pointer], true>,
                 Region<"cleanup", [SameOrPointer], true>,
                 Region<"key", [Pointer], true>];
  let traits = [TopLevel, Isolated];
}

def RequiresOp : Op<"omp.requires", "What the program needs of devices, and the default memory "
                                    "order of its atomics."> {
  let members = (fields Requirement:$requirements);
  let format = "<$requirements>";
  let clauses = [MemoryOrderClause];
  let traits = [TopLevel];
}

class Directive<string name, string doc, list<Clause> taken = []> : Op<"omp." # name, doc> {
  let clauses = taken;
  let traits = [Construct];
}
class Structured<string name, string doc, list<Clause> taken = [], list<Trait> more = []>
    : Directive<name, doc, taken> {
  let regions = [Body];
  let traits = [Construct] # more;
}

def ParallelOp : Structured<"parallel", "Runs the body on a new team of threads.",
  [IfClause, NumThreadsClause, ProcBindClause, PrivateClause, ReductionClause, CopyinClause,
   AllocateClause], [Outlined]>;
def TeamsOp : Structured<"teams", "Runs the body on the first thread of each team of a league.",
  [IfClause, NumTeamsClause, ThreadLimitClause, PrivateClause, ReductionClause, AllocateClause],
  [Outlined]>;

// Worksharing.
def SectionsOp : Structured<"sections", "Shares out the `omp.section` ops that make up its body.",
  [PrivateClause, LastprivateClause, ReductionClause, AllocateClause, NowaitClause]>;
def SectionOp : Structured<"section", "One section.">;
def SingleOp : Structured<"single", "Runs the body on one thread of the team.",
  [PrivateClause, CopyprivateClause, AllocateClause, NowaitClause]>;
def ScopeOp : Structured<"scope", "Runs the body on every thread, with variables of its own.",
  [PrivateClause, ReductionClause, AllocateClause, NowaitClause]>;
def MasterOp : Structured<"master", "Runs the body on the primary thread.">;
def MaskedOp : Structured<"masked", "Runs the body on one chosen thread.", [FilterClause]>;

// Loops.
def LoopNestOp : Op<"omp.loop_nest", "A rectangular nest of counted loops, outermost first. "
    "Wrappers say who runs which iterations; with none the loops run in order."> {
  let members = (fields Operands<Row, OfOperand>:$lowerBounds, Operands<Row>:$upperBounds,
                        Operands<Row>:$steps);
  let format = "{%: = $lowerBounds to $upperBounds step $steps}";
  let clauses = [InclusiveBoundsClause, UnsignedClause, CollapseClause, TileClause, UnrollClause];
  let regions = [Body];
}
def WsloopOp : Structured<"wsloop", "Shares iterations among the threads of the team.",
  [ScheduleClause, OrderClause, OrderedClause, PrivateClause, LastprivateClause, LinearClause,
   ReductionClause, AllocateClause, NowaitClause], [LoopWrapper]>;
def SimdOp : Structured<"simd", "Lets iterations run in the lanes of vectors.",
  [IfClause, SafelenClause, SimdlenClause, AlignedClause, NontemporalClause, OrderClause,
   PrivateClause, LastprivateClause, LinearClause, ReductionClause], [LoopWrapper]>;
def DistributeOp : Structured<"distribute", "Shares iterations among the teams of the league.",
  [DistScheduleClause, OrderClause, PrivateClause, LastprivateClause, AllocateClause],
  [LoopWrapper]>;
def LoopOp : Structured<"loop", "Runs iterations in any order, shared as `bind` says or else as "
                                "the enclosing construct suggests.",
  [BindClause, OrderClause, PrivateClause, LastprivateClause, ReductionClause], [LoopWrapper]>;
def ScanOp : Directive<"scan", "Splits the body of a loop that has `inscan` reductions.",
  [InclusiveClause, ExclusiveClause]>;
def OrderedOp : Structured<"ordered", "Runs the body in the order of the iterations.",
  [ThreadsLevelClause, SimdLevelClause]>;
def DoacrossOp : Directive<"doacross", "`source` announces this iteration. `sink` waits for the "
    "iteration with the given values of the loop variables, if there is one."> {
  let members = (fields DoacrossKind:$kind, Operands<AnyInt>:$iteration);
  let format = "$kind<({$iteration})>";
}

// Tasks.
def TaskOp : Structured<"task", "Makes the body a task.",
  [IfClause, FinalClause, UntiedClause, MergeableClause, PriorityClause, DetachClause, DependClause,
   PrivateClause, InReductionClause, AllocateClause], [Outlined]>;
def TaskloopOp : Structured<"taskloop", "Shares iterations among new tasks.",
  [IfClause, FinalClause, UntiedClause, MergeableClause, PriorityClause, GrainsizeClause,
   NumTasksClause, NogroupClause, PrivateClause, LastprivateClause, ReductionClause,
   InReductionClause, AllocateClause], [LoopWrapper, Outlined]>;
def TaskgroupOp : Structured<"taskgroup", "Waits for the tasks made in the body, and theirs.",
  [TaskReductionClause, AllocateClause]>;
def TaskwaitOp : Directive<"taskwait", "Waits for child tasks: all, or those it depends on.",
  [DependClause, NowaitClause]>;
def TaskyieldOp : Directive<"taskyield", "Lets another task run.">;
def DepobjOp : Directive<"depobj", "Sets the pointer-sized depend object at `object`: to a new "
    "dependence on `address`, to another kind, or with neither, destroys it."> {
  let members = (fields Operand<Pointer>:$object, DependKind:$kind, Operand<Pointer>:$address);
  let format = "$object<, $kind><: $address>";
}

// Synchronization.
def BarrierOp : Directive<"barrier", "Waits for the whole team.">;
def CriticalOp : Structured<"critical", "One thread at a time, among regions of the same name.",
                            [HintClause]> {
  let members = (fields StringAttr:$lockName);
  let format = "<$lockName>";
}
def FlushOp : Directive<"flush", "Orders this thread's accesses, to all memory even with a list.",
                        [MemoryOrderClause]> {
  let members = (fields Operands<Pointer>:$variables);
  let format = "<({$variables})>";
}
def CancelOp : Directive<"cancel", "Cancels the innermost construct of the kind.", [IfClause]> {
  let members = (fields CancelKind:$kind);
  let format = "$kind";
}
def CancellationPointOp : Directive<"cancellation_point", "Leaves the construct if cancelled."> {
  let members = (fields CancelKind:$kind);
  let format = "$kind";
}
def ErrorOp : Directive<"error", "Reports a message at run time, and if fatal ends the program."> {
  let members = (fields ErrorSeverity:$severity, Operand<Pointer>:$message);
  let format = "$severity, $message";
}

defvar AtomicClauses = [MemoryOrderClause, HintClause];
def AtomicReadOp : Directive<"atomic.read", "Reads a value of any size.", AtomicClauses> {
  let members = (fields TypeAttr:$type, Operand<Pointer>:$address);
  let format = "$type, $address";
  let result = Same;
}
def AtomicWriteOp : Directive<"atomic.write", "Writes a value of any size.", AtomicClauses> {
  let members = (fields Operand<AnyType>:$value, Operand<Pointer>:$address);
  let format = "$value, $address";
}
def AtomicUpdateOp : Structured<"atomic.update", "Replaces a value by what the body yields, and "
    "gives the old one. The body may run several times.", [CaptureNewClause] # AtomicClauses> {
  let members = (fields TypeAttr:$type, Operand<Pointer, Same>:$address);
  let format = "$type, $address -> %";
  let result = Same;
}
def AtomicCompareOp : Directive<"atomic.compare", "Stores `desired` if the value equals "
    "`expected` as a number. Gives the old value and whether it did.",
    [WeakClause, FailClause] # AtomicClauses> {
  let members = (fields Operand<Pointer>:$address, Operand<Same>:$expected, Operand<Same>:$desired);
  let format = "$address, $expected, $desired";
  let result = Pair;
}

def ThreadprivateOp : Op<"omp.threadprivate", "The address of this thread's copy of a global."> {
  let members = (fields Operand<Pointer>:$variable);
  let format = "$variable";
  let result = Pointer;
}
