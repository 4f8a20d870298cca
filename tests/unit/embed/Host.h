// A host of the C API that keeps its diagnostics, and can run what was lowered.

#pragma once

#include <davit-c/LLVM.h>

#include <doctest/doctest.h>
#include <llvm-c/Core.h>

#include <string>
#include <string_view>
#include <utility>

/// Compiles the module, calls its `i64 run(i64)`, and disposes of it and of its context.
int64_t runAndDispose(LLVMModuleRef module, int64_t argument);

inline void appendTo(void *text, const char *bytes, size_t size) {
  static_cast<std::string *>(text)->append(bytes, size);
}

struct Host {
  Host() = default;
  Host(const Host &) = delete;
  ~Host() {
    davitDisposeModule(m);
    davitDisposeContext(context);
    LLVMDisposeBuilder(builder);
    if (module)
      LLVMContextDispose(llvm);
  }

  static void keep(void *self, DavitSeverity severity, const char *file, unsigned line,
                   unsigned column, const char *message) {
    std::string &said = static_cast<Host *>(self)->said;
    if (line != 0)
      said += std::string(file) + ":" + std::to_string(line) + ":" + std::to_string(column) + ": ";
    said += severity == DavitError ? "" : severity == DavitNote ? "note: " : "warning: ";
    said += std::string(message) + "\n";
  }

  /// Checks that there was just this diagnostic since the last check.
  void expect(const std::string &message) { CHECK(std::exchange(said, "") == message + "\n"); }
  void expectPart(std::string_view part) {
    CAPTURE(said);
    CHECK(std::exchange(said, "").find(part) != std::string::npos);
  }

  bool parse(std::string_view text) { return davitParse(m, text.data(), text.size(), "test.dvt"); }
  std::string text() {
    std::string printed;
    CHECK(davitPrint(m, appendTo, &printed));
    return printed;
  }
  DavitValueRef i64(int64_t value) { return davitInteger(m, davitType(m, "i64"), value); }

  /// Opens Davit's function `i64 run(i64)`, and gives its parameter.
  DavitValueRef beginFunction(const char *name = "run") {
    DavitOpRef function = davitStartOp(m, "func");
    davitAddText(m, function, "name", name);
    davitAddType(m, function, "type", davitType(m, "(i64) -> i64"));
    davitBuild(m, function);
    return davitArgument(m, davitBeginRegion(m, function, "body"), 0);
  }
  void endFunction(DavitValueRef result) {
    DavitOpRef leave = davitStartOp(m, "return");
    davitAddValue(m, leave, "value", result);
    davitBuild(m, leave);
    davitEndRegion(m);
  }

  /// Starts the host's own `i64 run(i64)`, and gives its parameter.
  LLVMValueRef beginOwnFunction() {
    LLVMValueRef function = LLVMAddFunction(module, "run", LLVMFunctionType(word, &word, 1, 0));
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(llvm, function, "entry"));
    return LLVMGetParam(function, 0);
  }
  template <typename Build> bool inPlace(Build build) {
    const auto forward = [](void *data, DavitModuleRef f) { (*static_cast<Build *>(data))(f); };
    return davitLowerInPlace(context, builder, forward, &build);
  }

  int64_t run(int64_t argument) { return runAndDispose(std::exchange(module, nullptr), argument); }

  std::string said;
  DavitContextRef context = davitCreateContext(keep, this);
  DavitModuleRef m = davitCreateModule(context);
  LLVMContextRef llvm = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("test", llvm);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(llvm);
  LLVMTypeRef word = LLVMInt64TypeInContext(llvm);
};
