// OpenMP's clauses, each declared once for all the constructs that take it.

def ProcBind : Enum<["", "primary", "close", "spread"]>;
def ScheduleKind : Enum<["", "static", "dynamic", "guided", "auto", "runtime"]>;
def ScheduleModifier : Enum<["", "monotonic", "nonmonotonic"]>;
def ReductionModifier : Enum<["", "inscan", "task"]>;
def OrderModifier : Enum<["", "reproducible", "unconstrained"]>;
def Binding : Enum<["", "teams", "parallel", "thread"]>;
def DependKind : Enum<["", "in", "out", "inout", "mutexinoutset", "inoutset", "depobj",
                       "all_memory"]>;
def DoacrossKind : Enum<["", "source", "sink"]>;
def UnrollKind : Enum<["", "heuristic", "full", "partial"]>;
def CancelKind : Enum<["", "parallel", "loop", "sections", "taskgroup"]>;

defvar Privatizers = ArrayOf<SymbolOf<"omp.private">>;
defvar Reducers = ArrayOf<SymbolOf<"omp.declare_reduction">>;
defvar Copiers = ArrayOf<SymbolOf<"omp.private func">>;
defvar Variables = Operands<Pointer, OfOperand>;

// Data sharing.
def PrivateClause : Clause<"private",
  (fields Privatizers:$privateSyms, Operands<Recipe, OfOperand>:$privateVars,
          Keyword<"barrier">:$privateBarrier),
  "(<$privateBarrier: >{$privateSyms $privateVars -> %})",
  "Private and firstprivate variables. With `barrier`, the team waits until all have their copies.">;
def LastprivateClause : Clause<"lastprivate",
  (fields Privatizers:$lastprivateSyms, Variables:$lastprivateVars,
          ArrayOf<Keyword<"conditional">>:$lastprivateConditional),
  "({<$lastprivateConditional: >$lastprivateSyms $lastprivateVars -> %})",
  "Private variables that the last iteration or section copies out; with `conditional`, the last "
  "one that stores to the variable.">;
def LinearClause : Clause<"linear",
  (fields ArrayOf<TypeAttr>:$linearTypes, Variables:$linearVars, Operands<AnyInt>:$linearSteps),
  "({$linearTypes $linearVars: $linearSteps -> %})",
  "Integer variables (or pointers, stepping in bytes) that advance with the iterations.">;
def ReductionClause : Clause<"reduction",
  (fields Reducers:$reductionSyms, Variables:$reductionVars, ReductionModifier:$reductionModifier),
  "(<$reductionModifier: >{$reductionSyms $reductionVars -> %})",
  "Private variables that are combined into the original at the end.">;
def TaskReductionClause : Clause<"task_reduction",
  (fields Reducers:$taskReductionSyms, Variables:$taskReductionVars),
  "({$taskReductionSyms $taskReductionVars -> %})", "Reductions among the tasks of the group.">;
def InReductionClause : Clause<"in_reduction",
  (fields Reducers:$inReductionSyms, Variables:$inReductionVars),
  "({$inReductionSyms $inReductionVars -> %})", "Takes part in an enclosing task reduction.">;
def AllocateClause : Clause<"allocate",
  (fields Operands<AnyInt>:$allocators, Operands<Pointer>:$allocateVars,
          ArrayOf<PositiveAttr>:$allocateAligns),
  "({$allocators: $allocateVars< align $allocateAligns>})",
  "Takes the private copies of these variables from an OpenMP allocator.">;
def CopyinClause : Clause<"copyin", (fields Copiers:$copyinSyms, Operands<Pointer>:$copyinVars),
  "({$copyinSyms $copyinVars})",
  "Copies the primary thread's threadprivate globals to the team, each by a privatizer or by a "
  "function of (destination, source).">;
def CopyprivateClause : Clause<"copyprivate",
  (fields Copiers:$copyprivateSyms, Operands<Pointer>:$copyprivateVars),
  "({$copyprivateSyms $copyprivateVars})",
  "Copies the executing thread's variables to the team, each by a privatizer or by a function of "
  "(destination, source).">;

// Teams of threads.
def IfClause : Clause<"if", (fields Operand<I1>:$ifExpr), "($ifExpr)", "OpenMP's `if`.">;
def NowaitClause : Clause<"nowait", (fields Flag:$nowait), "", "Does not wait at the end.">;
def NumThreadsClause : Clause<"num_threads", (fields Operand<AnyInt>:$numThreads), "($numThreads)",
  "The size of the team.">;
def ProcBindClause : Clause<"proc_bind", (fields ProcBind:$procBind), "($procBind)",
  "How threads are placed.">;
def NumTeamsClause : Clause<"num_teams",
  (fields Operand<AnyInt>:$numTeams, Operand<AnyInt>:$numTeamsLower),
  "($numTeams< min $numTeamsLower>)", "The most teams, and the fewest.">;
def ThreadLimitClause : Clause<"thread_limit", (fields Operand<AnyInt>:$threadLimit),
  "($threadLimit)", "The most threads in a team.">;
def FilterClause : Clause<"filter", (fields Operand<AnyInt>:$filter), "($filter)",
  "The thread that runs the region.">;

// Loops.
def ScheduleClause : Clause<"schedule",
  (fields ScheduleKind:$schedule, Operand<AnyInt>:$chunk, ScheduleModifier:$scheduleModifier,
          Keyword<"simd">:$scheduleSimd),
  "(<$scheduleModifier: ><$scheduleSimd: >$schedule<, $chunk>)",
  "How iterations are shared among threads.">;
def DistScheduleClause : Clause<"dist_schedule",
  (fields Flag:$distSchedule, Operand<AnyInt>:$distChunk), "(static<, $distChunk>)",
  "How iterations are shared among teams.">;
def OrderClause : Clause<"order", (fields Flag:$concurrent, OrderModifier:$orderModifier),
  "(<$orderModifier: >concurrent)", "Iterations may run in any order.">;
def OrderedClause : Clause<"ordered", (fields Flag:$ordered, PositiveAttr:$orderedLoops),
  "<($orderedLoops)>", "The loop has ordered regions or, with a count of loops, doacross waits.">;
def BindClause : Clause<"bind", (fields Binding:$bind), "($bind)", "Who shares the iterations.">;
def InclusiveBoundsClause : Clause<"inclusive", (fields Flag:$inclusive), "",
  "The upper bounds are iterations too, as in Fortran.">;
def UnsignedClause : Clause<"unsigned", (fields Flag:$isUnsigned), "",
  "The bounds are unsigned. Steps are always signed.">;
def CollapseClause : Clause<"collapse", (fields PositiveAttr:$collapse), "($collapse)",
  "How many outer loops the wrappers share out; by default all, or with `tile` all the loops "
  "over tiles.">;
def TileClause : Clause<"tile", (fields Operands<AnyInt>:$tileSizes), "({$tileSizes})",
  "Runs the outer loops tile by tile.">;
def UnrollClause : Clause<"unroll", (fields UnrollKind:$unroll, PositiveAttr:$unrollFactor),
  "($unroll<, $unrollFactor>)", "Unrolls the innermost loop.">;
def SafelenClause : Clause<"safelen", (fields PositiveAttr:$safelen), "($safelen)",
  "The most iterations that may run together.">;
def SimdlenClause : Clause<"simdlen", (fields PositiveAttr:$simdlen), "($simdlen)",
  "The preferred number of lanes.">;
def AlignedClause : Clause<"aligned",
  (fields Operands<Pointer>:$alignedVars, ArrayOf<PositiveAttr>:$alignments),
  "({$alignedVars: $alignments})", "Pointers that are aligned to so many bytes.">;
def NontemporalClause : Clause<"nontemporal", (fields Operands<Pointer>:$nontemporalVars),
  "({$nontemporalVars})", "Accesses through these pointers will not be reused soon.">;
def InclusiveClause : Clause<"inclusive", (fields Operands<Pointer>:$inclusiveVars),
  "({$inclusiveVars})", "The code before feeds the scan; the code after sees this iteration too.">;
def ExclusiveClause : Clause<"exclusive", (fields Operands<Pointer>:$exclusiveVars),
  "({$exclusiveVars})", "The code before sees the earlier iterations; the code after feeds the scan.">;
def SimdLevelClause : Clause<"simd", (fields Flag:$simd), "", "Orders the lanes of a simd loop.">;
def ThreadsLevelClause : Clause<"threads", (fields Flag:$threads), "",
  "Orders the threads, which is the default without `simd`.">;

// Tasks.
def DependClause : Clause<"depend",
  (fields ArrayOf<DependKind>:$dependKinds, Operands<Pointer>:$dependVars),
  "({$dependKinds: $dependVars})", "Dependences on sibling tasks. `all_memory` takes `null`.">;
def FinalClause : Clause<"final", (fields Operand<I1>:$finalExpr), "($finalExpr)",
  "Descendant tasks run at once.">;
def UntiedClause : Clause<"untied", (fields Flag:$untied), "", "Any thread may resume the task.">;
def MergeableClause : Clause<"mergeable", (fields Flag:$mergeable), "",
  "An undeferred task may share its creator's data.">;
def PriorityClause : Clause<"priority", (fields Operand<AnyInt>:$priority), "($priority)",
  "A hint for the order in which tasks run.">;
def DetachClause : Clause<"detach", (fields Operand<Pointer>:$event), "($event)",
  "Stores an event handle there; the task completes once that is fulfilled.">;
def GrainsizeClause : Clause<"grainsize",
  (fields Operand<AnyInt>:$grainsize, Keyword<"strict">:$grainsizeStrict),
  "(<$grainsizeStrict: >$grainsize)", "Iterations for each task.">;
def NumTasksClause : Clause<"num_tasks",
  (fields Operand<AnyInt>:$numTasks, Keyword<"strict">:$numTasksStrict),
  "(<$numTasksStrict: >$numTasks)", "The number of tasks.">;
def NogroupClause : Clause<"nogroup", (fields Flag:$nogroup), "", "Does not wait for the tasks.">;

// Synchronization.
def HintClause : Clause<"hint", (fields IntegerAttr:$hint), "($hint)",
  "A sum of `omp_sync_hint_t` values.">;
def MemoryOrderClause : Clause<"memory_order", (fields MemoryOrder:$memoryOrder), "($memoryOrder)",
  "The memory order; by default that of `omp.requires`, or `relaxed`.">;
def FailClause : Clause<"fail", (fields MemoryOrder:$failOrder), "($failOrder)",
  "The memory order when the comparison fails.">;
def CaptureNewClause : Clause<"capture_new", (fields Flag:$captureNew), "",
  "The result is the value after the update.">;
