// Bobbin for C++17: lambdas as bodies, typed results, exceptions, and destructors that run when a
// coroutine is stopped. It is a thin layer over bobbin.h, whose rules hold here too.
//
// These hold in every header:
// - A class named x_ref borrows a handle of the C interface, and x owns one. Destroy tasks, loops,
//   guards and channels before their pool, which declaring them after it does.
// - A call that fails throws bobbin::error or bobbin::cancelled. Built with -fno-exceptions, it
//   gives a status or a result<T> instead, and an object that could not be made tests as false.
// - In a stopped coroutine every wait throws bobbin::stopped, or gives BOBBIN_CANCELLED.
// - No exception crosses C code: each is caught where it leaves a body, and rethrown to the caller.
#ifndef BOBBIN_HPP
#define BOBBIN_HPP

#include <bobbin.h>

// GCC would warn of each parameter in a template that has the name of one of the program's globals.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

#include <bobbin/channel.hpp>
#include <bobbin/compose.hpp>
#include <bobbin/generator.hpp>
#include <bobbin/graph.hpp>
#include <bobbin/guard.hpp>
#include <bobbin/inspect.hpp>
#include <bobbin/loop.hpp>
#include <bobbin/parallel.hpp>
#include <bobbin/pipeline.hpp>
#include <bobbin/pool.hpp>
#include <bobbin/reduce.hpp>
#include <bobbin/result.hpp>
#include <bobbin/select.hpp>
#include <bobbin/sort.hpp>
#include <bobbin/task.hpp>

#pragma GCC diagnostic pop

#endif
