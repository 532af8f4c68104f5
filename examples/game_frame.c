/* One frame of a game as a graph, built once and run for every frame:
 *
 *     animate -----------+--> render list ....> the loop of the render thread
 *     physics --> cull --+
 *
 * The render thread draws one frame's list while the pool computes the next. */
#include "check.h"
#include "system.h"

#include <bobbin.h>
#include <string.h>

enum { ENTITIES = 20000, FRAMES = 60, BONES = 16, WORLD_SIZE = 4096, VIEW_SIZE = 1024 };
enum { MOST_THREADS = 1024, ARENA_SIZE = 1 << 16 };

struct draw {
    uint32_t entity, x, pose;
};

struct render_list {
    struct draw draws[ENTITIES];
    size_t count;
    bobbin_task drawn; /* the render thread's coroutine, which gives the picture's checksum */
};

struct arena {
    size_t used;
    _Alignas(max_align_t) unsigned char bytes[ARENA_SIZE];
};

struct game {
    bobbin_pool *pool;
    uint32_t frame;
    size_t entity_count, visible_count;
    uint32_t x[ENTITIES], pose[ENTITIES], visible[ENTITIES];
    struct render_list lists[2], *list;
    struct arena *arenas[MOST_THREADS]; /* by thread index */
};

/* Any thread may come to run a node: a worker, a spare thread, or the one that awaits the run. So
 * each makes its arena on first use. No two threads have the same index at the same time. */
static struct arena *own_arena(struct game *game) {
    const unsigned index = bobbin_this_thread(game->pool).index;
    if (index < MOST_THREADS && !game->arenas[index])
        game->arenas[index] = calloc(1, sizeof(struct arena));
    return index < MOST_THREADS ? game->arenas[index] : NULL;
}

/* The caller frees the block by putting `used` back as it was. */
static void *arena_take(struct arena *arena, size_t size) {
    if (size > ARENA_SIZE - arena->used)
        return NULL;
    void *block = arena->bytes + arena->used;
    arena->used +=
        (size + _Alignof(max_align_t) - 1) / _Alignof(max_align_t) * _Alignof(max_align_t);
    return block;
}

static uint32_t pose_of(uint32_t entity, uint32_t frame, uint32_t angles[BONES]) {
    angles[0] = entity + frame;
    for (uint32_t bone = 1; bone < BONES; bone++)
        angles[bone] = angles[(bone - 1) / 2] * 31 + bone;
    return angles[BONES - 1] ^ angles[BONES / 2];
}

static int animate(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    struct game *game = arg;
    struct arena *arena = own_arena(game);
    const size_t mark = arena ? arena->used : 0;
    uint32_t *angles = arena ? arena_take(arena, BONES * sizeof *angles) : NULL;
    if (!angles)
        return BOBBIN_NO_MEMORY;
    for (size_t i = begin; i < end; i++)
        game->pose[i] = pose_of((uint32_t)i, game->frame, angles);
    arena->used = mark;
    return BOBBIN_OK;
}

static uint32_t speed_of(size_t entity) {
    return (uint32_t)(entity % 97);
}

static int step_physics(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    struct game *game = arg;
    for (size_t i = begin; i < end; i++)
        game->x[i] = (game->x[i] + speed_of(i)) % WORLD_SIZE;
    return BOBBIN_OK;
}

static void count_visible(void *arg, size_t begin, size_t end, void *count) {
    const struct game *game = arg;
    for (size_t i = begin; i < end; i++)
        *(size_t *)count += game->x[i] < VIEW_SIZE;
}

static void add_counts(void *unused, void *left, const void *right) {
    (void)unused;
    *(size_t *)left += *(const size_t *)right;
}

static void list_visible(void *arg, size_t begin, size_t end, const void *before) {
    struct game *game = arg;
    size_t next = *(const size_t *)before;
    for (size_t i = begin; i < end; i++)
        if (game->x[i] < VIEW_SIZE)
            game->visible[next++] = (uint32_t)i;
}

static bobbin_result cull(void *arg) {
    struct game *game = arg;
    game->visible_count = 0;
    return bobbin_fail(bobbin_scan(game->pool, game->entity_count, 0, &game->visible_count,
                                   sizeof(size_t), count_visible, add_counts, list_visible, game));
}

static int fill_render_list(void *arg, size_t begin, size_t end, unsigned lane) {
    (void)lane;
    const struct game *game = arg;
    for (size_t i = begin; i < end; i++) {
        const uint32_t entity = game->visible[i];
        game->list->draws[i] = (struct draw){entity, game->x[entity], game->pose[entity]};
    }
    return BOBBIN_OK;
}

static bobbin_graph *build_frame(struct game *game) {
    bobbin_graph *graph = bobbin_graph_create(game->pool);
    CHECK(graph);
    const size_t *all = &game->entity_count, *visible = &game->visible_count;
    const int animation = bobbin_graph_add_for(graph, "animate", all, 0, animate, game);
    const int physics = bobbin_graph_add_for(graph, "physics", all, 0, step_physics, game);
    const int culling = bobbin_graph_add(graph, "cull", cull, game);
    const int list = bobbin_graph_add_for(graph, "render list", visible, 0, fill_render_list, game);
    bobbin_graph_order(graph, physics, culling);
    bobbin_graph_order(graph, culling, list);
    bobbin_graph_order(graph, animation, list);
    return graph;
}

/* ---- The render thread ---- */

struct renderer {
    bobbin_pool *pool;
    bobbin_task has_loop, quit; /* promises; the thread has a reference to each */
};

static uint32_t add_to_picture(uint32_t checksum, struct draw draw) {
    return (checksum * 31 + draw.entity) * 31 + (draw.x ^ draw.pose);
}

/* A coroutine of the render thread's loop, so it could use that thread's graphics context. */
static bobbin_result draw_list(void *arg) {
    const struct render_list *list = arg;
    uint32_t checksum = 0;
    for (size_t i = 0; i < list->count; i++)
        checksum = add_to_picture(checksum, list->draws[i]);
    return bobbin_ok_int(checksum);
}

static void *render_thread(void *arg) {
    const struct renderer *renderer = arg;
    bobbin_loop *loop = bobbin_loop_create(renderer->pool, NULL);
    CHECK(loop);
    bobbin_resolve(renderer->has_loop, bobbin_ok_ptr(loop));
    bobbin_release(renderer->has_loop);
    bobbin_loop_run(loop, renderer->quit);
    bobbin_loop_destroy(loop);
    return NULL;
}

/* ---- The main thread ---- */

static uint32_t picture_by_serial_code(uint32_t frame) {
    uint32_t checksum = 0, angles[BONES];
    for (uint32_t entity = 0; entity < ENTITIES; entity++) {
        const uint32_t x = (entity * 7 + frame * speed_of(entity)) % WORLD_SIZE;
        if (x < VIEW_SIZE)
            checksum =
                add_to_picture(checksum, (struct draw){entity, x, pose_of(entity, frame, angles)});
    }
    return checksum;
}

static void await_picture(struct game *game, uint32_t frame) {
    const bobbin_result picture = bobbin_await(game->lists[frame % 2].drawn);
    CHECK(picture.status == BOBBIN_OK && picture.value.i == picture_by_serial_code(frame));
}

static void play(struct game *game, bobbin_graph *graph, bobbin_loop *render_loop) {
    for (game->frame = 1; game->frame <= FRAMES; game->frame++) {
        game->list = &game->lists[game->frame % 2];
        CHECK(bobbin_await(bobbin_graph_run(graph, NULL)).status == BOBBIN_OK);
        game->list->count = game->visible_count;
        game->list->drawn = bobbin_post(render_loop, draw_list, game->list, NULL);
        if (game->frame > 1)
            await_picture(game, game->frame - 1); /* so its list is free for the next frame */
    }
    await_picture(game, FRAMES);
}

int main(int argc, char **argv) {
    static struct game game = {.entity_count = ENTITIES};
    for (uint32_t entity = 0; entity < ENTITIES; entity++)
        game.x[entity] = entity * 7 % WORLD_SIZE;
    bobbin_pool *pool = game.pool = bobbin_pool_create(NULL);
    CHECK(pool);
    bobbin_graph *graph = build_frame(&game);

    const bobbin_task has_loop = bobbin_promise(pool, NULL), quit = bobbin_promise(pool, NULL);
    struct renderer renderer = {pool, bobbin_retain(has_loop), bobbin_retain(quit)};
    struct thread thread;
    CHECK(thread_start(&thread, render_thread, &renderer));
    const bobbin_result render_loop = bobbin_await(has_loop);
    CHECK(render_loop.status == BOBBIN_OK);

    play(&game, graph, render_loop.value.ptr);
    if (argc == 2 && strcmp(argv[1], "--dot") == 0)
        CHECK(bobbin_graph_write_dot(graph, stdout) == BOBBIN_OK);
    else
        printf("%d frames drawn; %zu of %d entities are in view\n", FRAMES, game.visible_count,
               ENTITIES);

    bobbin_resolve(quit, bobbin_ok());
    bobbin_release(quit);
    thread_join(&thread);
    bobbin_graph_destroy(graph);
    bobbin_pool_destroy(pool);
    for (size_t index = 0; index < MOST_THREADS; index++)
        free(game.arenas[index]);
    return 0;
}
