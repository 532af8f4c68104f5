/* The contenders' names, programs and colours. */
#include "catalog/contender.h"

const struct contender_info contenders[CONTENDER_COUNT] = {
    [CONTENDER_BOBBIN] = {"bobbin", "bobbin", "Bobbin", "#d9480f"},
    [CONTENDER_BASELINE] = {"baseline", "bobbin", "Bobbin, baseline", "#f0a070"},
    [CONTENDER_TBB] = {"tbb", "tbb", "oneTBB", "#1c6fb8"},
    [CONTENDER_GCC_OPENMP] = {"gcc-openmp", "gcc-openmp", "GCC OpenMP", "#2b8a6e"},
    [CONTENDER_LLVM_OPENMP] = {"llvm-openmp", "llvm-openmp", "LLVM OpenMP", "#66b8d9"},
    [CONTENDER_PTHREADPOOL] = {"pthreadpool", "pthreadpool", "pthreadpool", "#8a63c9"},
    [CONTENDER_LIBUV] = {"libuv", "libuv", "libuv", "#8aa62e"},
    [CONTENDER_BOOST] = {"boost", "boost", "Boost", "#3f51a3"},
    [CONTENDER_RAYON] = {"rayon", "rayon", "Rayon", "#c9a100"},
    [CONTENDER_TASKFLOW] = {"taskflow", "taskflow", "Taskflow", "#15aabf"},
    [CONTENDER_MUTEX_QUEUE] = {"mutex-queue", "mutex-queue", "mutex and queue", "#c476a5"},
    [CONTENDER_PTHREADS] = {"pthreads", "pthreads", "plain pthreads", "#8d7b68"},
    [CONTENDER_SERIAL] = {"serial", "serial", "serial", "#8c939b"},
};
