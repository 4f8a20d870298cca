# A sanitized plugin would need its sanitizer's runtime in every process that loads it.
if(NOT DAVIT_BUILD_PLUGIN OR DAVIT_SANITIZE)
  return()
endif()

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
add_library(DavitPlugin MODULE Plugin.cpp)
davit_configure(DavitPlugin)
set_target_properties(DavitPlugin PROPERTIES PREFIX "" LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${DAVIT_BIN_TO_LIB})
target_compile_definitions(DavitPlugin PRIVATE DAVIT_VERSION="${PROJECT_VERSION}")
target_include_directories(DavitPlugin PRIVATE
                           $<TARGET_PROPERTY:DavitLower,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(DavitPlugin INTERFACE $<BUILD_INTERFACE:${Davit_SOURCE_DIR}/lower/include>)
target_link_options(DavitPlugin PRIVATE LINKER:--version-script=${exports},--gc-sections)

# The files, since the targets would bring LLVM along. That comes from the process.
foreach(library DavitC DavitLink DavitCodegen DavitLower DavitAnalysis DavitIR)
  target_link_libraries(DavitPlugin PRIVATE $<TARGET_FILE:${library}>)
  add_dependencies(DavitPlugin ${library})
endforeach()
davit_export(DavitPlugin Plugin)
