/* The constants of the model machine, in its cycles. docs/costs.md says where each comes from, and
 * scripts/bench/prices measures them on the machine at hand. A change to any needs a new MODEL_VERSION. */
#pragma once

/* Work is kept in sixteenths of a cycle. */
enum { CYCLE = 16, CYCLES_PER_NANOSECOND = 4, NANOSECOND_OF_WORK = CYCLES_PER_NANOSECOND * CYCLE };

/* Throughput, in sixteenths. */
enum {
    WORK_OF_INSTRUCTION = CYCLE * 3 / 16,
    WORK_OF_LOAD = CYCLE * 5 / 16,
    WORK_OF_STORE = CYCLE / 2,
    WORK_OF_WIDE_STORE = CYCLE,
    WORK_OF_BLOCK = CYCLE * 5 / 8,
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
enum { EXPOSED_PATH = 3, EXPOSED_RECURRENCE = 11 };

enum { CYCLES_OF_MISPREDICTION = 20 };

/* A line from the second level, the last level or memory: when it is waited for, and when it was prefetched. */
enum {
    CYCLES_OF_SECOND_LEVEL = 14,
    CYCLES_OF_LAST_LEVEL = 50,
    CYCLES_OF_MEMORY = 350,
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
    CYCLES_OF_CALL = 500,
    CYCLES_OF_FILE_CALL = 1500,
    CYCLES_OF_PATH_CALL = 3000,
    CYCLES_OF_MAPPING_CALL = 5000,
    CYCLES_OF_SOCKET_CALL = 6000,
    CYCLES_OF_FOLDER_CHANGE = 30000,
    CYCLES_OF_SWITCH = 16000,
    CYCLES_OF_FAULT = 5000,
    CYCLES_OF_FILE_FAULT = 700, /* the kernel maps 16 cached pages at once */
    CYCLES_OF_FORKED_PAGE = 100,
    CYCLES_OF_THREAD = 100000,
    CYCLES_OF_FORK = 250000,
    CYCLES_OF_EXEC = 1600000,
    CYCLES_OF_FLUSH = 40000,
    NANOSECONDS_OF_DISK = 200000,
};

/* For each 1,024 bytes. */
enum {
    CYCLES_OF_READING = 150,
    CYCLES_OF_PIPING = 400,
    CYCLES_OF_WRITING = 1400,
    CYCLES_OF_LISTING = 20000,
};
