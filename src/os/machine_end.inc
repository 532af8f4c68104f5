/* Ends each assembly file, even an empty one. Without this note, an ELF linker would make the
 * program's stack executable. In the amalgamation, the compiler writes the note. */
#if defined(__ELF__) && !defined(BOBBIN_AMALGAMATION)
    .section .note.GNU-stack, "", %progbits
#endif
