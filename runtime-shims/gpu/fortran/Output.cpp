// `print`, `write` and `flush` on external units. Nothing is formatted here: the host gets the
// format and the values, and so writes exactly what it would write for its own statement.

#include "runtime-shims/gpu/fortran/Sender.h"
#include "runtime-shims/gpu/fortran/Walk.h"

namespace davit::fortran {
namespace {

void addElements(Sender &sender, Item item, const Descriptor &array) {
  item.count = array.size();
  item.elementBytes = array.elementBytes;
  sender.add(item);
  for (size_t i = 0; i < item.count; ++i)
    sender.add(element(array, i), item.elementBytes);
}

void addPlace(Sender &sender, const char *file, int32_t line) {
  size_t length = 0;
  while (file && file[length])
    ++length;
  sender.add({.kind = Item::Place, .number = line, .count = length}, file);
}

[[gnu::noinline]] Statement *begin(Item item, const char *format, const char *file, int32_t line) {
  Statement *statement = beginStatement(*__davit_output_channel());
  Sender sender(statement);
  sender.add(item, format);
  addPlace(sender, file, line);
  return statement;
}

[[gnu::noinline]] bool sendValue(Statement *statement, TypeCode type, const void *value,
                                 size_t bytes) {
  Sender(statement).add({.kind = Item::Values, .type = type, .count = 1, .elementBytes = bytes},
                        value);
  return true;
}

/// A record stands for its components, one after the other.
void addRecord(Sender &sender, const DerivedType &type, char *record) {
  const auto checked = [](const DerivedType &each) -> const DerivedType & {
    // The command refuses this. MLIR that was imported without it can get here.
    if (each.find(Special::FormattedWrite))
      hardware::fail("defined output cannot run on a GPU");
    return each;
  };
  for (Walk walk(checked(type), record); walk.advance();) {
    const Component &component = walk.component();
    if (component.type())
      walk.enter(checked(*component.type()), component.size(), walk.address());
    else
      sender.add({.kind = Item::Values,
                  .type = codeOf(component.category, component.kind),
                  .count = component.size(),
                  .elementBytes = component.elementBytes()},
                 walk.address());
  }
}

} // namespace

extern "C" {

Statement *_FortranAioBeginExternalListOutput(int32_t unit, const char *file, int32_t line) {
  return begin({.kind = Item::ListOutput, .number = unit}, nullptr, file, line);
}

/// The format is a string, or else an array of strings.
Statement *_FortranAioBeginExternalFormattedOutput(const char *format, size_t length,
                                                   const Descriptor *array, int32_t unit,
                                                   const char *file, int32_t line) {
  const Item item{.kind = Item::FormattedOutput, .number = unit, .count = length};
  if (!array)
    return begin(item, format, file, line);
  Statement *statement = beginStatement(*__davit_output_channel());
  Sender sender(statement);
  addElements(sender, item, *array);
  addPlace(sender, file, line);
  return statement;
}

Statement *_FortranAioBeginFlush(int32_t unit, const char *file, int32_t line) {
  return begin({.kind = Item::Flush, .number = unit}, nullptr, file, line);
}

/// Comes before a statement whose unit has 64 bits.
int32_t _FortranAioCheckUnitNumberInRange64(int64_t unit, bool, char *, size_t, const char *,
                                            int32_t) {
  if (unit != static_cast<int32_t>(unit))
    hardware::fail("the number of a unit is out of range");
  return 0;
}

#define DAVIT_SPECIFIER(Name)                                                                      \
  bool _FortranAioSet##Name(Statement *statement, const char *value, size_t length) {              \
    Sender(statement).add({.kind = Item::Name, .count = length}, value);                           \
    return true;                                                                                   \
  }
DAVIT_SPECIFIER(Advance)
DAVIT_SPECIFIER(Decimal)
DAVIT_SPECIFIER(Delim)
DAVIT_SPECIFIER(Round)
DAVIT_SPECIFIER(Sign)

#define DAVIT_OUTPUT(Name, Type, code)                                                             \
  bool _FortranAioOutput##Name(Statement *statement, Type value) {                                 \
    return sendValue(statement, TypeCode::code, &value, sizeof(value));                            \
  }
DAVIT_OUTPUT(Integer8, int8_t, Integer1)
DAVIT_OUTPUT(Integer16, int16_t, Integer2)
DAVIT_OUTPUT(Integer32, int32_t, Integer4)
DAVIT_OUTPUT(Integer64, int64_t, Integer8)
DAVIT_OUTPUT(Integer128, __int128, Integer16)
DAVIT_OUTPUT(Real32, float, Real4)
DAVIT_OUTPUT(Real64, double, Real8)
DAVIT_OUTPUT(Logical, bool, Logical1)

bool _FortranAioOutputComplex32(Statement *statement, float re, float im) {
  const float parts[] = {re, im};
  return sendValue(statement, TypeCode::Complex4, parts, sizeof(parts));
}

bool _FortranAioOutputComplex64(Statement *statement, double re, double im) {
  const double parts[] = {re, im};
  return sendValue(statement, TypeCode::Complex8, parts, sizeof(parts));
}

bool _FortranAioOutputAscii(Statement *statement, const char *text, size_t length) {
  return sendValue(statement, TypeCode::Character1, text, length);
}

bool _FortranAioOutputDescriptor(Statement *statement, const Descriptor &array) {
  Sender sender(statement);
  addElements(sender, {.kind = Item::Values, .type = array.type}, array);
  return true;
}

bool _FortranAioOutputDerivedType(Statement *statement, const Descriptor &records, const void *) {
  const DerivedType &type = *typeOf(records);
  Sender sender(statement);
  for (size_t i = 0, count = records.size(); i < count; ++i)
    addRecord(sender, type, element(records, i));
  return true;
}

int32_t _FortranAioEndIoStatement(Statement *statement) {
  Sender(statement).endStatement();
  return 0;
}

} // extern "C"
} // namespace davit::fortran
