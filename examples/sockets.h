/* Non-blocking sockets on the loopback interface, for POSIX systems and Windows. */
#ifndef EXAMPLES_SOCKETS_H
#define EXAMPLES_SOCKETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>

typedef SOCKET native_socket;
typedef int native_size;

static inline bool sockets_start(void) {
    WSADATA winsock;
    return WSAStartup(MAKEWORD(2, 2), &winsock) == 0;
}

static inline bool socket_set_non_blocking(native_socket socket) {
    u_long on = 1;
    return ioctlsocket(socket, (long)FIONBIO, &on) == 0;
}

/* Whether the last call failed only because it would have had to wait. */
static inline bool socket_would_block(void) {
    return WSAGetLastError() == WSAEWOULDBLOCK;
}

static inline void socket_close(intptr_t socket) {
    closesocket((SOCKET)socket);
}
#else
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

typedef int native_socket;
typedef size_t native_size;

/* A send to a peer that has closed must fail, and not end the process. */
static inline bool sockets_start(void) {
    return signal(SIGPIPE, SIG_IGN) != SIG_ERR;
}

static inline bool socket_set_non_blocking(native_socket socket) {
    return fcntl(socket, F_SETFL, O_NONBLOCK) == 0;
}

/* Whether the last call failed only because it would have had to wait. */
static inline bool socket_would_block(void) {
    return errno == EWOULDBLOCK || errno == EINPROGRESS;
}

static inline void socket_close(intptr_t socket) {
    close((int)socket);
}
#endif

/* Each function that returns a socket returns -1 on failure. */
static inline intptr_t socket_keep_if(bool succeeded, intptr_t socket) {
    if (!succeeded && socket >= 0)
        socket_close(socket);
    return succeeded ? socket : -1;
}

static inline intptr_t socket_prepare(native_socket socket) {
    return socket_keep_if((intptr_t)socket >= 0 && socket_set_non_blocking(socket),
                          (intptr_t)socket);
}

/* Opens a socket on a free port, which it puts in *address. */
static inline intptr_t socket_bind(int type, struct sockaddr_in *address) {
    *address =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof *address;
    const intptr_t bound = socket_prepare(socket(AF_INET, type, 0));
    return socket_keep_if(bound >= 0 &&
                              !bind((native_socket)bound, (struct sockaddr *)address, size) &&
                              !getsockname((native_socket)bound, (struct sockaddr *)address, &size),
                          bound);
}

static inline intptr_t socket_listen(struct sockaddr_in *address) {
    const intptr_t listener = socket_bind(SOCK_STREAM, address);
    return socket_keep_if(listener >= 0 && !listen((native_socket)listener, SOMAXCONN), listener);
}

static inline intptr_t socket_accept(intptr_t listener) {
    return socket_prepare(accept((native_socket)listener, NULL, NULL));
}

/* Begins to connect. The socket becomes writable when that has succeeded or failed. */
static inline intptr_t socket_connect(const struct sockaddr_in *address) {
    const intptr_t client = socket_prepare(socket(AF_INET, SOCK_STREAM, 0));
    return socket_keep_if(
        client >= 0 &&
            (!connect((native_socket)client, (const struct sockaddr *)address, sizeof *address) ||
             socket_would_block()),
        client);
}

/* These two return the bytes moved, or -1. */
static inline ptrdiff_t socket_send(intptr_t socket, const void *bytes, size_t size) {
    return send((native_socket)socket, bytes, (native_size)size, 0);
}

static inline ptrdiff_t socket_receive(intptr_t socket, void *bytes, size_t size) {
    return recv((native_socket)socket, bytes, (native_size)size, 0);
}

#endif
