// The driver's compiler of PTX, played by the `ptxas` on the path. A link takes one input.

#include "tests/mock/Machine.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace mock;

namespace {

struct Link {
  const Gpu *gpu;
  std::string cubin;
};

/// Empty if ptxas fails.
std::string assemble(std::string_view ptx, int architecture) {
  std::string folder = std::filesystem::temp_directory_path() / "davit-mock-XXXXXX";
  if (!mkdtemp(folder.data()))
    return "";
  std::ofstream(folder + "/in.ptx") << ptx;
  // PTX for a target with a suffix can only be compiled for one with that suffix.
  const size_t target = ptx.find(".target sm_");
  const char last = ptx[ptx.find_first_of(",\n", target) - 1];
  const std::string command =
      "cd '" + folder + "' && ptxas 2>/dev/null --gpu-name sm_" + std::to_string(architecture) +
      (last == 'a' || last == 'f' ? std::string(1, last) : "") + " in.ptx -o out.cubin";
  std::ostringstream cubin;
  if (std::system(command.c_str()) == 0)
    cubin << std::ifstream(folder + "/out.cubin").rdbuf();
  std::filesystem::remove_all(folder);
  return cubin.str();
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
DRIVER_FUNCTION cuLinkCreate_v2(unsigned, int *, void **, Link **link) {
  if (!currentGpu())
    return InvalidContext;
  *link = new Link{currentGpu(), ""};
  return Success;
}

DRIVER_FUNCTION cuLinkAddData_v2(Link *link, int kind, const char *data, size_t size, const char *,
                                 unsigned, int *, void **) {
  constexpr int ptxInput = 1;
  if (kind != ptxInput || size == 0 || data[size - 1] != '\0')
    return InvalidValue;
  if (const Result error = injectedError("cuLinkAddData"))
    return error;
  record("compile gpu=%d architecture=sm_%d", link->gpu->number, link->gpu->architecture);
  link->cubin = assemble(data, link->gpu->architecture);
  // What a driver compiles itself is never too new for it, whichever ptxas has played its part.
  if (const size_t at = link->cubin.find("tools, release "); at != std::string::npos)
    link->cubin.replace(at, 14, "tools, version");
  return link->cubin.empty() ? InvalidPtx : Success;
}

DRIVER_FUNCTION cuLinkComplete(Link *link, void **cubin, size_t *size) {
  *cubin = link->cubin.data();
  *size = link->cubin.size();
  return link->cubin.empty() ? InvalidValue : Success;
}

DRIVER_FUNCTION cuLinkDestroy(Link *link) {
  delete link;
  return Success;
}
// NOLINTEND(readability-identifier-naming)
