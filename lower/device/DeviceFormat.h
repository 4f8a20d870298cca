// How a host module carries device code to the device link step: as bitcode in LLVM's offload
// container, in a section that ordinary linkers drop. In that bitcode, protected visibility marks
// what libomptarget looks up by name; the link step hides everything else.

#pragma once

#include <llvm/ADT/StringExtras.h>

namespace davit::format {

/// The host's section of containers.
inline constexpr llvm::StringLiteral codeSection = ".llvm.offloading";
/// The host's section of entries, each of which pairs a host address with a name in the image.
inline constexpr llvm::StringLiteral entrySection = "llvm_offload_entries";

/// The container's key for the device, spelled as in `--offload=`.
inline constexpr llvm::StringLiteral deviceKey = "davit-device";
/// The container's key for the triple of the module that carried it.
inline constexpr llvm::StringLiteral hostTripleKey = "davit-host-triple";

/// A host module with target constructs defines a weak symbol, its *marker*, whose name says what
/// it was built for.
inline constexpr llvm::StringLiteral deviceMarkerPrefix = "__davit_built_for_device_";
inline constexpr llvm::StringLiteral noDeviceMarker = "__davit_built_for_no_device";

/// Devices are spelled as in `--offload=`.
inline std::string markerOf(llvm::StringRef device) {
  return device == "none" ? noDeviceMarker.str() : (deviceMarkerPrefix + device).str();
}

/// Empty if the symbol is no marker.
inline llvm::StringRef deviceOfMarker(llvm::StringRef symbol) {
  if (symbol == noDeviceMarker)
    return "none";
  return symbol.consume_front(deviceMarkerPrefix) ? symbol : "";
}

/// Metadata on a declaration: the file, line and column of a use, for the link step's errors.
inline constexpr llvm::StringLiteral useKey = "davit.use";
/// An attribute of a declaration: the host's module had no body for it, but may get one later. Its
/// value is the number of the `omp.requires` under which it is called.
inline constexpr llvm::StringLiteral awaitedKey = "davit-awaited";
/// An attribute of the function that a GPU's threads start in. Its value is the kernel's name.
inline constexpr llvm::StringLiteral kernelKey = "davit-kernel";
/// An attribute of the function through which the emulator, and nothing else, calls that one.
inline constexpr llvm::StringLiteral starterKey = "davit-starter";
/// A call of an undefined function with this prefix stands for something that a GPU cannot run. The
/// rest of the name is the error that the link step reports if a kernel reaches the call.
inline constexpr llvm::StringLiteral refusalPrefix = "davit.refused: ";

/// Whether the name looks like an identifier, but means something else to ptxas.
inline bool isReserved(llvm::StringRef name) {
  return llvm::is_contained({"_", "WARP_SZ", "function_name", "inlined_at"}, name);
}

/// The text as a name that every device's assembler takes. Entries and images use such names.
inline std::string identifierOf(llvm::StringRef text) {
  std::string result;
  for (const char c : text) {
    const bool fits = llvm::isAlpha(c) || c == '_' || (llvm::isDigit(c) && !result.empty());
    result += fits && !(result.empty() && isReserved(text)) ? std::string(1, c)
                                                            : "_" + llvm::toHex(uint8_t(c));
  }
  return result;
}

} // namespace davit::format
