// Text that is not MLIR's generic form.

// error@+1: 'module' is in MLIR's custom form; convert the file with 'mlir-opt --mlir-print-op-generic
module {
}
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: 'llvm.mlir.constant' is in MLIR's custom form
  %0 = llvm.mlir.constant(1 : i32) : i32
}) : () -> ()
// -----
// error@+1: expected an op
program main
// -----
// error@+1: this string has no closing quote
"builtin.module() ({
// -----
// error@+1: this '{' is never closed
"builtin.module"() ({
// -----
// error@+1: this '[' is never closed
#a = [1, 2
// -----
// error@+1: expected ']'
#a = [1, 2)
// -----
// error@+1: expected ':'
"builtin.module"() ({}) () -> ()
// -----
// error@+1: expected ',' or ')'
"builtin.module"(%a %b)
// -----
// error@+1: expected a name after '%'
"builtin.module"(%) ({}) : () -> ()
// -----
// error@+1: expected a type or an attribute
"builtin.module"() ({}) {a = } : () -> ()
// -----
// error@+1: expected the name of an attribute
"builtin.module"() ({}) {= 1} : () -> ()
// -----
// error@+1: expected a type
"builtin.module"() ({}) : () -> ,
// -----
// error@+1: the op has 0 operands, but its type lists 1
"builtin.module"() ({}) : (i32) -> ()
// -----
// error@+1: the op names 2 results, but its type lists 1
%a:2 = "builtin.module"() ({}) : () -> i32
// -----
// error@+1: expected an integer of at most 64 bits
%a:x = "builtin.module"() ({}) : () -> i32
// -----
#a = 1
// error@+1: alias '#a' is defined twice
#a = 2
// -----
// error@+1: alias '#nowhere' is not defined
"builtin.module"() ({}) : () -> () loc(#nowhere)
// -----
// error@+1: locations nest more than 256 deep
#loop = loc(fused[#loop])
"builtin.module"() ({}) : () -> () loc(#loop)
// -----
// error@+1: unknown escape in a string
"builtin.module"() ({}) {llvm.target_triple = "a\qb"} : () -> ()
// -----
// error@+1: expected a string
"builtin.module"() ({}) {llvm.target_triple = 3} : () -> ()
// -----
// error@+1: unexpected '"b"'
"builtin.module"() ({}) {llvm.target_triple = "a" "b"} : () -> ()
// -----
// error@+1: expected 'true' or 'false'
"builtin.module"() ({}) {omp.is_target_device = 1} : () -> ()
// -----
// error@+1: expected a keyword
"builtin.module"() ({}) {omp.requires = #omp<clause_requires 1 2>} : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: expected the name of a symbol
  "llvm.call"() <{callee = @}> : () -> ()
}) : () -> ()
