# The GPU device runtime, compiled to bitcode for each platform and wrapped as C++ string literals
# that the device link step includes.
find_program(DAVIT_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(DAVIT_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
file(GLOB runtime_sources CONFIGURE_DEPENDS gpu/*.cpp)
file(GLOB runtime_headers CONFIGURE_DEPENDS gpu/*.h simt/Interface.h)

function(davit_device_runtime platform)
  foreach(source IN LISTS runtime_sources)
    cmake_path(GET source STEM name)
    add_custom_command(OUTPUT ${name}.${platform}.bc DEPENDS ${source} ${runtime_headers} VERBATIM
      COMMAND ${DAVIT_CLANG} ${ARGN} -std=c++20 -O2 -ffreestanding -fno-exceptions -fno-rtti
              -fconvergent-functions -fvisibility=hidden -Wall -Wextra
              -Wno-atomic-alignment -Wno-return-type-c-linkage $<IF:$<BOOL:${DAVIT_WERROR}>,-Werror,-Wno-error>
              -I${Davit_SOURCE_DIR} -emit-llvm -c ${source} -o ${name}.${platform}.bc)
    list(APPEND parts ${name}.${platform}.bc)
  endforeach()
  add_custom_command(OUTPUT ${platform}.inc DEPENDS ${parts} Embed.cmake VERBATIM
    BYPRODUCTS ${platform}.bc
    COMMAND ${DAVIT_LLVM_LINK} ${parts} -o ${platform}.bc
    COMMAND ${CMAKE_COMMAND} -DINPUT=${platform}.bc -DOUTPUT=${platform}.inc
            -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake)
endfunction()

davit_device_runtime(nvptx --target=nvptx64-nvidia-cuda -march=sm_70 -nogpulib
                     --cuda-feature=+ptx63)
davit_device_runtime(simt -fPIC -fno-stack-protector)
add_custom_target(davit-device-runtime DEPENDS nvptx.inc simt.inc)
add_dependencies(davit-generated davit-device-runtime)

# Never built. It tells the linter and editors how these files are compiled.
add_library(DavitDeviceRuntimeSources OBJECT EXCLUDE_FROM_ALL ${runtime_sources})
target_compile_options(DavitDeviceRuntimeSources PRIVATE -std=c++20 -ffreestanding
                       -Wno-return-type-c-linkage -I${Davit_SOURCE_DIR})

# The SIMT emulator. Programs built with --offload=simt link it, so it takes none of the compiler's
# settings: it is always optimized, and never sanitized.
find_package(Boost 1.74 REQUIRED CONFIG)
find_library(DAVIT_BOOST_CONTEXT libboost_context.a REQUIRED)
execute_process(COMMAND ${DAVIT_CLANG} -print-resource-dir OUTPUT_VARIABLE clang_resources
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_file(DAVIT_OMP_TOOLS_H omp-tools.h HINTS ${clang_resources}/include REQUIRED)
configure_file(${DAVIT_OMP_TOOLS_H} include/omp-tools.h COPYONLY) # Its neighbours suit only clang.

file(GLOB emulator_sources CONFIGURE_DEPENDS simt/*.cpp)
add_library(DavitSimt STATIC ${emulator_sources})
set_target_properties(DavitSimt PROPERTIES POSITION_INDEPENDENT_CODE ON
                      ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${DAVIT_BIN_TO_LIB})
target_compile_features(DavitSimt PRIVATE cxx_std_20)
target_compile_options(DavitSimt PRIVATE -O2 -fexceptions -Wall -Wextra
                       $<$<BOOL:${DAVIT_WERROR}>:-Werror>)
target_include_directories(DavitSimt PRIVATE ${Davit_SOURCE_DIR})
target_include_directories(DavitSimt SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include
                           ${Boost_INCLUDE_DIRS})
target_link_libraries(DavitSimt PRIVATE ${DAVIT_BOOST_CONTEXT})
davit_export(DavitSimt Simt)
