// Nothing that affects meaning is dropped in silence.

"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+2: unsupported op 'fir.call'
  // note@any: the op comes from here
  "fir.call"() : () -> () loc("main.f90":3:4)
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: unsupported property 'nowait' on 'omp.barrier'
  "omp.barrier"() <{nowait}> : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: unsupported property 'omp.magic' on 'omp.barrier'
  "omp.barrier"() {omp.magic} : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: repeated property 'nowait' on 'omp.taskwait'
  "omp.taskwait"() <{nowait, nowait = false}> : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({
  // error@+1: unsupported value '#omp<kind single>'
  "omp.cancel"() <{cancel_directive = #omp<kind single>}> : () -> ()
}) : () -> ()
// -----
"llvm.func"() <{function_type = !llvm.func<void (i32)>, sym_name = "f"}> ({
^bb0(%n: i32):
  // error@+1: operand bundles are not supported
  "llvm.call"(%n) <{callee = @f, operandSegmentSizes = array<i32: 0, 1>}> : (i32) -> ()
}) : () -> ()
// -----
// error@+1: unsupported attribute 'llvm.inalloca' on 'parameter'
"llvm.func"() <{arg_attrs = [{llvm.inalloca = i32}], function_type = !llvm.func<void (ptr)>, sym_name = "f"}> ({}) : () -> ()
// -----
// error@+1: this is the MLIR for a device; Davit derives device code from the host's
"builtin.module"() ({}) {omp.is_target_device = true} : () -> ()
// -----
// error@+1: 'automap' is not supported
"llvm.mlir.global"() <{global_type = i32, sym_name = "g", value = 1}> ({}) {omp.declare_target = #omp.declaretarget<automap = true>} : () -> ()
// -----
// error@+1: unsupported type '!fir.ref<i32>'
"llvm.mlir.global"() <{global_type = !fir.ref<i32>, sym_name = "g", value = 1}> ({}) : () -> ()
// -----
// error@+1: expected the type of a value
"llvm.mlir.global"() <{global_type = !llvm.void, sym_name = "g", value = 1}> ({}) : () -> ()
// -----
// error@+1: expected a function type
"llvm.func"() <{function_type = i32, sym_name = "f"}> ({}) : () -> ()
// -----
// error@+1: a function can have only one result
"func.func"() <{function_type = () -> (i32, i32), sym_name = "f"}> ({}) : () -> ()
// -----
// error@+1: types nest more than 256 deep
!a = !llvm.array<1 x !a>
"llvm.mlir.global"() <{global_type = !a, sym_name = "g", value = #llvm.zero}> ({}) : () -> ()
// -----
// error@+1: '256' is not a constant of type i8
"llvm.mlir.global"() <{global_type = i8, sym_name = "g", value = 256 : i8}> ({}) : () -> ()
// -----
// error@+1: '-129' is not a constant of type i8
"llvm.mlir.global"() <{global_type = i8, sym_name = "g", value = -129 : i8}> ({}) : () -> ()
// -----
// error@+1: is not a constant of type
"llvm.mlir.global"() <{global_type = !llvm.array<3 x i32>, sym_name = "g", value = dense<[1, 2]> : tensor<2xi32>}> ({}) : () -> ()
// -----
// error@+1: is not a constant of type [3 x i8]
"llvm.mlir.global"() <{global_type = !llvm.array<3 x i8>, sym_name = "g", value = "ab"}> ({}) : () -> ()
// -----
// error@+1: the file's constants repeat more than 33554432 elements
"llvm.mlir.global"() <{global_type = !llvm.array<99999999999 x i32>, sym_name = "g", value = dense<1> : tensor<99999999999xi32>}> ({}) : () -> ()
