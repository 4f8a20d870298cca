#pragma once

#include <davit/Builder.h>

namespace davit::importer {

/// Makes the tasks and teams of a function that has been read use threadprivate copies and
/// descriptors of their own.
void mendTaskCaptures(Builder &builder, Op function);

} // namespace davit::importer
