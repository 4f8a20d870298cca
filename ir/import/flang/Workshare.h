#pragma once

#include <davit/Builder.h>

namespace davit::importer {

/// When flang expands `workshare`, each `single` broadcasts its temporaries. So does the last,
/// though no code follows that could use them and it has `nowait`, which excludes `copyprivate`.
inline void dropLastBroadcast(Builder &builder, SingleOp single) {
  if (!single.nowait() || single.copyprivateSyms().empty() ||
      !single.copyprivateSyms()[0].str().starts_with("_workshare_copy_"))
    return;
  SingleOperands fields = single.operands();
  fields.copyprivateSyms.clear();
  fields.copyprivateVars.clear();
  builder.update(single, fields.state());
}

} // namespace davit::importer
