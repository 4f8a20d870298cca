// OpenMP's offloading: target regions, data movement and the maps that describe it.

def MapType : BitEnum<["to", "from", "always", "delete", "close", "present", "hold", "implicit",
                       "return_param", "private", "literal", "attach", "attach_always",
                       "attach_never", "attach_auto", "ref_ptr", "ref_ptee", "ref_ptr_ptee",
                       "is_device_ptr", "is_descriptor"]>;

def MapHandle : Opaque<"omp.map">;
def BoundsHandle : Opaque<"omp.bounds">;
defvar BoundMaps = Operands<MapHandle, Pointer>;

def ExtentClause : Clause<"extent", (fields Operand<AnyInt>:$extent), "($extent)",
  "The number of elements in the whole dimension.">;
def StrideClause : Clause<"stride", (fields Operand<AnyInt>:$stride, Keyword<"bytes">:$strideInBytes),
  "($stride< $strideInBytes>)", "The distance between elements.">;
def StartClause : Clause<"start", (fields Operand<AnyInt>:$start), "($start)",
  "The index that the source language gives the first element.">;

def MapTypeClause : Clause<"type", (fields MapType:$mapType), "($mapType)",
  "The map type and modifiers. With neither `to` nor `from` it is `alloc`, or `release`.">;
def ByCopyClause : Clause<"by_copy", (fields Flag:$byCopy), "",
  "The region gets a copy of the value, and nothing is mapped.">;
def PointeeClause : Clause<"pointee", (fields Operand<Pointer>:$pointerAddress), "($pointerAddress)",
  "Maps what the pointer at this address points to, and attaches that pointer.">;
def DescriptorClause : Clause<"descriptor", (fields PathAttr:$dataPath, TypeAttr:$elementType),
  "($dataPath : $elementType)", "The variable is a record with a pointer to its data at that "
  "path. The bounds and the map type are those of the data.">;
def BoundsClause : Clause<"bounds", (fields Operands<BoundsHandle>:$bounds), "({$bounds})",
  "The section, from the dimension that varies fastest.">;
def MembersClause : Clause<"members", (fields Operands<MapHandle>:$members,
                                              ArrayOf<PathAttr>:$memberPaths),
  "({$members $memberPaths})", "Maps of members of the record, each with its place in it.">;
def PartialClause : Clause<"partial", (fields Flag:$partial), "", "Only the members are mapped.">;
def MapperClause : Clause<"mapper", (fields SymbolOf<"omp.declare_mapper">:$mapper), "($mapper)",
  "Maps each element through a mapper.">;
def LabelClause : Clause<"name", (fields StringAttr:$label), "($label)",
  "What the runtime's messages call the variable.">;

def MapClause : Clause<"map", (fields Operands<MapHandle>:$maps), "({$maps})", "What to map.">;
def TargetMapClause : Clause<"map", (fields BoundMaps:$maps), "({$maps -> %})",
  "What to map, each with its address on the device.">;
def DeviceClause : Clause<"device", (fields Operand<AnyInt>:$device), "($device)",
  "The device's number.">;
def HasDeviceAddrClause : Clause<"has_device_addr", (fields BoundMaps:$hasDeviceAddr),
  "({$hasDeviceAddr -> %})", "Variables that are on the device already.">;
def IsDevicePtrClause : Clause<"is_device_ptr", (fields Variables:$isDevicePtr),
  "({$isDevicePtr -> %})", "Pointers that are device addresses already.">;
def UseDeviceAddrClause : Clause<"use_device_addr", (fields BoundMaps:$useDeviceAddr),
  "({$useDeviceAddr -> %})", "Gives the device addresses of mapped variables.">;
def UseDevicePtrClause : Clause<"use_device_ptr", (fields BoundMaps:$useDevicePtr),
  "({$useDevicePtr -> %})", "Gives pointer variables that hold device addresses.">;
def ValuesClause : Clause<"values", (fields Operands<AnyType, OfOperand>:$values),
  "({$values -> %})", "Values that are passed into the region as they are.">;
def PrivateMapsClause : Clause<"private_maps", (fields ArrayOf<IntegerAttr>:$privateMaps),
  "({$privateMaps})", "For each private variable, which map brings its original, or -1.">;

def MapBoundsOp : Op<"omp.map.bounds", "One dimension of an array section: the first and last "
                                       "element, counted from zero."> {
  let members = (fields Operand<AnyInt>:$lower, Operand<AnyInt>:$upper);
  let format = "$lower to $upper";
  let clauses = [ExtentClause, StrideClause, StartClause];
  let traits = [Pure];
  let result = BoundsHandle;
}
def MapInfoOp : Op<"omp.map.info", "How to map the variable at an address."> {
  let members = (fields Operand<Pointer>:$variable, TypeAttr:$type);
  let format = "$variable : $type";
  let clauses = [MapTypeClause, ByCopyClause, PointeeClause, DescriptorClause, BoundsClause,
                 MembersClause, PartialClause, MapperClause, LabelClause];
  let traits = [Pure];
  let result = MapHandle;
}

def DeclareMapperOp : Op<"omp.declare_mapper", "How to map a record. The body takes its address "
                                               "and has one `omp.declare_mapper.info`."> {
  let members = (fields SymbolName:$name, TypeAttr:$type);
  let format = "$name : $type";
  let regions = [Region<"body", [Pointer]>];
  let traits = [TopLevel, Isolated];
}
def DeclareMapperInfoOp : Op<"omp.declare_mapper.info", "The maps of a mapper."> {
  let clauses = [MapClause];
}

def TargetOp : Structured<"target", "Runs the body on a device.",
  [IfClause, DeviceClause, ThreadLimitClause, DependClause, NowaitClause, TargetMapClause,
   ValuesClause, HasDeviceAddrClause, IsDevicePtrClause, PrivateClause, PrivateMapsClause,
   InReductionClause, AllocateClause], [Outlined, Isolated]>;
def TargetDataOp : Structured<"target_data", "Keeps data on a device while the body runs.",
  [IfClause, DeviceClause, MapClause, UseDeviceAddrClause, UseDevicePtrClause]>;

defvar MotionClauses = [IfClause, DeviceClause, DependClause, NowaitClause, MapClause];
def TargetEnterDataOp : Directive<"target_enter_data", "Maps data.", MotionClauses>;
def TargetExitDataOp : Directive<"target_exit_data", "Unmaps data.", MotionClauses>;
def TargetUpdateOp : Directive<"target_update", "Copies mapped data.", MotionClauses>;
