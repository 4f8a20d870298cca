// OpenMP ops in a shape that has no counterpart in the IR.

"omp.declare_reduction"() <{sym_name = "r", type = !llvm.ptr}> ({
// error@+1: the 'alloc' region of a reduction may only reserve one variable of fixed size
  "llvm.call"() <{callee = @f}> : () -> ()
}, {}, {}, {}, {}, {}) : () -> ()
// -----
"omp.declare_reduction"() <{sym_name = "r", type = !llvm.ptr}> ({
}, {}, {}, {}, {}, {}) : () -> ()
"llvm.func"() <{function_type = !llvm.func<void (!llvm.ptr)>, sym_name = "f"}> ({
^bb0(%p: !llvm.ptr):
  // error@+1: a reduction is by reference exactly if its type is a pointer
  "omp.loop"(%p) <{operandSegmentSizes = array<i32: 0, 1>, reduction_byref = array<i1: false>, reduction_syms = [@r]}> ({}) : (!llvm.ptr) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (!llvm.ptr)>, sym_name = "f"}> ({
^bb0(%p: !llvm.ptr):
  // error@+1: the region of an atomic update must have one argument
  "omp.atomic.update"(%p) ({}) : (!llvm.ptr) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: an atomic capture must hold a read and an update, or a read and then a write
  "omp.atomic.capture"() ({}) : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (!llvm.ptr, !llvm.ptr, i32)>, sym_name = "f"}> ({
^bb0(%p: !llvm.ptr, %q: !llvm.ptr, %n: i32):
  // error@+1: both halves of an atomic capture must access the same variable
  "omp.atomic.capture"() ({
    "omp.atomic.read"(%p, %q) <{element_type = i32}> : (!llvm.ptr, !llvm.ptr) -> ()
    "omp.atomic.write"(%q, %n) : (!llvm.ptr, i32) -> ()
    "omp.terminator"() : () -> ()
  }) : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  // error@+1: expected a source, or sinks with one value for each loop
  "omp.ordered"(%n) <{doacross_depend_type = #omp<clause_depend(dependsink)>, doacross_num_loops = 2}> : (i32) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  // error@+1: a canonical loop needs an integer trip count and a body
  "omp.canonical_loop"(%n) ({}) : (i32) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  %a = "omp.new_cli"() : () -> !omp.cli
  // error@+1: 'omp.unroll_heuristic' is supported only on a loop that is written out before it
  "omp.unroll_heuristic"(%a) : (!omp.cli) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  %a = "omp.new_cli"() : () -> !omp.cli
  "omp.canonical_loop"(%n, %a) ({
  ^bb0(%ia: i32):
    "omp.terminator"() : () -> ()
  }) : (i32, !omp.cli) -> ()
  // error@+1: expected one tile size for each loop
  "omp.tile"(%a) <{operandSegmentSizes = array<i32: 0, 1, 0>}> : (!omp.cli) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  %a = "omp.new_cli"() : () -> !omp.cli
  %b = "omp.new_cli"() : () -> !omp.cli
  "omp.canonical_loop"(%n, %a) ({
  ^bb0(%ia: i32):
    "omp.terminator"() : () -> ()
  }) : (i32, !omp.cli) -> ()
  "omp.canonical_loop"(%n, %b) ({
  ^bb0(%ib: i32):
    "omp.terminator"() : () -> ()
  }) : (i32, !omp.cli) -> ()
  // error@+1: the loops to tile must be perfectly nested
  "omp.tile"(%a, %b, %n, %n) <{operandSegmentSizes = array<i32: 0, 2, 2>}> : (!omp.cli, !omp.cli, i32, i32) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  // error@+1: bounds need an integer upper bound or extent
  %b = "omp.map.bounds"(%n) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>}> : (i32) -> !omp.map_bounds_ty
}) : () -> ()
