/* Loads, uses and unloads a plug-in that holds Bobbin, again and again. Nothing of the library may
 * outlive its code: no mapping, no thread-exit destructor, no fork handler, no key. */
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WARM_UP = 10, ROUNDS = 100, MOST_GROWTH_KIB = 4096 };

static void require(int condition, const char *complaint) {
    if (condition)
        return;
    fprintf(stderr, "host: %s\n", complaint ? complaint : dlerror());
    exit(EXIT_FAILURE);
}

static void use(void *plugin) {
    int64_t (*answer)(void) = (int64_t(*)(void))dlsym(plugin, "answer");
    require(answer && answer() == 42, "the plug-in's answer is wrong");
}

/* The thread exits after the library has gone. */
static void *load_use_unload(void *path) {
    void *plugin = dlopen(path, RTLD_NOW);
    require(plugin != NULL, NULL);
    use(plugin);
    require(dlclose(plugin) == 0, NULL);
    require(!dlopen(path, RTLD_NOW | RTLD_NOLOAD) &&
                !dlopen("libbobbin.so.1", RTLD_NOW | RTLD_NOLOAD),
            "the library stayed loaded");
    return NULL;
}

static void run_rounds(char *path, int rounds) {
    while (rounds-- > 0) {
        pthread_t thread;
        require(pthread_create(&thread, NULL, load_use_unload, path) == 0, "no thread");
        pthread_join(thread, NULL);
    }
}

/* dlopen gives a loaded file's handle again, so each load needs a copy with a name of its own. */
static void *load_copy(const char *path, int round) {
    char name[32], bytes[4096];
    snprintf(name, sizeof name, "./copy-%ld-%d.so", (long)getpid(), round);
    FILE *from = fopen(path, "rb"), *to = fopen(name, "wb");
    require(from && to, "cannot copy the plug-in");
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, from));)
        require(fwrite(bytes, 1, size, to) == size, "cannot write the copy");
    require(fclose(from) == 0 && fclose(to) == 0, "cannot close the copy");
    void *plugin = dlopen(name, RTLD_NOW);
    remove(name);
    require(plugin != NULL, NULL);
    return plugin;
}

/* A hot reload loads the new version before it unloads the old. The C library reclaims static TLS
 * only from the end of its reserve, so a plug-in that used any would soon fail to load. */
static void reload_with_overlap(const char *path, int rounds) {
    void *older = load_copy(path, 0);
    for (int round = 1; round <= rounds; round++) {
        void *newer = load_copy(path, round);
        use(newer);
        use(older);
        require(dlclose(older) == 0, NULL);
        older = newer;
    }
    require(dlclose(older) == 0, NULL);
}

static long address_space_kib(void) {
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(text, sizeof text, file), "cannot read /proc/self/statm");
    fclose(file);
    return strtol(text, NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

/* The C library hands out the lowest. */
static pthread_key_t first_free_key(void) {
    pthread_key_t key;
    require(pthread_key_create(&key, NULL) == 0, "no key is left");
    pthread_key_delete(key);
    return key;
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: host PLUGIN");
    /* A second arena would reserve 64 MiB whenever two threads first happened to meet in malloc. */
    mallopt(M_ARENA_MAX, 1);
    run_rounds(argv[1], WARM_UP);
    reload_with_overlap(argv[1], WARM_UP);
    const long space = address_space_kib();
    const pthread_key_t key = first_free_key();
    run_rounds(argv[1], ROUNDS);
    reload_with_overlap(argv[1], ROUNDS);
    require(address_space_kib() - space < MOST_GROWTH_KIB, "each load leaves mappings behind");
    require(first_free_key() == key, "each load leaves a thread key behind");

    const pid_t child = fork();
    if (child == 0)
        _exit(EXIT_SUCCESS);
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "fork is broken");
    return EXIT_SUCCESS;
}
