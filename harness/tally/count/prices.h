/* The constants of the model machine, in its cycles. docs/costs.md says where each comes from, and
 * scripts/bench/prices measures them on the machine at hand. A change to any needs a new MODEL_VERSION. */
#pragma once

/* Work is kept in sixteenths of a cycle. */
enum { CYCLE = 16, CYCLES_PER_NANOSECOND = 4, NANOSECOND_OF_WORK = CYCLES_PER_NANOSECOND * CYCLE };

/* Throughput, in sixteenths. */
enum {
    WORK_OF_INSTRUCTION = CYCLE / 4,
    WORK_OF_LOAD = CYCLE * 3 / 8,
    WORK_OF_STORE = CYCLE / 2,
    WORK_OF_WIDE_STORE = CYCLE,
    WORK_OF_BLOCK = CYCLE * 3 / 4,
    WORK_OF_STRING_STEP = CYCLE,
};

/* Latencies. */
enum {
    CYCLES_OF_LOAD = 4,
    CYCLES_OF_FORWARDING = 2,
    CYCLES_OF_MULTIPLY = 3,
    CYCLES_OF_FLOAT = 3,
    CYCLES_OF_DIVIDE = 14,
    CYCLES_OF_ROOT = 20,
};

/* How long an instruction keeps others from running. */
enum {
    BUSY_DIVIDE = 5,
    BUSY_ROOT = 8,
    BUSY_ATOMIC = 18,
    BUSY_MICROCODE = 2,
    BUSY_SLOW_MICROCODE = 40,
    BUSY_STRING_START = 20,
};

/* How much of a chain the blocks around it cannot hide, in sixteenths: of any, and of one that feeds its own input. */
enum { EXPOSED_PATH = 3, EXPOSED_RECURRENCE = 8 };

enum { CYCLES_OF_MISPREDICTION = 18 };

/* A line from the second level, the last level or memory: when it is waited for, and when it was prefetched. */
enum {
    CYCLES_OF_SECOND_LEVEL = 10,
    CYCLES_OF_LAST_LEVEL = 50,
    CYCLES_OF_MEMORY = 300,
    STREAM_OF_SECOND_LEVEL = 1,
    STREAM_OF_LAST_LEVEL = 3,
    STREAM_OF_MEMORY = 8,
    CYCLES_OF_PAGE_WALK = 30,
    WINDOW_CYCLES = 128, /* independent misses overlap if they are less work apart, */
    PARALLEL_MISSES = 12 /* up to so many */
};

/* A line that two cores fight over stays with one for a time, and then has to travel. */
enum { CYCLES_OF_HOLDING = 50, CYCLES_OF_TRANSFER = 120 };

/* The kernel. */
enum {
    CYCLES_OF_CLOCK_READ = 100,
    CYCLES_OF_CALL = 400,
    CYCLES_OF_FILE_CALL = 1200,
    CYCLES_OF_PATH_CALL = 2500,
    CYCLES_OF_MAPPING_CALL = 4000,
    CYCLES_OF_SOCKET_CALL = 8000,
    CYCLES_OF_FOLDER_CHANGE = 40000,
    CYCLES_OF_SWITCH = 12000,
    CYCLES_OF_FAULT = 3000,
    CYCLES_OF_FILE_FAULT = 500, /* the kernel maps 16 cached pages at once */
    CYCLES_OF_FORKED_PAGE = 100,
    CYCLES_OF_THREAD = 50000,
    CYCLES_OF_FORK = 150000,
    CYCLES_OF_EXEC = 800000,
    CYCLES_OF_FLUSH = 40000,
    NANOSECONDS_OF_DISK = 500000,
};

/* For each 1,024 bytes. */
enum {
    CYCLES_OF_READING = 250,
    CYCLES_OF_PIPING = 600,
    CYCLES_OF_WRITING = 1200,
    CYCLES_OF_LISTING = 10000,
};
