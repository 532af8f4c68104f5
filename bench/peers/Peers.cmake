# One program for each peer that is installed. Leaves their file names in bench_programs, their
# names and versions in bench_peers, and the flags that all of them get in bench_flags.
set(BOBBIN_BENCH_WITHOUT "" CACHE STRING
    "Peers to leave out of bobbin-bench: any of \
tbb;gcc-openmp;llvm-openmp;pthreadpool;libuv;boost;rayon;taskflow")

set(peers_folder ${CMAKE_CURRENT_BINARY_DIR}/peers)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}}" bench_flags)
set(bench_programs "")
set(bench_peers "")

# bench_add_peer(NAME SOURCES files... [LIBRARIES targets...] [AS "name and version"])
macro(bench_add_peer name)
    cmake_parse_arguments(PEER "" "AS" "SOURCES;LIBRARIES" ${ARGN})
    add_executable(bench_peer_${name} ${PEER_SOURCES})
    target_link_libraries(bench_peer_${name} PRIVATE bench_harness ${PEER_LIBRARIES})
    set_target_properties(bench_peer_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY $<1:${peers_folder}>)
    list(APPEND bench_programs ${name})
    list(APPEND bench_peers ${PEER_AS})
endmacro()

# Each OpenMP runtime is at its best with its own compiler, which may not be the project's.
macro(bench_add_openmp name label compiler_id compiler_name)
    if(${name} IN_LIST BOBBIN_BENCH_WITHOUT)
    elseif(CMAKE_C_COMPILER_ID STREQUAL ${compiler_id})
        find_package(OpenMP QUIET COMPONENTS C)
        if(OpenMP_C_FOUND)
            bench_add_peer(${name} SOURCES peers/openmp.c LIBRARIES OpenMP::OpenMP_C
                AS "${label} ${CMAKE_C_COMPILER_VERSION}")
        endif()
    else()
        find_program(BOBBIN_BENCH_${compiler_id}_COMPILER ${compiler_name})
        set(other ${BOBBIN_BENCH_${compiler_id}_COMPILER})
        file(WRITE ${peers_folder}/probe.c "int main(void) {\n#pragma omp parallel\n;\n}\n")
        separate_arguments(flags UNIX_COMMAND "${bench_flags}")
        execute_process(COMMAND ${other} ${flags} -fopenmp probe.c -o probe
            WORKING_DIRECTORY ${peers_folder} RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
        file(REMOVE ${peers_folder}/probe.c ${peers_folder}/probe)
        if(failed STREQUAL 0)
            execute_process(COMMAND ${other} --version OUTPUT_VARIABLE version)
            string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
            add_custom_command(OUTPUT ${peers_folder}/${name}
                COMMAND ${other} -std=c11 ${flags} -fopenmp -pthread -I${CMAKE_CURRENT_SOURCE_DIR}
                    ${CMAKE_CURRENT_SOURCE_DIR}/peers/openmp.c $<TARGET_FILE:bench_harness>
                    $<TARGET_FILE:bench_catalog> -o ${peers_folder}/${name}
                DEPENDS peers/openmp.c harness/recursion.h bench_harness bench_catalog VERBATIM)
            add_custom_target(bench_peer_${name} DEPENDS ${peers_folder}/${name})
            list(APPEND bench_programs ${name})
            list(APPEND bench_peers "${label} ${version}")
        endif()
    endif()
endmacro()

file(GLOB bobbin_sources CONFIGURE_DEPENDS peers/bobbin/*.c)
bench_add_peer(bobbin SOURCES ${bobbin_sources} LIBRARIES bobbin::bobbin)
enable_language(CXX)
bench_add_peer(bobbin-cxx LIBRARIES bobbin::bobbin
    SOURCES ${bobbin_sources} peers/bobbin/cxx/by_hand.c peers/bobbin/cxx/lambdas.cpp)
target_compile_definitions(bench_peer_bobbin-cxx PRIVATE BENCH_CXX)
# Both versions of a loop run at the same speed only if they are aligned alike.
target_compile_options(bench_peer_bobbin-cxx PRIVATE -falign-loops=64)
bench_add_peer(serial SOURCES peers/serial.c)
bench_add_peer(pthreads SOURCES peers/pthreads.c)
bench_add_peer(mutex-queue SOURCES peers/mutex_queue.c AS "a mutex-and-queue pool")

# A sanitizer cannot see inside the other libraries, and would report what is not there.
if(BOBBIN_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

find_package(TBB 2021 QUIET CONFIG COMPONENTS tbb)
find_package(Boost QUIET CONFIG COMPONENTS fiber context)
if(TBB_FOUND AND NOT tbb IN_LIST BOBBIN_BENCH_WITHOUT)
    bench_add_peer(tbb SOURCES peers/tbb.cpp LIBRARIES TBB::tbb AS "oneTBB ${TBB_VERSION}")
endif()
if(Boost_FOUND AND NOT boost IN_LIST BOBBIN_BENCH_WITHOUT)
    bench_add_peer(boost SOURCES peers/boost.cpp LIBRARIES Boost::fiber Boost::context
        AS "Boost ${Boost_VERSION}")
endif()

bench_add_openmp(gcc-openmp "GCC OpenMP" GNU gcc)
bench_add_openmp(llvm-openmp "LLVM OpenMP" Clang clang)

find_library(PTHREADPOOL_LIBRARY pthreadpool)
find_path(PTHREADPOOL_INCLUDE_DIR pthreadpool.h)
if(PTHREADPOOL_LIBRARY AND PTHREADPOOL_INCLUDE_DIR AND NOT pthreadpool IN_LIST BOBBIN_BENCH_WITHOUT)
    bench_add_peer(pthreadpool SOURCES peers/pthreadpool.c LIBRARIES ${PTHREADPOOL_LIBRARY}
        AS pthreadpool)
    target_include_directories(bench_peer_pthreadpool SYSTEM PRIVATE ${PTHREADPOOL_INCLUDE_DIR})
endif()

pkg_check_modules(BENCH_UV QUIET IMPORTED_TARGET libuv)
if(BENCH_UV_FOUND AND NOT libuv IN_LIST BOBBIN_BENCH_WITHOUT)
    bench_add_peer(libuv SOURCES peers/libuv.c LIBRARIES PkgConfig::BENCH_UV
        AS "libuv ${BENCH_UV_VERSION}")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/rayon/Rayon.cmake)

find_package(Taskflow 4 QUIET CONFIG)
if(Taskflow_FOUND AND cxx_std_20 IN_LIST CMAKE_CXX_COMPILE_FEATURES
        AND NOT taskflow IN_LIST BOBBIN_BENCH_WITHOUT)
    bench_add_peer(taskflow SOURCES peers/taskflow.cpp LIBRARIES Taskflow::Taskflow
        AS "Taskflow ${Taskflow_VERSION}")
    target_compile_features(bench_peer_taskflow PRIVATE cxx_std_20)
endif()

list(JOIN bench_peers ", " found)
message(STATUS "bobbin-bench peers: ${found}")
