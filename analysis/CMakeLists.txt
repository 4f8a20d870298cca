davit_library(DavitAnalysis FOLDERS . USES DavitIR)

# Boost.Graph is headers only. No public header includes it, so an installation does not need it.
find_package(Boost 1.74 REQUIRED CONFIG)
target_include_directories(DavitAnalysis SYSTEM PUBLIC "$<BUILD_INTERFACE:${Boost_INCLUDE_DIRS}>")
