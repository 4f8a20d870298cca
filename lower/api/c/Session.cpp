#include "lower/api/c/Session.h"

#include "ir/Storage.h"

namespace davit::c {

bool Settings::show(const Diagnostics &diagnostics) const {
  for (const Diagnostic &found : diagnostics) {
    const DavitSeverity severity = found.severity == Severity::Error     ? DavitError
                                   : found.severity == Severity::Warning ? DavitWarning
                                                                         : DavitNote;
    if (handler)
      handler(handlerData, severity, found.file.c_str(), found.line, found.column,
              found.message.c_str());
  }
  return !diagnostics.failed();
}

bool Settings::refuse(const llvm::Twine &message, Location location) const {
  Diagnostics diagnostics;
  diagnostics.error(location, message);
  return show(diagnostics);
}

Session::Session(std::shared_ptr<const Settings> shared)
    : ownModule(std::make_unique<Module>()), ownBuilder(std::in_place, *ownModule),
      settings(std::move(shared)), builder(*ownBuilder) {}

Session::Session(std::shared_ptr<const Settings> shared, Fragment &inPlace)
    : settings(std::move(shared)), builder(inPlace), fragment(&inPlace) {}

void Session::fail(const llvm::Twine &message) {
  if (call)
    return call->error(message);
  settings->refuse(message, builder.location());
  if (!std::exchange(isIncomplete, true))
    ir().storage().misuse.error({}, "the module is incomplete, since a call that built it failed");
}

bool Session::has(const void *pointer, llvm::StringRef what) {
  if (!pointer)
    fail(what + " is null");
  return pointer != nullptr;
}

bool Session::isClosed() {
  if (!openRegions.empty())
    fail("a region is still open");
  return openRegions.empty();
}

bool Session::isWhole() {
  if (!canBuild(this))
    return false;
  if (fragment)
    return settings->refuse("a fragment is verified and lowered by davitLowerInPlace alone");
  return isClosed();
}

template <typename Thing, typename Ref>
Thing *Session::find(HandleTable<Thing, Ref> &table, Ref handle, llvm::StringRef kind) {
  if (!handle && !hasResult(handle, "the " + kind.str()))
    return nullptr;
  Thing *thing = table.find(handle);
  if (!thing)
    fail("the handle is no " + kind + " of this module");
  return thing;
}

template <typename View> static View orNull(const View *view) { return view ? *view : View(); }

Type Session::get(DavitTypeRef handle) { return orNull(find(types, handle, "type")); }
Value Session::get(DavitValueRef handle) { return orNull(find(values, handle, "value")); }
Block Session::get(DavitBlockRef handle) { return orNull(find(blocks, handle, "block")); }
Draft *Session::get(DavitOpRef handle) { return find(drafts, handle, "op"); }

bool canBuild(Session *session) {
  if (session && session->isLowering)
    session->fail("the module cannot be built or lowered while it is being lowered");
  return session && !session->isLowering;
}

} // namespace davit::c
