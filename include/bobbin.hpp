// Bobbin for C++17: a thin layer over bobbin.h, whose rules hold here too.
#ifndef BOBBIN_HPP
#define BOBBIN_HPP

#include <bobbin.h>

#include <bobbin/channel.hpp>
#include <bobbin/guard.hpp>
#include <bobbin/parallel.hpp>
#include <bobbin/pipeline.hpp>
#include <bobbin/pool.hpp>
#include <bobbin/result.hpp>
#include <bobbin/sort.hpp>

#endif
