// The top-level ops of every program: functions, globals and alias types.

def Linkage : Enum<["external", "internal", "private", "available_externally", "linkonce",
                    "linkonce_odr", "weak", "weak_odr", "common", "appending", "extern_weak"]>;
def Visibility : Enum<["default", "hidden", "protected"]>;
def ComdatKind : Enum<["", "any", "exact_match", "largest", "no_deduplicate", "same_size"]>;
def UnnamedAddress : Enum<["", "local", "global"]>;
def DeclareTargetKind : Enum<["", "enter", "link"]>;
def DeviceType : Enum<["any", "host", "nohost"]>;

def LinkageClause : Clause<"linkage", (fields Linkage:$linkage), "($linkage)",
  "LLVM's linkage; `external` by default.">;
def VisibilityClause : Clause<"visibility", (fields Visibility:$visibility), "($visibility)",
  "LLVM's symbol visibility.">;
def DsoLocalClause : Clause<"dso_local", (fields Flag:$dsoLocal), "",
  "The symbol resolves within its own executable or shared library.">;
def ComdatClause : Clause<"comdat", (fields ComdatKind:$comdat, StringAttr:$comdatKey),
  "($comdat<, $comdatKey>)", "Puts the symbol in a comdat, by default one of its own name.">;
def SectionClause : Clause<"section", (fields StringAttr:$section), "($section)",
  "The section of the object file.">;
def UnnamedAddrClause : Clause<"unnamed_addr", (fields UnnamedAddress:$unnamedAddr),
  "($unnamedAddr)", "The address is not significant.">;
def AlignClause : Clause<"align", (fields PositiveAttr:$align), "($align)",
  "Alignment in bytes, a power of two.">;
def AddressSpaceClause : Clause<"addrspace", (fields IntegerAttr:$addressSpace), "($addressSpace)",
  "LLVM's address space.">;
def AttributesClause : Clause<"attributes", (fields AttributesAttr:$attributes), " $attributes",
  "LLVM's function attributes.">;
def CallingConventionClause : Clause<"cconv", (fields IntegerAttr:$callingConvention),
  "($callingConvention)", "LLVM's number for the calling convention; C's by default.">;
def ConstructorClause : Clause<"constructor",
  (fields Flag:$constructor, IntegerAttr:$constructorPriority), "($constructorPriority)",
  "Runs before `main`, lowest priority first (65535 is the usual one).">;
def DestructorClause : Clause<"destructor",
  (fields Flag:$destructor, IntegerAttr:$destructorPriority), "($destructorPriority)",
  "Runs at exit, highest priority first.">;
def ConstantClause : Clause<"constant", (fields Flag:$constant), "", "Never written.">;
def ThreadLocalClause : Clause<"thread_local", (fields Flag:$threadLocal), "",
  "One copy for each thread of the operating system.">;
def DeclareTargetClause : Clause<"declare_target",
  (fields DeclareTargetKind:$declareTarget, DeviceType:$deviceType),
  "($declareTarget<, $deviceType>)", "Makes the symbol available on devices.">;

def FuncOp : Op<"func", "A function, or without a body its declaration. The signature also spells "
                        "the attributes of the parameters and of the result."> {
  let members = (fields SymbolName:$name, SignatureAttr:$type,
                        ArrayOf<AttributesAttr>:$parameterAttributes,
                        AttributesAttr:$resultAttributes);
  let format = "$name$type";
  let clauses = [LinkageClause, VisibilityClause, DsoLocalClause, ComdatClause, SectionClause,
                 UnnamedAddrClause, AlignClause, CallingConventionClause, AttributesClause,
                 ConstructorClause, DestructorClause, DeclareTargetClause];
  let regions = [Region<"body", [], true>];
  let traits = [TopLevel, Isolated];
}

def GlobalOp : Op<"global", "A global variable. Its initializer is a constant, or a body of ops "
                            "that fold to one and yield it. With neither it is a declaration."> {
  let members = (fields SymbolName:$name, TypeAttr:$type, ConstantAttr:$value);
  let format = "$name : $type< = $value>";
  let clauses = [ConstantClause, LinkageClause, VisibilityClause, DsoLocalClause, ComdatClause,
                 SectionClause, UnnamedAddrClause, AlignClause, AddressSpaceClause,
                 ThreadLocalClause, DeclareTargetClause];
  let regions = [Region<"body", [], true>];
  let traits = [TopLevel, Isolated];
}

def AliasTypeOp : Op<"alias_type", "A node in a tree for type-based alias analysis. Accesses alias "
                                   "only if one's type lies within the other's, or their roots "
                                   "differ."> {
  let members = (fields SymbolName:$name, StringAttr:$label, SymbolOf<"alias_type">:$within);
  let format = "$name $label< within $within>";
  let traits = [TopLevel];
}
