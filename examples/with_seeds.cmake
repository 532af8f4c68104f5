# cmake -DPROGRAM=path -P with_seeds.cmake: runs an example under replay, with each of 100 seeds.
foreach(seed RANGE 1 100)
    set(ENV{BOBBIN_REPLAY} ${seed})
    execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
    if(NOT status EQUAL 0 OR errors MATCHES "replay")
        message(FATAL_ERROR "BOBBIN_REPLAY=${seed} ${PROGRAM} ends with ${status}:\n${errors}")
    endif()
endforeach()
