// Scalar, memory, call and branch ops. They mirror LLVM's instructions.

def Wrap : BitEnum<["nsw", "nuw"]>;
def FastMath : BitEnum<["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"]>;
def GepFlags : BitEnum<["inbounds", "nusw", "nuw"]>;
def IntPredicate : Enum<["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]>;
def FloatPredicate : Enum<["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq",
                           "ugt", "uge", "ult", "ule", "une", "true"]>;
def MemoryOrder : Enum<["", "relaxed", "acquire", "release", "acq_rel", "seq_cst"]>;
def RmwKind : Enum<["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
                    "fadd", "fsub", "fmax", "fmin"]>;
def TailKind : Enum<["", "may", "must", "never"]>;
def Effects : Enum<["any", "read", "none"]>;

def WrapClause : Clause<"wrap", (fields Wrap:$wrap), "($wrap)",
  "The result is poison if the operation wraps, signed (`nsw`) or unsigned (`nuw`).">;
def ExactClause : Clause<"exact", (fields Flag:$exact), "", "No remainder is lost.">;
def DisjointClause : Clause<"disjoint", (fields Flag:$disjoint), "", "No bit is set in both.">;
def NonNegativeClause : Clause<"nneg", (fields Flag:$nonNegative), "",
  "The operand is not negative.">;
def FastMathClause : Clause<"fastmath", (fields FastMath:$fastMath), "($fastMath)",
  "LLVM's fast-math flags.">;
def GepFlagsClause : Clause<"flags", (fields GepFlags:$flags), "($flags)",
  "LLVM's no-wrap flags for addresses.">;
def VolatileClause : Clause<"volatile", (fields Flag:$isVolatile), "", "A volatile access.">;
def StreamingClause : Clause<"nontemporal", (fields Flag:$nontemporal), "",
  "The data will not be reused soon.">;
def InvariantClause : Clause<"invariant", (fields Flag:$invariant), "",
  "The memory never changes while it can be read.">;
def AliasClause : Clause<"alias", (fields ArrayOf<SymbolOf<"alias_type">>:$aliasTypes),
  "({$aliasTypes})", "The alias types of the access.">;
def AtomicClause : Clause<"atomic", (fields MemoryOrder:$order), "($order)",
  "Makes the access atomic.">;
def SyncScopeClause : Clause<"syncscope", (fields StringAttr:$syncScope), "($syncScope)",
  "LLVM's synchronization scope.">;
def WeakClause : Clause<"weak", (fields Flag:$weak), "", "The comparison may fail spuriously.">;
def SignatureClause : Clause<"signature", (fields TypeAttr:$signature), "($signature)",
  "The function type, where the callee is not a function of the module with that type.">;
def ArgumentAttributesClause : Clause<"argument_attributes",
  (fields ArrayOf<AttributesAttr>:$argumentAttributes), "({$argumentAttributes})",
  "LLVM's attributes for each argument.">;
def ResultAttributesClause : Clause<"result_attributes", (fields AttributesAttr:$resultAttributes),
  " $resultAttributes", "LLVM's attributes for the result.">;
def TailClause : Clause<"tail", (fields TailKind:$tail), "($tail)",
  "Whether the call may, must or must never be a tail call.">;
def LoopHintsClause : Clause<"loop", (fields AttributesAttr:$loopHints), " $loopHints",
  "Hints for the loop that this branch closes: `\"unroll.count\"(4)` is `llvm.loop.unroll.count`.">;
def WeightsClause : Clause<"weights", (fields ArrayOf<IntegerAttr>:$weights), "({$weights})",
  "How often each destination is taken, relative to the others.">;
def EffectsClause : Clause<"effects", (fields Effects:$effects), "($effects)",
  "What the callback's code does to memory; by default anything.">;
def RegionArgumentsClause : Clause<"region_arguments", (fields ArrayOf<TypeAttr>:$regionArguments),
  "({$regionArguments})", "The types of the values that the callback passes to each region.">;

class Binary<string name, string doc, TypeClass types, list<Clause> flags = []> : Op<name, doc> {
  let members = (fields Operand<Same>:$lhs, Operand<Same>:$rhs);
  let format = "$lhs, $rhs";
  let clauses = flags;
  let traits = [Pure];
  let result = Same;
  let typeClass = types;
}
def AddOp : Binary<"add", "Integer sum.", IntClass, [WrapClause]>;
def SubOp : Binary<"sub", "Integer difference.", IntClass, [WrapClause]>;
def MulOp : Binary<"mul", "Integer product.", IntClass, [WrapClause]>;
def SDivOp : Binary<"sdiv", "Signed quotient.", IntClass, [ExactClause]>;
def UDivOp : Binary<"udiv", "Unsigned quotient.", IntClass, [ExactClause]>;
def SRemOp : Binary<"srem", "Signed remainder.", IntClass>;
def URemOp : Binary<"urem", "Unsigned remainder.", IntClass>;
def ShlOp : Binary<"shl", "Shift left.", IntClass, [WrapClause]>;
def LShrOp : Binary<"lshr", "Logical shift right.", IntClass, [ExactClause]>;
def AShrOp : Binary<"ashr", "Arithmetic shift right.", IntClass, [ExactClause]>;
def AndOp : Binary<"and", "Bitwise and.", IntClass>;
def OrOp : Binary<"or", "Bitwise or.", IntClass, [DisjointClause]>;
def XorOp : Binary<"xor", "Bitwise exclusive or.", IntClass>;
def FAddOp : Binary<"fadd", "Floating-point sum.", FloatClass, [FastMathClause]>;
def FSubOp : Binary<"fsub", "Floating-point difference.", FloatClass, [FastMathClause]>;
def FMulOp : Binary<"fmul", "Floating-point product.", FloatClass, [FastMathClause]>;
def FDivOp : Binary<"fdiv", "Floating-point quotient.", FloatClass, [FastMathClause]>;
def FRemOp : Binary<"frem", "Floating-point remainder.", FloatClass, [FastMathClause]>;

class Cast<string name, string doc, list<Clause> flags = []> : Op<name, doc> {
  let members = (fields Operand<AnyType>:$value, TypeAttr:$type);
  let format = "$value to $type";
  let clauses = flags;
  let traits = [Pure];
  let result = Same;
}
def TruncOp : Cast<"trunc", "Narrows an integer.", [WrapClause]>;
def ZExtOp : Cast<"zext", "Widens an unsigned integer.", [NonNegativeClause]>;
def SExtOp : Cast<"sext", "Widens a signed integer.">;
def FPTruncOp : Cast<"fptrunc", "Narrows a floating-point value.", [FastMathClause]>;
def FPExtOp : Cast<"fpext", "Widens a floating-point value.", [FastMathClause]>;
def FPToSIOp : Cast<"fptosi", "Floating point to signed integer.">;
def FPToUIOp : Cast<"fptoui", "Floating point to unsigned integer.">;
def SIToFPOp : Cast<"sitofp", "Signed integer to floating point.">;
def UIToFPOp : Cast<"uitofp", "Unsigned integer to floating point.", [NonNegativeClause]>;
def PtrToIntOp : Cast<"ptrtoint", "Pointer to integer.">;
def IntToPtrOp : Cast<"inttoptr", "Integer to pointer.">;
def BitCastOp : Cast<"bitcast", "The same bits as another type.">;
def AddrSpaceCastOp : Cast<"addrspacecast", "A pointer in another address space.">;

let traits = [Pure] in {
  def FNegOp : Op<"fneg", "Floating-point negation."> {
    let members = (fields Operand<Same>:$value);
    let format = "$value";
    let clauses = [FastMathClause];
    let result = Same;
    let typeClass = FloatClass;
  }
  def FreezeOp : Op<"freeze", "Turns poison into some fixed value."> {
    let members = (fields Operand<Same>:$value);
    let format = "$value";
    let result = Same;
  }
  def ICmpOp : Op<"icmp", "Compares integers or pointers."> {
    let members = (fields IntPredicate:$predicate, Operand<Same>:$lhs, Operand<Same>:$rhs);
    let format = "$predicate $lhs, $rhs";
    let result = Condition;
    let typeClass = IntOrPointerClass;
  }
  def FCmpOp : Op<"fcmp", "Compares floating-point values."> {
    let members = (fields FloatPredicate:$predicate, Operand<Same>:$lhs, Operand<Same>:$rhs);
    let format = "$predicate $lhs, $rhs";
    let clauses = [FastMathClause];
    let result = Condition;
    let typeClass = FloatClass;
  }
  def SelectOp : Op<"select", "One of two values."> {
    let members = (fields Operand<Condition>:$condition, Operand<Same>:$ifTrue,
                          Operand<Same>:$ifFalse);
    let format = "$condition, $ifTrue, $ifFalse";
    let clauses = [FastMathClause];
    let result = Same;
  }
  def ExtractValueOp : Op<"extractvalue", "A member of a struct or array."> {
    let members = (fields Operand<Same>:$aggregate, PathAttr:$path);
    let format = "$aggregate$path";
    let result = Member;
  }
  def InsertValueOp : Op<"insertvalue", "A struct or array with one member replaced."> {
    let members = (fields Operand<Same>:$aggregate, PathAttr:$path, Operand<Member>:$value);
    let format = "$aggregate$path, $value";
    let result = Same;
  }
  def ExtractElementOp : Op<"extractelement", "An element of a vector."> {
    let members = (fields Operand<Same>:$vector, Operand<AnyInt>:$index);
    let format = "$vector[$index]";
    let result = Member;
  }
  def InsertElementOp : Op<"insertelement", "A vector with one element replaced."> {
    let members = (fields Operand<Same>:$vector, Operand<AnyInt>:$index, Operand<Member>:$value);
    let format = "$vector[$index], $value";
    let result = Same;
  }
  def ShuffleVectorOp : Op<"shufflevector", "Elements picked from two vectors; -1 picks poison."> {
    let members = (fields Operand<Same>:$lhs, Operand<Same>:$rhs, PathAttr:$mask);
    let format = "$lhs, $rhs $mask";
    let result = Member;
  }
  def GepOp : Op<"gep", "The address of an element, counting from an array of `type` at `base`."> {
    let members = (fields TypeAttr:$type, Operand<Pointer>:$base, Operands<AnyInt>:$indices);
    let format = "$type, $base[{$indices}]";
    let clauses = [GepFlagsClause];
    let result = Pointer;
  }
}

def AllocaOp : Op<"alloca", "Stack memory for `count` values (by default one). In the entry block "
                            "of a region and with a constant count it is reserved only once."> {
  let members = (fields TypeAttr:$type, Operand<AnyInt>:$count);
  let format = "$type<, $count>";
  let clauses = [AlignClause];
  let result = Pointer;
}
def LoadOp : Op<"load", "Reads memory."> {
  let members = (fields TypeAttr:$type, Operand<Pointer>:$address);
  let format = "$type, $address";
  let clauses = [AlignClause, VolatileClause, StreamingClause, InvariantClause, AtomicClause,
                 SyncScopeClause, AliasClause];
  let result = Same;
}
def StoreOp : Op<"store", "Writes memory."> {
  let members = (fields Operand<AnyType>:$value, Operand<Pointer>:$address);
  let format = "$value, $address";
  let clauses = [AlignClause, VolatileClause, StreamingClause, AtomicClause, SyncScopeClause,
                 AliasClause];
}
def AtomicRmwOp : Op<"atomicrmw", "Updates memory atomically and gives the old value."> {
  let members = (fields RmwKind:$kind, Operand<Pointer>:$address, Operand<Same>:$value,
                        MemoryOrder:$order);
  let format = "$kind $address, $value $order";
  let clauses = [AlignClause, VolatileClause, SyncScopeClause, AliasClause];
  let result = Same;
}
def CmpXchgOp : Op<"cmpxchg", "Compare and swap: gives the old value and whether it matched."> {
  let members = (fields Operand<Pointer>:$address, Operand<Same>:$expected, Operand<Same>:$desired,
                        MemoryOrder:$order, MemoryOrder:$failureOrder);
  let format = "$address, $expected, $desired $order $failureOrder";
  let clauses = [AlignClause, VolatileClause, WeakClause, SyncScopeClause, AliasClause];
  let result = Pair;
  let typeClass = IntOrPointerClass;
}
def FenceOp : Op<"fence", "Orders memory accesses."> {
  let members = (fields MemoryOrder:$order);
  let format = "$order";
  let clauses = [SyncScopeClause];
}

def CallOp : Op<"call", "Calls a function, directly or through a pointer."> {
  let members = (fields Operand<Pointer>:$callee, Operands<Callee>:$arguments);
  let format = "$callee({$arguments})";
  let clauses = [SignatureClause, FastMathClause, CallingConventionClause, TailClause,
                 AttributesClause, ArgumentAttributesClause, ResultAttributesClause, AliasClause];
  let result = Callee;
}
def IntrinsicOp : Op<"intrinsic", "Calls an LLVM intrinsic, such as `\"llvm.sqrt\"`. The types of "
                                  "the arguments and the result pick the overload."> {
  let members = (fields StringAttr:$intrinsic, Operands<AnyType>:$arguments, TypeAttr:$type);
  let format = "$intrinsic({$arguments})< : $type>";
  let clauses = [FastMathClause, ArgumentAttributesClause, ResultAttributesClause, AliasClause];
  let result = Same;
}
def HostOp : Op<"host", "Code that the embedding compiler emits itself, through the callback of "
                        "that number in the module."> {
  let members = (fields IntegerAttr:$callback, Operands<AnyType>:$arguments, TypeAttr:$type);
  let format = "$callback ({$arguments})< : $type>";
  let clauses = [EffectsClause, RegionArgumentsClause];
  let traits = [ManyRegions];
  let result = Same;
}

let traits = [Terminator] in {
  def BrOp : Op<"br", "Goes to a block."> {
    let members = (fields Destination:$destination);
    let format = "$destination";
    let clauses = [LoopHintsClause];
  }
  def CondBrOp : Op<"cond_br", "Goes to one of two blocks."> {
    let members = (fields Operand<I1>:$condition, Destination:$ifTrue, Destination:$ifFalse);
    let format = "$condition, $ifTrue, $ifFalse";
    let clauses = [LoopHintsClause, WeightsClause];
  }
  def SwitchOp : Op<"switch", "Goes to the block whose case equals the value."> {
    let members = (fields Operand<Same>:$value, Destination:$otherwise, Operands<Same>:$cases,
                          ArrayOf<Destination>:$destinations);
    let format = "$value, $otherwise [{$cases: $destinations}]";
    let clauses = [WeightsClause];
    let typeClass = IntClass;
  }
  def ReturnOp : Op<"return", "Leaves a function, from its own body only."> {
    let members = (fields Operand<Parent>:$value);
    let format = "<$value>";
  }
  def YieldOp : Op<"yield", "Leaves any other region."> {
    let members = (fields Operand<Parent>:$value);
    let format = "<$value>";
  }
  def UnreachableOp : Op<"unreachable", "Control never gets here.">;
}
