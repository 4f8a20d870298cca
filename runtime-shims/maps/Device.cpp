#include "runtime-shims/maps/Device.h"

#include "runtime-shims/maps/FallBack.h"
#include "runtime-shims/maps/Interface.h"
#include "runtime-shims/maps/Routines.h"

namespace davit::maps {

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
DataFunction __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper,
    __tgt_target_data_update_mapper;
int __tgt_target_kernel(void *where, int64_t device, int32_t teams, int32_t threads, void *kernel,
                        void *arguments);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

/// libomptarget's `KernelArgsTy`, in the layout that LLVM 22 uses.
struct KernelArguments {
  uint32_t version = 3;
  uint32_t count;
  char **bases, **begins;
  int64_t *sizes;
  uint64_t *flags;
  const char **names;
  void **mappers = nullptr;
  int64_t trips;
  uint64_t launchFlags = 0;
  int32_t teams[3], threads[3];
  uint32_t teamMemory = 0;
};

/// libomp's `ident_t`. The text is ";file;function;line;column;;".
struct SourceLocation {
  int32_t numbers[4];
  const char *text;
};

/// The size of the entry that libomptarget allocates for each mapped block.
constexpr size_t entrySize = 96;

/// Numbers the host as `count()`, because libomptarget reads -1 as the default device.
int resolve(int64_t number) {
  if (number == firstDevice)
    return 0;
  const int chosen = number == defaultDevice ? routines().defaultDevice() : int(number);
  return chosen == initialDevice ? Device::count() : chosen;
}

void copy(const Device &device, char *to, int toDevice, const char *from, int fromDevice,
          int64_t size) {
  if (routines().copy(to, from, size, 0, 0, toDevice, fromDevice) != 0)
    device.fail("a transfer of mapped data has failed");
}

} // namespace

int64_t Call::add(char *base, Range range, uint64_t mapFlags, const char *name) {
  bases.add(base);
  begins.add(range.begin);
  sizes.add(range.size);
  flags.add(mapFlags);
  names.add(name);
  return bases.size() - 1;
}

// libomptarget aligns a block only if the next map is MEMBER_OF it. That field counts from 1.
void Call::alignLast() {
  const int64_t number = bases.size();
  if (number < 0xffff)
    add(begins[number - 1], {begins[number - 1], 0}, uint64_t(number) << 48);
}

Device::Device(void *where, int64_t number) : where(where), id(resolve(number)) {}

int Device::count() { return routines().deviceCount(); }

bool Device::isPresent(const char *address, int number) {
  return routines().isPresent(address, number) != 0;
}

char *Device::mappedAddress(const char *address, int number) {
  return routines().mappedAddress(address, number);
}

void Device::pass(Call &call, DataFunction *function) const {
  if (exists() ? !call.empty() : !lacksAnyGpu())
    function(where, id, int32_t(call.bases.size()), call.bases.begin(), call.begins.begin(),
             call.sizes.begin(), call.flags.begin(), call.names.begin(), nullptr);
}

void Device::begin(Call &call) const { pass(call, __tgt_target_data_begin_mapper); }
void Device::end(Call &call) const { pass(call, __tgt_target_data_end_mapper); }
void Device::update(Call &call) const { pass(call, __tgt_target_data_update_mapper); }

bool Device::launch(const Kernel &kernel, Call &call) const {
  if (!exists() && lacksAnyGpu())
    return false;
  KernelArguments arguments{.count = uint32_t(call.bases.size()),
                            .bases = call.bases.begin(),
                            .begins = call.begins.begin(),
                            .sizes = call.sizes.begin(),
                            .flags = call.flags.begin(),
                            .names = call.names.begin(),
                            .trips = kernel.trips,
                            .teams = {kernel.teams},
                            .threads = {kernel.threads}};
  return __tgt_target_kernel(where, id, kernel.teams, kernel.threads, kernel.handle, &arguments) ==
         0;
}

std::optional<Shift> Device::find(const char *address) const {
  if (const char *mapped = address ? mappedAddress(address, id) : nullptr)
    return distance(address, mapped);
  return std::nullopt;
}

std::optional<Shift> Device::find(Range range) const {
  const std::optional<Shift> first = find(range.begin);
  return first && (range.size < 2 || first == find(range.end() - 1)) ? first : std::nullopt;
}

std::optional<Shift> Device::findVariable(char *address) const {
  Call call;
  call.add(address, {address, 0}, Call::returnsAddress | Call::isMember);
  begin(call);
  // libomptarget answers with the host's address if it finds nothing.
  const Shift shift = distance(address, call.baseOf(0));
  return call.baseOf(0) && shift != 0 ? std::optional(shift) : std::nullopt;
}

void Device::associate(const char *address, const void *onDevice) const {
  routines().associate(address, onDevice, 1, 0, id);
}

// `omp_target_disassociate_ptr` is the only way to end such a mapping, but it frees the block's
// entry and then unlocks the mutex inside it. Taking a chunk of that size out of malloc's
// per-thread cache first makes room for the entry there, where no other thread can reuse it.
void Device::dissociate(const char *address) const {
  void *volatile piece = std::malloc(entrySize);
  std::free(piece); // Otherwise the next malloc might find the cache empty, and refill it.
  piece = std::malloc(entrySize);
  routines().dissociate(address, id);
  std::free(piece);
}

char *Device::allocate(int64_t size) const {
  return checked(routines().allocate(size, id), "device", size);
}

Device::Placed Device::allocateLike(Range range, uint64_t alignment) const {
  char *memory = allocate(range.size + int64_t(alignment));
  const Shift padding = distance(memory, range.begin) & Shift(alignment - 1);
  return {memory, distance(range.begin, memory) + padding};
}

void Device::free(char *memory) const { routines().free(memory, id); }

// `count()` is the host's device number.
void Device::write(char *onDevice, const char *from, int64_t size) const {
  copy(*this, onDevice, id, from, count(), size);
}

void Device::read(char *to, const char *onDevice, int64_t size) const {
  copy(*this, to, count(), onDevice, id, size);
}

void Device::fail(const char *message) const {
  const char *place = where ? static_cast<const SourceLocation *>(where)->text : "";
  char *file = nullptr;
  unsigned line = 0, column = 0;
  if (std::sscanf(place, ";%m[^;];%*[^;];%u;%u", &file, &line, &column) == 3 && line > 0)
    std::fprintf(stderr, "%s:%u:%u: error: %s\n", file, line, column, message);
  else
    std::fprintf(stderr, "davit: error: %s\n", message);
  std::abort();
}

} // namespace davit::maps
