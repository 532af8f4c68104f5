# A user's project for Windows, with no build type. It takes Bobbin through FetchContent, from the
# commit COMMIT at URL, and as one file, from the folder AMALGAMATION. tools/dev/platforms drives it.
cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C)

include(FetchContent)
FetchContent_Declare(bobbin GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(bobbin)

add_library(one_file STATIC ${AMALGAMATION}/bobbin.c)
target_include_directories(one_file PUBLIC ${AMALGAMATION})
target_link_libraries(one_file PUBLIC ws2_32)

enable_testing()
foreach(library bobbin::bobbin bobbin::shared one_file)
    foreach(example message_loop generator)
        string(MAKE_C_IDENTIFIER ${example}_${library} program)
        add_executable(${program} ${bobbin_SOURCE_DIR}/examples/${example}.c)
        target_link_libraries(${program} PRIVATE ${library})
        add_test(NAME ${program} COMMAND ${program})
        set_tests_properties(${program} PROPERTIES TIMEOUT 60)
    endforeach()
endforeach()
add_custom_command(TARGET generator_bobbin__shared POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:bobbin::shared> .)
