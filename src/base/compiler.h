/* Old name of os/compiler.h. */
#include "os/compiler.h"
