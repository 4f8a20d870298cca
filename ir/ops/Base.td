// The vocabulary in which ops and clauses are declared. It knows no dialect.
//
// An op is a list of fields: its own, then those of its clauses. A field that holds zero, null or
// an empty list is absent and takes no storage, so the first case of every enum is its default.

// How the type of an operand, a result or a region's argument is known (see TypeRule in OpInfo.h).
class Rule<string rule, string opaqueName = ""> {
  string name = rule;
  string opaque = opaqueName;
}
def NoValue : Rule<"None">;
def AnyType : Rule<"Any">;
def AnyInt : Rule<"AnyInt">;
def Pointer : Rule<"Pointer">;
def I1 : Rule<"I1">;
def I32 : Rule<"I32">;
def I64 : Rule<"I64">;
def F64 : Rule<"F64">;
def Same : Rule<"Same">;
def SameOrPointer : Rule<"SameOrPointer">;
def Condition : Rule<"Condition">;
def Row : Rule<"Row">;
def Member : Rule<"Member">;
def Pair : Rule<"Pair">;
def Callee : Rule<"Callee">;
def Parent : Rule<"Parent">;
def Recipe : Rule<"Recipe">;
def OfOperand : Rule<"OfOperand">;
class Opaque<string type> : Rule<"Opaque", type>;

// A kind of field. Generated structs and accessors take their C++ types from here and nowhere
// else. A derived kind inherits them; a kind with no `cppType` stops the build.
class Kind {
  string cppType = "";
  string elementType = ""; // set for arrays only
  string storage = "";     // a case of Storage in OpInfo.h
  string detail = "";      // a flag's word, an enum's name, or the ops that a symbol may name
  Rule rule = NoValue;     // an operand's type
  Rule binds = NoValue;    // the type of the region argument that stands for the operand
}
class Scalar<string type, string stored> : Kind {
  let cppType = type;
  let storage = stored;
}
class ArrayOf<Kind element> : Kind {
  let elementType = element.cppType;
  let cppType = !if(!empty(element.cppType), "", "llvm::SmallVector<" # element.cppType # ", 2>");
  let storage = element.storage;
  let detail = element.detail;
  let rule = element.rule;
  let binds = element.binds;
}

class Operand<Rule type, Rule argument = NoValue> : Scalar<"Value", "Operand"> {
  let rule = type;
  let binds = argument;
}
class Operands<Rule type, Rule argument = NoValue> : ArrayOf<Operand<type, argument>>;
// A flag that is spelled `word` inside a format.
class Keyword<string word> : Scalar<"bool", "Flag"> { let detail = word; }
// A reference to one of the top-level ops named in `targets`, separated by spaces.
class SymbolOf<string targets> : Scalar<"Symbol", "Symbol"> { let detail = targets; }

// A flag that no format mentions: its clause's keyword sets it.
def Flag : Scalar<"bool", "Flag">;
def IntegerAttr : Scalar<"int64_t", "Integer">;
def PositiveAttr : Scalar<"int64_t", "Positive">;
def StringAttr : Scalar<"Name", "String">;
def SymbolName : Scalar<"Symbol", "Symbol">;
def TypeAttr : Scalar<"Type", "Type">;
def SignatureAttr : Scalar<"Type", "Signature">;
def ConstantAttr : Scalar<"Constant", "Constant">;
def AttributesAttr : Scalar<"Attributes", "Attributes">;
def PathAttr : Scalar<"Path", "Path">;
def Destination : Scalar<"Successor", "Successor">;

// An enum with the given spellings. An empty first spelling is a case `None` that has no text.
class Enum<list<string> spellings> : Scalar<NAME, "Enum"> {
  let detail = NAME;
  list<string> cases = spellings;
}
// A set of flags, written as a comma-separated list. The nth spelling is bit n.
class BitEnum<list<string> spellings> : Enum<spellings> { let storage = "Bits"; }

class Trait<string text> { string summary = text; }
def TopLevel : Trait<"stands directly in the module and owns the tables of its body">;
def Terminator : Trait<"ends a block">;
def Isolated : Trait<"its regions use no value from outside">;
def Pure : Trait<"neither reads nor writes memory">;
def ManyRegions : Trait<"has any number of regions">;

// What the op's type variable may be: a case of TypeClass in OpInfo.h.
class TypeClass<string which> { string name = which; }
def AnyClass : TypeClass<"Any">;
def IntClass : TypeClass<"Int">;
def FloatClass : TypeClass<"Float">;
def IntOrPointerClass : TypeClass<"IntOrPointer">;

// A format spells fields as text, for the parser and the printer alike:
//   $field    the field's value; inside { } one element of the list
//   < ... >   optional: written when a field inside is present
//   { ... }   rows, separated by commas, that zip the lists inside
//   %         the region argument that the row or op binds; `%:` writes it with its type
// Anything else stands for itself. A field outside < > and { } is required.
def fields;

class Clause<string word, dag fieldList, string text, string doc> {
  string keyword = word;
  dag members = fieldList;
  string format = text; // follows the keyword
  string summary = doc;
}

// A region other than `body` is written after its name. `arguments` are the types of its entry
// block's arguments, which follow those that operands bind.
class Region<string label, list<Rule> argumentTypes = [], bit mayBeEmpty = false> {
  string name = label;
  list<Rule> arguments = argumentTypes;
  bit optional = mayBeEmpty;
}
def Body : Region<"body">;

// The op's type variable, to which `Same` refers, is its field `type` or else the type of its first
// `Same` operand.
class Op<string mnemonic, string doc> {
  string name = mnemonic;
  string summary = doc;
  dag members = (fields);
  string format = "";
  list<Clause> clauses = [];
  list<Region> regions = [];
  list<Trait> traits = [];
  Rule result = NoValue;
  TypeClass typeClass = AnyClass;
}
