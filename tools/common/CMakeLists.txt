add_library(bobbin_tool_common STATIC
    escape.c interrupt.c message.c options.c output.c portable.c progress.c runtime.c stream.c
    temporary.c)
target_include_directories(bobbin_tool_common PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(bobbin_tool_common PUBLIC bobbin::bobbin Threads::Threads)
