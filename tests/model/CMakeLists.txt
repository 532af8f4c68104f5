# The model checker (see README.md). It needs Clang's instrumentation and Relacy's headers, and is
# built only on request: ./dev check model.
find_path(RELACY_INCLUDE_DIR relacy/relacy.hpp)
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang" OR NOT RELACY_INCLUDE_DIR OR BOBBIN_SANITIZE)
    return()
endif()
enable_language(CXX)

add_library(model_settings INTERFACE)
target_compile_definitions(model_settings INTERFACE BOBBIN_MODEL BOBBIN_NO_INLINE_JOIN)
target_compile_options(model_settings INTERFACE
    -gline-tables-only -fno-pie -U_FORTIFY_SOURCE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
# Clang 14 takes a statement expression in a macro's argument for one that two macros put together.
target_compile_options(model_settings INTERFACE -Wno-compound-token-split-by-macro)
target_include_directories(model_settings INTERFACE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)

# The checked code: the whole library, with queues that grow and wrap after a few items, and the
# models. Each of its plain accesses and thread-locals goes through a call to the checker.
add_library(model_instrumented INTERFACE)
target_link_libraries(model_instrumented INTERFACE model_settings)
target_compile_definitions(model_instrumented INTERFACE
    DEQUE_FIRST_SIZE=2 INBOX_SEGMENT=2 FENCES_PER_BARRIER=2
    FORK_SLOTS=4 SLICE_ITEMS=2
    SLAB_SIZE=2048UL SLAB_SEGMENT=512UL SLAB_PAGE=512UL SLAB_BATCH=64 SLAB_SPILL=2)
# Relacy's threads have stacks of 64 KiB.
target_compile_definitions(model_instrumented INTERFACE ALTERNATE_STACK_BYTES=16)
# ThreadSanitizer's pass is here only to turn copies into calls. Its hooks would miss accesses to
# the fields of a shared local variable, which those of coverage do not. They are turned off through
# -mllvm, because -fno-sanitize-thread-memory-access would leave the copies unchecked too.
set(instrument -O1 -femulated-tls -fsanitize-coverage=func,trace-loads,trace-stores
    -fsanitize=thread -fno-sanitize-thread-func-entry-exit
    "SHELL:-mllvm -tsan-instrument-memory-accesses=0"
    -include ${CMAKE_CURRENT_SOURCE_DIR}/checker/prelude.h)
target_compile_options(model_instrumented INTERFACE "$<$<COMPILE_LANGUAGE:C>:${instrument}>")

file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*/*.c ${PROJECT_SOURCE_DIR}/src/*/*.S)
list(FILTER library EXCLUDE REGEX "/linux_cpu_count.c$")
add_library(model_library OBJECT EXCLUDE_FROM_ALL ${library})
target_link_libraries(model_library PRIVATE model_instrumented)
set_target_properties(model_library PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 EXPORT_COMPILE_COMMANDS OFF)

file(GLOB models CONFIGURE_DEPENDS *.c)
add_library(model_subject STATIC EXCLUDE_FROM_ALL ${models} $<TARGET_OBJECTS:model_library>)
target_link_libraries(model_subject PRIVATE model_instrumented)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS checker/stand_ins.txt)
file(STRINGS checker/stand_ins.txt renames)
list(TRANSFORM renames REPLACE "^(.+)$" "--redefine-sym=\\1=stand_in_\\1")
add_custom_command(TARGET model_subject POST_BUILD
    COMMAND ${CMAKE_OBJCOPY} ${renames} $<TARGET_FILE:model_subject>)

file(GLOB checker CONFIGURE_DEPENDS checker/*.c checker/*.cpp)
add_executable(model-check EXCLUDE_FROM_ALL ${checker})
target_include_directories(model-check SYSTEM PRIVATE ${RELACY_INCLUDE_DIR})
target_link_libraries(model-check PRIVATE
    model_settings -Wl,--whole-archive model_subject -Wl,--no-whole-archive m)
target_link_options(model-check PRIVATE -no-pie)
