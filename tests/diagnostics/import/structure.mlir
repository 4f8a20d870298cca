// Names, blocks and ops in the wrong place or number.

"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: '%x' is not defined
  "llvm.return"(%x) : (i32) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  // error@+1: '%n' is defined twice
  %n = "llvm.freeze"(%n) : (i32) -> i32
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: '^away' is not defined
  "llvm.br"()[^away] : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  "llvm.br"()[^a] : () -> ()
  ^a:
  // error@+1: '^a' is defined twice
  ^a:
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  "llvm.br"()[^a] : () -> ()
  // error@+1: the block has 1 arguments, but is given 0
  ^a(%x: i32):
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  "llvm.br"(%n)[^a] : (i32) -> ()
  // error@+1: '%x' is given a value of type i32
  ^a(%x: i64):
}) : () -> ()
// -----
// error@+1: 'llvm.return' cannot stand directly in the module
"llvm.return"() : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: 'builtin.module' must stand directly in the module
  "builtin.module"() ({}) : () -> ()
}) : () -> ()
// -----
// error@+1: an op in the module cannot have operands, successors or results
%m = "builtin.module"() ({}) : () -> i32
// -----
// error@+1: 'builtin.module' must have 1 region, not 0
"builtin.module"() : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: 'llvm.br' must have 1 successor, not 0
  "llvm.br"() : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  // error@+1: 'llvm.add' has too many operands
  %x = "llvm.add"(%n, %n, %n) : (i32, i32, i32) -> i32
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  // error@+1: 'llvm.add' cannot give a result of type i64 here
  %x = "llvm.add"(%n, %n) : (i32, i32) -> i64
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: 'llvm.mlir.constant' needs the property 'value'
  %x = "llvm.mlir.constant"() : () -> i32
}) : () -> ()
// -----
// error@+1: 'llvm.func' needs the property 'function_type'
"llvm.func"() <{sym_name = "f"}> ({}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (!llvm.ptr)>, sym_name = "f"}> ({
^bb0(%p: !llvm.ptr):
  // error@+1: expected 2 sizes that add up to 1
  "omp.scan"(%p) <{operandSegmentSizes = array<i32: 1>}> : (!llvm.ptr) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (!llvm.ptr)>, sym_name = "f"}> ({
^bb0(%p: !llvm.ptr):
  // error@+1: expected an integer from 0 to 1
  "omp.scan"(%p) <{operandSegmentSizes = array<i32: 2, 0>}> : (!llvm.ptr) -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: a call needs a callee
  "llvm.call"() : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (!llvm.ptr)>, sym_name = "f"}> ({
^bb0(%p: !llvm.ptr):
  // error@+1: a switch needs one integer to select by
  "llvm.switch"(%p)[^a] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!llvm.ptr) -> ()
}) : () -> ()
// -----
// error@+1: expected one priority for each function
"llvm.mlir.global_ctors"() <{ctors = [@f], priorities = []}> : () -> ()
// -----
// error@+1: expected a function that is not listed yet
"llvm.mlir.global_ctors"() <{ctors = [@f], priorities = [1]}> : () -> ()
// -----
// error@+1: expected a name, or a name and a value
"llvm.func"() <{function_type = !llvm.func<void ()>, passthrough = [["a"]], sym_name = "f"}> ({}) : () -> ()
