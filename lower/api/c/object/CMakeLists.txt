davit_library(DavitCObject FOLDERS . USES DavitC DavitLink)

# A sanitized library would need its sanitizer's runtime in every process that loads it.
if(NOT DAVIT_BUILD_SHARED_LIBRARY OR DAVIT_SANITIZE)
  return()
endif()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
add_library(DavitShared SHARED $<TARGET_OBJECTS:DavitC> $<TARGET_OBJECTS:DavitCObject>)
set_target_properties(DavitShared PROPERTIES OUTPUT_NAME davit SOVERSION 1 LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${DAVIT_BIN_TO_LIB}
                      LINKER_LANGUAGE CXX DAVIT_LINK_LLVM_DYLIB OFF)
target_include_directories(DavitShared INTERFACE
                           $<BUILD_INTERFACE:${Davit_SOURCE_DIR}/lower/include>)
target_link_libraries(DavitShared PRIVATE DavitCObject)
target_link_options(DavitShared PRIVATE LINKER:--version-script=${exports}
                    LINKER:--gc-sections,--as-needed,--no-undefined)
davit_export(DavitShared Shared)
