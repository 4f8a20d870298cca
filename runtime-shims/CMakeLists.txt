# The GPU runtime's two parts, for each platform, and the host's map runtime. Each is compiled to
# bitcode and wrapped as a C++ string literal that the device link step includes.
find_program(DAVIT_CLANG clang++ HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(DAVIT_LLVM_LINK llvm-link HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_program(DAVIT_OPT opt HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

function(davit_embed input name)
  add_custom_command(OUTPUT ${name}.inc DEPENDS ${input} Embed.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${name}.inc
            -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake)
endfunction()

# davit_runtime(<name> <folder> <compiler option>...)
function(davit_runtime runtime folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB headers CONFIGURE_DEPENDS ${folder}/*.h *.h gpu/Hardware.h s*/Interface.h)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    # A kernel takes in much of Fortran's runtime at once, so that is optimized for size.
    set(own_options "")
    set(own_headers "")
    if(source MATCHES "/fortran/[^/]*$")
      set(own_options -Os)
      file(GLOB own_headers CONFIGURE_DEPENDS ${folder}/fortran/*.h)
    endif()
    add_custom_command(OUTPUT ${name}.${runtime}.bc DEPENDS ${source} ${headers} ${own_headers} VERBATIM
      COMMAND ${DAVIT_CLANG} -std=c++20 -fno-exceptions -fno-rtti -Wall -Wextra ${ARGN} ${own_options}
              $<IF:$<BOOL:${DAVIT_WERROR}>,-Werror,-Wno-error>
              -I${Davit_SOURCE_DIR} -emit-llvm -c ${source} -o ${name}.${runtime}.bc)
    list(APPEND parts ${name}.${runtime}.bc)
  endforeach()
  add_custom_command(OUTPUT ${runtime}.bc DEPENDS ${parts} VERBATIM
                     COMMAND ${DAVIT_LLVM_LINK} ${parts} -o ${runtime}.bc)
endfunction()

set(gpu_options -O2 -ffreestanding -fconvergent-functions -fvisibility=hidden -ffp-contract=off
    -Wno-atomic-alignment -Wno-return-type-c-linkage)
set(nvptx_options --target=nvptx64-nvidia-cuda -march=sm_70 -nogpulib --cuda-feature=+ptx63)
set(simt_options -fPIC -fno-stack-protector)
foreach(platform nvptx simt)
  foreach(part gpu storage)
    davit_runtime(${platform}-${part} ${part} ${gpu_options} ${${platform}_options})
    davit_embed(${CMAKE_CURRENT_BINARY_DIR}/${platform}-${part}.bc ${platform}-${part})
    list(APPEND gpu_runtimes ${platform}-${part}.inc)
  endforeach()
endforeach()

# Only the map runtime's entry points stay external. A JIT gets it as bitcode, objects as assembly.
davit_runtime(map-parts maps -Os -fPIC -fno-stack-protector -fvisibility=hidden)
add_custom_command(OUTPUT maps.bc maps.s DEPENDS map-parts.bc VERBATIM
  COMMAND ${DAVIT_OPT} map-parts.bc -passes=internalize,default<Os>
          -internalize-public-api-list=__davit_*,omp_* -o maps.bc
  COMMAND ${DAVIT_CLANG} -Os -fPIC -fno-addrsig -fno-verbose-asm -S maps.bc -o maps.s)
davit_embed(${CMAKE_CURRENT_BINARY_DIR}/maps.bc maps)
davit_embed(${CMAKE_CURRENT_BINARY_DIR}/maps.s maps-assembly)
davit_embed(${CMAKE_CURRENT_SOURCE_DIR}/maps/MoveRuns.dvt MoveRuns)
add_custom_target(davit-device-runtime DEPENDS ${gpu_runtimes} maps.inc maps-assembly.inc
                  MoveRuns.inc)
add_dependencies(davit-generated davit-device-runtime)

# Never built. They tell the linter and editors how these files are compiled.
file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS gpu/*.cpp storage/*.cpp)
add_library(DavitDeviceRuntimeSources OBJECT EXCLUDE_FROM_ALL ${gpu_sources})
target_compile_options(DavitDeviceRuntimeSources PRIVATE -std=c++20 -ffreestanding
                       -Wno-return-type-c-linkage -I${Davit_SOURCE_DIR})
file(GLOB map_sources CONFIGURE_DEPENDS maps/*.cpp)
add_library(DavitMapRuntimeSources OBJECT EXCLUDE_FROM_ALL ${map_sources})
target_compile_options(DavitMapRuntimeSources PRIVATE -std=c++20 -I${Davit_SOURCE_DIR})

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
