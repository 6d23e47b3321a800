/* Answers the driver's commands as Harness.java does, or runs the program that the first argument names. */
#define _GNU_SOURCE
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "twin.h"

#define MAX_ENTRIES 64
#define MAX_SAMPLES 100000
#define CONTROL_TAG 0

int rank, ranks;
double init_nanos;

static struct twin_case cases[MAX_ENTRIES], *current;
static struct twin_program programs[MAX_ENTRIES];
static int case_count, program_count, operations_per_step;
static double step_nanos;

void add_case(struct twin_case entry) {
    cases[case_count++] = entry;
}

void add_program(struct twin_program entry) {
    programs[program_count++] = entry;
}

void fail(const char *message) {
    fprintf(stderr, "twin: rank %d: %s\n", rank, message);
    MPI_Abort(WORLD, 1);
    exit(1);
}

static int64_t clock_nanos(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static int64_t now(void) {
    return clock_nanos(CLOCK_MONOTONIC);
}

/* Also a barrier. */
static double max_of_ranks(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return value;
}

static double time_steps(long steps) {
    max_of_ranks(0);
    int64_t start = now();
    for (long i = 0; i < steps; i++) {
        step_number++;
        current->step();
    }
    double nanos = max_of_ranks(now() - start);
    step_nanos = nanos / steps;
    return nanos;
}

static long steps_in(double nanos, long most) {
    double steps = nanos / (step_nanos < 1 ? 1 : step_nanos);
    return steps < 1 ? 1 : steps > most ? most : (long) steps;
}

static long lead_in(double budget) {
    long steps = 1;
    for (double spent = 0; spent < budget / 4 && step_nanos < budget; steps = steps_in(budget / 8, steps * 8)) {
        spent += time_steps(steps);
    }
    return steps;
}

static void checked_step(void) {
    enum touch usual = touch;
    touch = TOUCH_ALL;
    time_steps(1);
    touch = usual;
}

static void open_case(const char *name, int size, const char *data) {
    for (current = cases; strcmp(current->name, name) != 0;) {
        if (++current == cases + case_count) {
            fail("no such operation");
        }
    }
    touch = strcmp(data, "rewritten") == 0 ? TOUCH_LINES : TOUCH_NONE;
    step_number = 0;
    operations_per_step = current->open(size);
    checked_step();
}

/* Libraries set up connections and fast paths during the first steps. */
static void warm(double limit) {
    double spent = 0;
    for (long steps = 1, done = 0; spent < limit && spent < 1e7 && done < 1000; done += steps, steps *= 2) {
        spent += time_steps(steps);
    }
}

static void run(double budget, char *reply) {
    long steps = lead_in(budget), done = 0;
    double spent = 0;
    do {
        steps = steps_in(budget / 4, steps * 8);
        spent += time_steps(steps);
        done += steps;
    } while (spent < budget);
    if (step_nanos < budget) {
        checked_step();
    }
    step_nanos = spent / done;
    sprintf(reply, "value=%f", step_nanos / operations_per_step);
}

static void rush(double budget, char *reply) {
    long done = 0;
    double spent = 0;
    for (long steps = 1; done == 0 || spent < budget; steps = steps_in(budget / 16, steps * 2)) {
        spent += time_steps(steps);
        done += steps;
    }
    sprintf(reply, "value=%f", spent / done / operations_per_step);
}

static int ascending(const void *a, const void *b) {
    int64_t x = *(const int64_t *) a, y = *(const int64_t *) b;
    return (x > y) - (x < y);
}

static void sample(double budget, char *reply) {
    static int64_t times[MAX_SAMPLES + 1];
    double clock_cost = 1e9;
    for (int block = 0; block < 20; block++) {
        for (int i = 0; i <= 100; i++) {
            times[i] = now();
        }
        double cost = (times[100] - times[0]) / 100.0;
        clock_cost = cost < clock_cost ? cost : clock_cost;
    }
    memset(times, 0, sizeof times);
    lead_in(budget);
    long steps = steps_in(budget, MAX_SAMPLES);
    max_of_ranks(0);
    times[0] = now();
    for (long i = 1; i <= steps; i++) {
        step_number++;
        current->step();
        times[i] = now();
    }
    for (long i = 0; i < steps; i++) {
        times[i] = times[i + 1] - times[i];
    }
    qsort(times, steps, sizeof *times, ascending);
    const char *names[] = {"p50", "p99", "p999", "max"};
    const double shares[] = {0.5, 0.99, 0.999, 1};
    reply += sprintf(reply, "samples=%ld", steps);
    for (int i = 0; i < 4; i++) {
        double nanos = max_of_ranks(times[(long) (shares[i] * (steps - 1) + 0.5)] - clock_cost);
        reply += sprintf(reply, " %s=%f", names[i], nanos < 0 ? 0 : nanos / operations_per_step);
    }
}

static void idle(double nanos, char *reply) {
    double share = 0;
    max_of_ranks(0);
    if (rank == 0) {
        nanosleep(&(struct timespec){(time_t) (nanos / 1e9), (int64_t) nanos % 1000000000}, NULL);
        for (int peer = 1; peer < ranks; peer++) {
            MPI_Send(&share, 1, MPI_DOUBLE, peer, CONTROL_TAG, WORLD);
        }
    } else {
        int64_t start = now(), used = clock_nanos(CLOCK_PROCESS_CPUTIME_ID);
        MPI_Recv(&share, 1, MPI_DOUBLE, 0, CONTROL_TAG, WORLD, MPI_STATUS_IGNORE);
        share = 100.0 * (clock_nanos(CLOCK_PROCESS_CPUTIME_ID) - used) / (now() - start);
    }
    sprintf(reply, "value=%f", max_of_ranks(share));
}

static void memory(char *reply) {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (file == NULL || fscanf(file, "%*d %ld", &pages) != 1) {
        fail("cannot read /proc/self/statm");
    }
    fclose(file);
    sprintf(reply, "value=%f", max_of_ranks((double) pages * sysconf(_SC_PAGESIZE)));
}

static void answer(const char *command, char *reply) {
    char name[64], data[64];
    int number;
    if (sscanf(command, "open %63s %d %63s", name, &number, data) == 3) {
        open_case(name, number, data);
    } else if (sscanf(command, "warm %d", &number) == 1) {
        warm(number * 1e6);
    } else if (sscanf(command, "run %d", &number) == 1) {
        run(number * 1e6, reply);
    } else if (sscanf(command, "rush %d", &number) == 1) {
        rush(number * 1e6, reply);
    } else if (sscanf(command, "sample %d", &number) == 1) {
        sample(number * 1e6, reply);
    } else if (sscanf(command, "idle %d", &number) == 1) {
        idle(number * 1e6, reply);
    } else if (strcmp(command, "memory\n") == 0) {
        memory(reply);
    } else if (strcmp(command, "close\n") == 0) {
        if (current->close != NULL) {
            current->close();
        }
        free_payloads();
    } else {
        fail("unknown command");
    }
}

/* Between commands the ranks wait for a signal: inside MPI they would spin while another library is measured. */
static void serve(const sigset_t *wake) {
    int pid = getpid(), pids[ranks], received;
    char command[256] = "", reply[256] = "";
    MPI_Gather(&pid, 1, MPI_INT, pids, 1, MPI_INT, 0, WORLD);
    for (;;) {
        max_of_ranks(0);
        if (rank == 0) {
            printf("@ %s\n", reply);
            fflush(stdout);
            if (fgets(command, sizeof command, stdin) == NULL) {
                command[0] = 0;
            }
            for (int peer = 1; peer < ranks; peer++) {
                kill(pids[peer], SIGUSR2);
            }
        } else {
            sigwait(wake, &received);
        }
        MPI_Bcast(command, sizeof command, MPI_CHAR, 0, WORLD);
        if (command[0] == 0) {
            return;
        }
        reply[0] = 0;
        answer(command, reply);
    }
}

int main(int argc, char **argv) {
    sigset_t wake;
    sigemptyset(&wake);
    sigaddset(&wake, SIGUSR2);
    sigprocmask(SIG_BLOCK, &wake, NULL);
    int64_t start = now();
    if (getenv("BRAID_BENCH_THREADS") == NULL) {
        MPI_Init(&argc, &argv);
    } else {
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    }
    init_nanos = now() - start;
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    if (argc == 1) {
        serve(&wake);
    }
    for (int i = 0; argc > 1 && i < program_count; i++) {
        if (strcmp(programs[i].name, argv[1]) == 0) {
            programs[i].run(argv + 2);
        }
    }
    MPI_Finalize();
    return 0;
}
