/* A non-blocking UDP socket on the loopback interface that receives what it sends. */
#ifndef TESTS_STRESS_ECHO_SOCKET_H
#define TESTS_STRESS_ECHO_SOCKET_H

#include "sockets.h"

/* -1 on failure. */
static inline intptr_t echo_socket_open(void) {
    struct sockaddr_in address;
    const intptr_t echo = sockets_start() ? socket_bind(SOCK_DGRAM, &address) : -1;
    return socket_keep_if(
        echo >= 0 && !connect((native_socket)echo, (struct sockaddr *)&address, sizeof address),
        echo);
}

#endif
