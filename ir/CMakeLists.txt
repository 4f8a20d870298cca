file(GLOB generator_sources CONFIGURE_DEPENDS gen/*.cpp)
add_executable(davit-tblgen ${generator_sources})
davit_configure(davit-tblgen)
target_link_libraries(davit-tblgen PRIVATE LLVMTableGen)

file(GLOB definitions CONFIGURE_DEPENDS ops/*.td)
set(generate davit-tblgen -I ${CMAKE_CURRENT_SOURCE_DIR}/ops ${CMAKE_CURRENT_SOURCE_DIR}/ops/Ops.td
             --write-if-changed)

# Writes `file`, below the build folder, with one of the generator's actions.
function(davit_generate action file)
  set(path ${Davit_BINARY_DIR}/${file})
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${path} COMMAND ${generate} --gen-${action} -o ${path}
                     DEPENDS davit-tblgen ${definitions} VERBATIM)
  set(generated ${generated} ${path} PARENT_SCOPE)
endfunction()
davit_generate(enums include/davit/generated/Enums.inc)
davit_generate(decls include/davit/generated/Ops.inc)
davit_generate(builder include/davit/generated/Builder.inc)
davit_generate(defs ir/generated/Definitions.inc)
davit_generate(tables ir/generated/Tables.inc)
davit_generate(list ir/generated/OpList.inc)
add_custom_target(davit-ops DEPENDS ${generated})
add_dependencies(davit-generated davit-ops)

add_custom_target(davit-reference
                  COMMAND ${generate} --gen-reference -o ${Davit_SOURCE_DIR}/docs/ops.md VERBATIM)

davit_library(DavitIR FOLDERS . text verify LLVM support)
add_dependencies(DavitIR davit-ops)
target_include_directories(DavitIR PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                          $<BUILD_INTERFACE:${Davit_BINARY_DIR}/include>)
