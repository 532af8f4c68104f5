/* 200 agents find paths with A* on the pool, and change their minds while their searches are
 * queued. Those near the player go first. */
#include "check.h"

#include <bobbin.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 32, CELLS = SIDE * SIDE, AGENTS = 200, FRAMES_OF_DOUBT = 5 };

static bool is_wall(int cell) {
    return cell % SIDE % 8 == 4 && (cell / SIDE + cell % SIDE) % 11 != 0;
}

/* The neighbour in one of four directions, or -1. */
static int step_from(int cell, int direction) {
    const int x = cell % SIDE + (direction == 0) - (direction == 1);
    const int y = cell / SIDE + (direction == 2) - (direction == 3);
    return x < 0 || x >= SIDE || y < 0 || y >= SIDE || is_wall(y * SIDE + x) ? -1 : y * SIDE + x;
}

struct trip {
    int from, to;
};

static int estimate(int cell, const struct trip *trip) {
    return abs(cell % SIDE - trip->to % SIDE) + abs(cell / SIDE - trip->to / SIDE);
}

/* A step adds 0 or 2 to a cell's cost plus its estimate, so two stacks serve as the open set. */
static bobbin_result search(void *arg) {
    const struct trip *trip = arg;
    int cost[CELLS], open[2][4 * CELLS], counts[2] = {1, 0};
    for (int cell = 0; cell < CELLS; cell++)
        cost[cell] = cell == trip->from ? 0 : CELLS;
    open[0][0] = trip->from;
    for (int best = 0; counts[best] || counts[best = !best];) {
        const int cell = open[best][--counts[best]];
        if (cell == trip->to)
            return bobbin_ok_int(cost[cell]);
        if (bobbin_cancelled())
            return bobbin_fail(BOBBIN_CANCELLED);
        for (int direction = 0; direction < 4; direction++) {
            const int next = step_from(cell, direction);
            if (next < 0 || cost[next] <= cost[cell] + 1)
                continue;
            cost[next] = cost[cell] + 1;
            const int stack = best ^ (estimate(next, trip) > estimate(cell, trip));
            open[stack][counts[stack]++] = next;
        }
    }
    return bobbin_fail(1); /* there is no path */
}

/* Breadth-first search, to check the answers. */
static int shortest_distance(struct trip trip) {
    int distance[CELLS] = {0}, queue[CELLS] = {trip.from}, count = 1;
    for (int at = 0; at < count; at++)
        for (int direction = 0; direction < 4; direction++) {
            const int next = step_from(queue[at], direction);
            if (next >= 0 && next != trip.from && !distance[next])
                distance[queue[count++] = next] = distance[queue[at]] + 1;
        }
    return distance[trip.to];
}

struct agent {
    struct trip trip;
    bobbin_task search, plan;
    int steps; /* main thread only */
};

static bobbin_pool *pool;
static bobbin_loop *loop;

static bobbin_result follow_path(void *arg, bobbin_result found) {
    if (found.status == BOBBIN_OK)
        ((struct agent *)arg)->steps = (int)found.value.i;
    return found;
}

static void plan(struct agent *agent, int goal) {
    bobbin_cancel(agent->plan); /* and with it the old search, if that has not finished */
    bobbin_release(agent->plan);
    bobbin_release(agent->search);

    agent->trip.to = goal;
    const bobbin_options in_background = {.copy = sizeof agent->trip, .priority = BOBBIN_LOW};
    agent->search = bobbin_submit(pool, search, &agent->trip, &in_background);
    const bobbin_options as_one = {.cancel_previous = true};
    agent->plan =
        bobbin_then_on_loop(bobbin_retain(agent->search), loop, follow_path, agent, &as_one);
}

static int open_cell(int number) {
    const int cell = number * 389 % CELLS;
    return is_wall(cell) ? cell + 1 : cell;
}

int main(void) {
    static struct agent agents[AGENTS];
    pool = bobbin_pool_create(NULL);
    CHECK(pool && (loop = bobbin_loop_create(pool, NULL)));
    for (int frame = 0; frame < FRAMES_OF_DOUBT; frame++) {
        for (int i = 0; i < AGENTS; i++) {
            agents[i].trip.from = open_cell(i);
            plan(&agents[i], open_cell(7 * i + frame));
        }
        for (int i = frame; i < AGENTS; i += 20) /* these have come into view */
            CHECK(bobbin_set_priority(agents[i].search, BOBBIN_HIGH) == BOBBIN_OK);
        CHECK(bobbin_loop_tick(loop, 1.0 / 60) == BOBBIN_OK);
    }
    for (struct agent *agent = agents; agent < agents + AGENTS; agent++) {
        CHECK(bobbin_loop_run(loop, agent->plan).status == BOBBIN_OK);
        CHECK(agent->steps == shortest_distance(agent->trip));
        bobbin_release(agent->search);
    }
    printf("%d of %d searches began\n", (int)bobbin_pool_stats(pool).jobs_run,
           AGENTS * FRAMES_OF_DOUBT);
    bobbin_loop_destroy(loop);
    bobbin_pool_destroy(pool);
    return 0;
}
