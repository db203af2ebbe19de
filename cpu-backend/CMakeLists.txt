# The built-in CPU device: an OpenCL driver that any program can load.

find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_library(KL_ZSTD zstd REQUIRED)

# LLVM and Clang are linked statically, so that the driver loads beside other users of LLVM. Their CMake
# packages are not used, since Debian's tie Clang to the shared LLVM.
execute_process(
  COMMAND ${KL_LLVM_ROOT}/bin/llvm-config --link-static --libfiles native x86disassembler amdgpucodegen nvptxcodegen
          asmparser debuginfodwarf orcjit passes linker
          irreader irprinter bitwriter option coverage lto frontenddriver frontendhlsl frontendopenmp windowsdriver
  OUTPUT_VARIABLE llvm_libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_libraries)
set(clang_libraries CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit Analysis
                    AnalysisLifetimeSafety ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang_libraries REPLACE ".+" "${KL_LLVM_ROOT}/lib/libclang\\0.a")

add_library(kl-llvm INTERFACE)
target_include_directories(kl-llvm SYSTEM INTERFACE ${KL_LLVM_ROOT}/include)
target_link_libraries(kl-llvm INTERFACE ${clang_libraries} ${llvm_libraries} ${KL_LLVM_ROOT}/lib/libPolly.a
                      ${KL_LLVM_ROOT}/lib/libPollyISL.a ZLIB::ZLIB ${KL_ZSTD} ${CMAKE_DL_LIBS})
target_link_options(kl-llvm INTERFACE LINKER:--gc-sections,--as-needed)

add_subdirectory(builtins)

# Only the front end pays for Clang's headers.
kl_sources(compiler_sources compiler)
set(frontend_sources ${compiler_sources})
list(FILTER frontend_sources INCLUDE REGEX "/compiler/(frontend|spirv)/")
list(FILTER compiler_sources EXCLUDE REGEX "/compiler/(frontend|spirv)/")

add_library(kl-cpu-compiler STATIC ${compiler_sources})
set_target_properties(kl-cpu-compiler PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(kl-cpu-compiler PUBLIC kl-llvm $<TARGET_NAME_IF_EXISTS:kl-cpu-builtins>)
target_precompile_headers(kl-cpu-compiler REUSE_FROM kl-cpu-builtins)

add_library(kl-cpu-frontend STATIC ${frontend_sources})
target_link_libraries(kl-cpu-frontend PUBLIC kl-cpu-compiler)
find_library(KL_SPIRV_TOOLS libSPIRV-Tools.a REQUIRED)
target_link_libraries(kl-cpu-frontend PRIVATE ${KL_SPIRV_TOOLS})
# The names of SPIR-V's OpenCL instructions, by number, from Khronos's grammar.
find_file(KL_SPIRV_GRAMMAR spirv/unified1/extinst.opencl.std.100.grammar.json REQUIRED)
file(READ ${KL_SPIRV_GRAMMAR} grammar)
string(JSON listed GET "${grammar}" instructions)
string(JSON count LENGTH "${listed}")
math(EXPR last "${count} - 1")
set(instructions "")
foreach(index RANGE ${last})
  string(JSON instruction GET "${listed}" ${index})
  string(JSON name GET "${instruction}" opname)
  string(JSON code GET "${instruction}" opcode)
  string(APPEND instructions "{${code}, \"${name}\"},\n")
endforeach()
file(CONFIGURE OUTPUT spirv/opencl_std_names.inc CONTENT "${instructions}")
target_include_directories(kl-cpu-frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/spirv)
target_precompile_headers(kl-cpu-frontend PRIVATE <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/Expr.h>
  <clang/Frontend/CompilerInstance.h> <clang/Frontend/FrontendAction.h> <clang/Lex/Preprocessor.h>
  <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/Module.h> <llvm/Support/JSON.h>)
set_source_files_properties(compiler/frontend/clang_compile.cpp PROPERTIES COMPILE_DEFINITIONS
  KL_OPENCL_BASE_HEADER="${KL_LLVM_ROOT}/lib/clang/22/include/opencl-c-base.h")

kl_sources(runtime_sources runtime)
add_library(kl-cpu-runtime STATIC ${runtime_sources})
target_link_libraries(kl-cpu-runtime PUBLIC TBB::tbb)
# Tallies are added to their buffers 16 bytes at a time.
target_compile_options(kl-cpu-runtime PRIVATE -mcx16)
target_include_directories(kl-cpu-runtime SYSTEM PUBLIC ${KL_LLVM_ROOT}/include)

kl_sources(watch_code_sources watch/code)
add_library(kl-cpu-watch-code STATIC ${watch_code_sources})
target_link_libraries(kl-cpu-watch-code PUBLIC kl-cpu-compiler)
target_precompile_headers(kl-cpu-watch-code REUSE_FROM kl-cpu-builtins)

kl_sources(watch_run_sources watch/run)
add_library(kl-cpu-watch STATIC ${watch_run_sources})
target_link_libraries(kl-cpu-watch PUBLIC kl-cpu-watch-code kl-cpu-runtime)

# Their time goes into LLVM's own code.
kl_optimise_lightly(kl-cpu-builtins kl-cpu-compiler kl-cpu-frontend kl-cpu-watch-code)

# Some of LLVM's objects have no type information for UBSan to check.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  foreach(target kl-cpu-builtins kl-cpu-compiler kl-cpu-frontend kl-cpu-watch-code)
    target_compile_options(${target} PRIVATE -fno-sanitize=vptr)
  endforeach()
endif()

kl_sources(api_sources api)
add_library(kernel-lab-cpu SHARED ${api_sources})
target_link_libraries(kernel-lab-cpu PRIVATE kl-cpu-runtime kl-cpu-frontend kl-cpu-watch)
target_compile_definitions(kernel-lab-cpu PRIVATE KL_VERSION="${PROJECT_VERSION}")
target_precompile_headers(kernel-lab-cpu PRIVATE <algorithm> <atomic> <boost/container/small_vector.hpp>
  <chrono> <condition_variable> <deque> <filesystem> <functional> <map> <memory> <mutex> <optional> <span> <string> <vector>
  <llvm/ADT/IntrusiveRefCntPtr.h> <llvm/ADT/STLExtras.h> <llvm/Support/JSON.h>)
# The build id keys the disk cache. The library's threads outlive any dlclose, so it is never unloaded.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_link_options(kernel-lab-cpu PRIVATE
  LINKER:--version-script=${exports},-Bsymbolic,--no-undefined,--build-id=fast,-z,nodelete,-z,pack-relative-relocs)
set_target_properties(kernel-lab-cpu PROPERTIES LINK_DEPENDS ${exports})
