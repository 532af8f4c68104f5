# What the scripts that test the command share. Each works in the folder WORK, emptied here.
file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})

# Runs the command, which must exit with `status` and print something that matches `pattern`.
function(expect status pattern)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK}
        RESULT_VARIABLE actual OUTPUT_VARIABLE output ERROR_VARIABLE errors)
    if(NOT actual STREQUAL status OR NOT "${output}${errors}" MATCHES "${pattern}")
        message(FATAL_ERROR "${ARGN}: wanted ${status} and /${pattern}/, got ${actual}:\n${errors}")
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_file name pattern)
    file(READ ${WORK}/${name} text)
    if(NOT text MATCHES "${pattern}")
        message(FATAL_ERROR "${name} does not match /${pattern}/")
    endif()
endfunction()
