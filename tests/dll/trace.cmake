# dll_user exits with its pool alive. The DLL must still have finished the trace.
file(READ trace.json trace)
file(REMOVE trace.json)
string(JSON events GET "${trace}" traceEvents)
if(NOT events MATCHES "the job")
    message(FATAL_ERROR "The trace lacks the job: ${trace}")
endif()
