// Contexts and their options.

#include "lower/api/c/Session.h"
#include "lower/device/Device.h"
#include "lower/mpi/Abi.h"

#include <llvm/ADT/StringExtras.h>

namespace {

using davit::c::Settings;
using llvm::StringRef;

bool choose(bool &option, StringRef value, StringRef no, StringRef yes) {
  if (value == no || value == yes)
    option = value == yes;
  return value == no || value == yes;
}

bool count(unsigned &option, StringRef value, unsigned most) {
  unsigned number = 0;
  const bool fits = llvm::to_integer(value, number, 10) && number <= most;
  option = fits ? number : option;
  return fits;
}

bool assign(std::string &option, StringRef value) {
  option = value;
  return true;
}

constexpr StringRef anyText;

struct Option {
  StringRef name, values;
  bool (*set)(Settings &, StringRef);
};

constexpr Option options[] = {
    {"offload", "none, cpu, simt or sm_NN from sm_70 on",
     [](Settings &s, StringRef v) { return davit::parseDevice(v) && assign(s.lower.offload, v); }},
    {"kernel-mode", "auto or generic",
     [](Settings &s, StringRef v) { return choose(s.lower.genericKernels, v, "auto", "generic"); }},
    {"debug-info", "on or off",
     [](Settings &s, StringRef v) { return choose(s.lower.debugInfo, v, "off", "on"); }},
    {"runtime-schedules", "on or off",
     [](Settings &s, StringRef v) { return choose(s.lower.runtimeSchedules, v, "off", "on"); }},
    {"mpi", "mpich, openmpi or abi",
     [](Settings &s, StringRef v) { return davit::mpi::findAbi(v) && assign(s.mpi, v); }},
    {"threads", "a number up to 1024",
     [](Settings &s, StringRef v) { return count(s.lower.threads, v, 1024); }},
    {"optimize", "0, 1, 2 or 3",
     [](Settings &s, StringRef v) { return count(s.link.optimization, v, 3); }},
    {"device-link", "on or off",
     [](Settings &s, StringRef v) { return choose(s.linksDevices, v, "off", "on"); }},
    {"device-library", anyText,
     [](Settings &s, StringRef v) { return assign(s.link.libraries.emplace_back(), v); }},
    {"lld", anyText, [](Settings &s, StringRef v) { return assign(s.link.lld, v); }},
    {"ptxas", anyText, [](Settings &s, StringRef v) { return assign(s.link.ptxas, v); }},
    {"libdevice", anyText, [](Settings &s, StringRef v) { return assign(s.link.libdevice, v); }},
};

} // namespace

llvm::Error Settings::set(StringRef name, StringRef value) {
  const Option *option =
      llvm::find_if(options, [&](const Option &known) { return known.name == name; });
  if (option == std::end(options)) {
    const auto names = llvm::map_range(options, [](const Option &known) { return known.name; });
    return llvm::createStringError("there is no option '" + name + "'; the options are " +
                                   llvm::join(names, ", "));
  }
  if (!option->set(*this, value))
    return llvm::createStringError("the option '" + name + "' takes " + option->values + ", not '" +
                                   value + "'");
  return llvm::Error::success();
}

void Settings::applyTo(davit::Module &module) const {
  if (!mpi.empty())
    module.setAttribute("MPI:Implementation", mpi);
}

DavitContextRef davitCreateContext(DavitHandler handler, void *data) {
  return new DavitOpaqueContext{std::make_shared<Settings>(Settings{handler, data})};
}

void davitDisposeContext(DavitContextRef context) { delete context; }

bool davitSetOption(DavitContextRef context, const char *name, const char *value) {
  if (!context)
    return false;
  Settings &settings = *context->settings;
  if (!name || !value)
    return settings.refuse("the option's name or value is null");
  llvm::Error error = settings.set(name, value);
  return !error || settings.refuse(toString(std::move(error)));
}
