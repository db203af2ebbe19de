# The built-in functions: scalar forms in OpenCL C under library/, and the linker that derives the rest.

set(library_parts)

# Compiles library/NAME.cl to bitcode, with any further arguments as options.
function(kl_library_part name)
  string(MAKE_C_IDENTIFIER "${name}${ARGN}" part)
  add_custom_command(
    OUTPUT ${part}.bc DEPFILE ${part}.d DEPENDS library/${name}.cl
    COMMAND ${KL_LLVM_ROOT}/bin/clang -c -emit-llvm --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -O2
            -fno-convergent-functions -fno-jump-tables -fno-strict-aliasing
            -fomit-frame-pointer
            -Xclang -cl-ext=-all,+cl_khr_fp16,+cl_khr_fp64,+__opencl_c_fp64
            -Xclang -disable-llvm-passes -Wall -Werror -Wno-bitwise-instead-of-logical
            -I${PROJECT_SOURCE_DIR} ${ARGN} -MD -MF ${part}.d
            ${CMAKE_CURRENT_SOURCE_DIR}/library/${name}.cl -o ${part}.bc
    VERBATIM)
  set(library_parts ${library_parts} ${part}.bc PARENT_SCOPE)
endfunction()

foreach(bits 32 64)
  foreach(name arithmetic exponential logarithm power trigonometry)
    kl_library_part(${name} -DBITS=${bits})
  endforeach()
  foreach(lanes RANGE 1 4)
    kl_library_part(geometry -DBITS=${bits} -DLANES=${lanes})
  endforeach()
endforeach()
foreach(bits 8 16 32 64)
  kl_library_part(integer -DBITS=${bits} -DSIGNED=0)
  kl_library_part(integer -DBITS=${bits} -DSIGNED=1)
endforeach()
kl_library_part(native -DBITS=32 -fapprox-func -freciprocal-math)
kl_library_part(image -DBITS=32)
kl_library_part(half)
kl_library_part(work_item)
kl_library_part(sub_group)

# The driver's own vectoriser works across work-items, and wants scalar code. Some loops can only be unrolled
# once a kernel has inlined them.
set(library ${CMAKE_CURRENT_BINARY_DIR}/library.bc)
add_custom_command(
  OUTPUT ${library} DEPENDS ${library_parts}
  COMMAND ${KL_LLVM_ROOT}/bin/llvm-link ${library_parts} -o unoptimised.bc
  COMMAND ${KL_LLVM_ROOT}/bin/clang -c -emit-llvm --target=spir64 -O2 -fno-vectorize -fno-slp-vectorize
          -mllvm -disable-vector-combine -Wno-pass-failed unoptimised.bc -o ${library}
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h families/*.cpp families/*.h linking/*.cpp linking/*.h)
add_library(kl-cpu-builtins STATIC ${sources} ${library})
target_link_libraries(kl-cpu-builtins PUBLIC kl-llvm)
# The compiler shares these.
target_precompile_headers(kl-cpu-builtins PRIVATE
  <llvm/ADT/PostOrderIterator.h> <llvm/ADT/SetVector.h> <llvm/ADT/StringSwitch.h> <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/PostDominators.h> <llvm/Analysis/ValueTracking.h> <llvm/Analysis/VectorUtils.h>
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
  <llvm/IR/Instructions.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>
  <llvm/IR/PatternMatch.h> <llvm/Transforms/Utils/BasicBlockUtils.h> <llvm/Transforms/Utils/Cloning.h>
  <llvm/Transforms/Utils/Local.h> <algorithm> <map> <mutex> <optional> <span>)

# An assembler source, because a compiler cache cannot see the file that `.incbin` names.
file(CONFIGURE OUTPUT library.s CONTENT [[
  .section .note.GNU-stack, "", %progbits
  .section .rodata
  .balign 16
  .globl kl_library_begin, kl_library_end
  .hidden kl_library_begin, kl_library_end
kl_library_begin:
  .incbin "@library@"
kl_library_end:
]] @ONLY)
target_sources(kl-cpu-builtins PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/library.s)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/library.s PROPERTIES OBJECT_DEPENDS ${library})

add_executable(kl-fit-polynomials EXCLUDE_FROM_ALL tools/fit_polynomials.cpp)
target_link_libraries(kl-fit-polynomials PRIVATE mpfr gmp)
