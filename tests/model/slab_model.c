/* Slabs: the owner allocates, two threads free (one in batches, one singly), and one looks on. */
#include "base/slab.h"
#include "model/model.h"

enum { OBJECT_SIZE = SLAB_SEGMENT / 2, MOST_OBJECTS = 8, FIRST_WORD = 7 };

struct object {
    struct slab_object head;
    unsigned is_in_use;
};

struct scene {
    struct slab_cache home, batches;
    atomic_ptr handed_over[MOST_OBJECTS];
    struct tally count;
    unsigned objects;
};

static void free_every_other(struct scene *scene, unsigned first, struct slab_cache *own) {
    for (unsigned index = first; index < scene->objects; index += 2) {
        tally_await(&scene->count, index + 1);
        struct object *object = exchange(&scene->handed_over[index], NULL);
        require(object->is_in_use);
        object->is_in_use = false;
        slab_free(own, object);
        if (own && one_in(2))
            slab_flush(own);
    }
}

static void *free_in_batches(void *argument) {
    struct scene *scene = argument;
    free_every_other(scene, 0, &scene->batches);
    slab_flush(&scene->batches);
    return NULL;
}

static void *free_singly(void *argument) {
    free_every_other(argument, 1, NULL);
    return NULL;
}

static void count_object(void *object, void *count) {
    require(load_relaxed(&((struct slab_object *)object)->first_word) == FIRST_WORD);
    ++*(unsigned *)count;
}

static unsigned count_objects(const struct slab_cache *cache) {
    unsigned count = 0;
    slab_each(cache, count_object, &count);
    return count;
}

static void *look_on(void *argument) {
    count_objects(&((struct scene *)argument)->home);
    return NULL;
}

static struct object *allocate(struct scene *scene) {
    struct object *object = slab_allocate(&scene->home);
    require(!object->is_in_use);
    object->is_in_use = true;
    return object;
}

MODEL(objects_freed_elsewhere_come_home, 5000) {
    struct scene scene = {.objects = 2 + engine_random(MOST_OBJECTS - 1)};
    slab_cache_init(&scene.home, NULL, OBJECT_SIZE, FIRST_WORD, NULL);
    slab_cache_init(&scene.batches, NULL, OBJECT_SIZE, FIRST_WORD, NULL);
    const pthread_t threads[] = {thread_start(free_in_batches, &scene),
                                 thread_start(free_singly, &scene), thread_start(look_on, &scene)};
    for (unsigned index = 0; index < scene.objects; index++) {
        store_release(&scene.handed_over[index], allocate(&scene));
        tally_add(&scene.count);
    }
    for (size_t index = 0; index < 3; index++)
        thread_join(threads[index]);
    /* None is lost: all of them can be had again without another slab. */
    const unsigned made = count_objects(&scene.home);
    for (unsigned index = 0; index < made; index++)
        allocate(&scene);
    require(count_objects(&scene.home) == made);
    slab_cache_destroy(&scene.home);
}

static void *trim_repeatedly(void *trimmer) {
    for (unsigned trims = TRIM_GENERATIONS + engine_random(12); trims; trims--) {
        if (one_in(3))
            dawdle();
        trimmer_run(trimmer);
    }
    return NULL;
}

/* Raises each object's first word, as a task's generation is raised. An object that comes back must
 * have at least the word that it was freed with. */
static void use_burst(struct slab_cache *cache, struct object **seen, uint64_t *words,
                      unsigned *count) {
    struct object *objects[MOST_OBJECTS];
    const unsigned size = 1 + engine_random(MOST_OBJECTS);
    for (unsigned index = 0; index < size; index++) {
        struct object *object = objects[index] = slab_allocate(cache);
        require(object);
        const uint64_t word = load_relaxed(&object->head.first_word);
        require(!object->is_in_use && word >= FIRST_WORD);
        for (unsigned earlier = 0; earlier < *count; earlier++)
            require(seen[earlier] != object || word >= words[earlier]);
        object->is_in_use = true;
        store_relaxed(&object->head.first_word, word + 1);
        seen[*count] = object;
        words[(*count)++] = word + 1;
    }
    for (unsigned index = 0; index < size; index++) {
        objects[index]->is_in_use = false;
        slab_free(one_in(2) ? cache : NULL, objects[index]);
    }
}

MODEL(a_trim_takes_only_free_objects_and_loses_none, 4000) {
    enum { BURSTS = 4 };
    struct allocator *allocator = allocator_create(NULL);
    struct trimmer trimmer;
    trimmer_init(&trimmer, NULL, NULL, NULL);
    trimmer_stop_scheduling(&trimmer);
    allocator_set_trimmer(allocator, &trimmer);
    struct slab_cache cache = {0};
    slab_cache_init(&cache, allocator, OBJECT_SIZE, FIRST_WORD, NULL);
    cache.kept_segments = 0;
    struct object *seen[BURSTS * MOST_OBJECTS];
    uint64_t words[BURSTS * MOST_OBJECTS];
    unsigned count = 0;
    const pthread_t thread = thread_start(trim_repeatedly, &trimmer);
    for (unsigned burst = 0; burst < BURSTS; burst++) {
        dawdle();
        use_burst(&cache, seen, words, &count);
    }
    thread_join(thread);
    /* With its private list given up too, every segment can be purged. */
    while (cache.free)
        slab_free(NULL, slab_pop(&cache));
    while (trimmer_run(&trimmer)) {
    }
    require(allocator_mapped_bytes(allocator) == 0);
    slab_cache_destroy(&cache);
    trimmer_destroy(&trimmer);
    allocator_release(allocator);
}
