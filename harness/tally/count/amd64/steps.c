#include "harness/tally/count/amd64/steps.h"

#include "harness/tally/count/amd64/routines.h"
#include "harness/tally/count/estimate.h"
#include "harness/tally/count/options.h"
#include "harness/tally/count/predictor.h"
#include "harness/tally/count/stalls.h"
#include "harness/tally/count/tracer.h"

enum condition { IF_NOT_EQUAL = 0x85, IF_ABOVE = 0x87 };

static routine *routines[CACHE_LL];

static Bool is_reachable(const struct cache *cache)
{
    return !cache->origin && cache_line_size(cache) <= ACCESS_SIZE_MASK;
}

static Bool has_layout(enum cache_level level, UInt ways)
{
    return options.geometries[level].ways == ways && options.geometries[level].line_size == 64;
}

Bool steps_start(void)
{
    if (!options.simulate_caches)
        return True;
    VexArchInfo host;
    VG_(machine_get_VexArchInfo)(NULL, &host);
    Bool vectors = options.vectors && (host.hwcaps & VEX_HWCAPS_AMD64_AVX2) && has_layout(CACHE_LL, 16);
    routines[CACHE_I1] = vectors && has_layout(CACHE_I1, 8) ? routine_fetch_avx2 : routine_fetch;
    routines[CACHE_D1] = vectors && has_layout(CACHE_D1, 8) ? routine_data_avx2 : routine_data;
    return is_reachable(&caches[CACHE_I1]) && is_reachable(&caches[CACHE_D1]);
}

static void note_jump(struct translation *translation, struct code *from, const struct code *to)
{
    code_int(from, 0);
    translation->jumps[translation->jump_count++] =
        (struct jump){code_size(from), code_size(to), to == &translation->cold};
}

/* Goes to the code that is next added to the cold part. */
static void start_detour(struct translation *translation, enum condition condition)
{
    code_byte(&translation->hot, 0x0f);
    code_byte(&translation->hot, condition);
    note_jump(translation, &translation->hot, &translation->cold);
}

static void end_detour(struct translation *translation)
{
    code_byte(&translation->cold, 0xe9);
    note_jump(translation, &translation->cold, &translation->hot);
}

void steps_link(struct translation *translation)
{
    Int hot_size = code_size(&translation->hot);
    for (UInt i = 0; i < translation->jump_count; i++) {
        const struct jump *jump = &translation->jumps[i];
        UChar *start = jump->to_cold ? translation->hot.start : translation->cold.start;
        struct code distance = {start, start + jump->end - sizeof(Int)};
        code_int(&distance, jump->target - jump->end + (jump->to_cold ? hot_size : -hot_size));
    }
}

void steps_anchor(struct translation *translation)
{
    if (!translation->holds_anchor)
        code_constant(&translation->hot, R11, (Addr)&recent);
    translation->holds_anchor = True;
}

/* Recent processors pass on a word that was just stored at no cost if it is reached through a register, but take some
 * seven cycles if the instruction holds its address. They tell such words apart by the low bits of the offset alone, so
 * only `recent` is reached through r11. */
static struct memory recent_word(struct translation *translation, const void *word)
{
    steps_anchor(translation);
    return memory_at(R11, (Addr)word - (Addr)&recent);
}

static struct memory pointed_to(struct code *code, enum reg pointer, const void *word)
{
    code_constant(code, pointer, (Addr)word);
    return memory_at(pointer, 0);
}

static struct memory static_word(const void *word)
{
    return memory_at(NO_REGISTER, (Addr)word);
}

void steps_count(struct translation *translation, ULong *counter)
{
    struct code *hot = &translation->hot;
    code_memory(hot, WIDE | INCREMENT, 0, pointed_to(hot, RAX, counter));
}

static void add_constant(struct code *code, struct memory word, Int amount)
{
    code_memory(code, WIDE | (amount == (Char)amount ? ADD_SMALL : ADD_LARGE), 0, word);
    if (amount == (Char)amount)
        code_byte(code, amount);
    else
        code_int(code, amount);
}

void steps_work(struct translation *translation, UInt work, UInt costly)
{
    struct code *hot = &translation->hot;
    add_constant(hot, recent_word(translation, &recent.work), work);
    if (costly)
        add_constant(hot, pointed_to(hot, RAX, &estimate.work[COST_COSTLY]), costly);
}

static void call_tracer(struct code *code, routine *const *function, UInt argument)
{
    code_constant(code, RCX, argument);
    code_memory(code, CALL, 0, static_word(function));
}

static void call_note(struct code *code, UInt tag)
{
    static routine *const note = routine_note;
    if (tag)
        call_tracer(code, &note, tag);
}

void steps_unit(struct translation *translation, UInt unit)
{
    static routine *const claim = routine_claim;
    struct code *hot = &translation->hot;
    struct memory row = recent_word(translation, &recent.row);
    code_memory(hot, WIDE | LOAD, RAX, row);
    code_memory(hot, LOAD, RCX, recent_word(translation, &recent.context));
    code_memory(hot, COMPARE, RCX, memory_at(RAX, unit * sizeof(struct cell)));
    start_detour(translation, IF_NOT_EQUAL);
    call_tracer(&translation->cold, &claim, unit);
    code_memory(&translation->cold, WIDE | LOAD, RAX, row);
    end_detour(translation);
    code_memory(hot, WIDE | INCREMENT, 0, memory_at(RAX, unit * sizeof(struct cell) + offsetof(struct cell, runs)));
}

static void call_routine(struct code *code, const struct access *access, enum reg base)
{
    if (access->base)
        code_memory(code, WIDE | LOAD_ADDRESS, RCX, memory_at(base, access->offset));
    else
        code_constant(code, RCX, access->offset);
    code_constant(code, RAX,
                  ((Addr)access->misses - (Addr)ROUTINE_MISSES_ORIGIN) << ACCESS_BITS | access->flags | access->size);
    code_memory(code, CALL, 0, static_word(&routines[access->level]));
    call_note(code, access->tag);
}

static void note_use(struct code *code, const struct cache *cache)
{
    code_registers(code, WIDE | INCREMENT, 0, RDX);
    code_memory(code, WIDE | STORE, RDX, memory_at(RAX, cache->ways * sizeof(Addr)));
}

static void try_known_line(struct translation *translation, const struct cache *cache, Addr line)
{
    struct code *hot = &translation->hot;
    code_memory(hot, LOAD, RAX, static_word(cache_hint(cache, line)));
    if (fits_32_bits(line)) {
        code_memory(hot, WIDE | COMPARE_LARGE, 0, memory_at(RAX, 0));
        code_int(hot, line);
    } else {
        code_constant(hot, RCX, line);
        code_memory(hot, WIDE | COMPARE, RCX, memory_at(RAX, 0));
    }
    start_detour(translation, IF_NOT_EQUAL);
    note_use(hot, cache);
}

static void try_known_bytes(struct translation *translation, const struct cache *cache, const struct access *access)
{
    Addr first = cache_line(cache, access->offset), last = cache_line(cache, access->offset + access->size - 1);
    if (!access->starts_in_newest)
        try_known_line(translation, cache, first);
    if (last != first)
        try_known_line(translation, cache, last);
}

/* cache_try_hint, in machine code. */
static void try_bytes(struct translation *translation, const struct cache *cache, struct memory address, UInt size)
{
    struct code *hot = &translation->hot;
    code_memory(hot, WIDE | LOAD_ADDRESS, RCX, address);
    code_registers(hot, LOAD, RAX, RCX);
    code_registers(hot, SHIFT_RIGHT, 0, RAX);
    code_byte(hot, cache->line_bits);
    code_registers(hot, LOAD_SHORT, RAX, RAX);
    code_memory(hot, LOAD, RAX, (struct memory){NO_REGISTER, RAX, sizeof *cache->hints, (Addr)cache->hints});
    code_memory(hot, WIDE | SUBTRACT, RCX, memory_at(RAX, 0));

    Int room = cache_line_size(cache) - size;
    code_registers(hot, WIDE | (room == (Char)room ? COMPARE_SMALL : COMPARE_LARGE), 0, RCX);
    if (room == (Char)room)
        code_byte(hot, room);
    else
        code_int(hot, room);
    start_detour(translation, IF_ABOVE);
    note_use(hot, cache);
}

/* The bytes that some accesses off one base cover. */
struct span {
    Long start, end;
    UInt longest;
};

static struct span widen(struct span span, const struct access *access)
{
    return (struct span){VG_MIN(span.start, access->offset), VG_MAX(span.end, access->offset + access->size),
                         VG_MAX(span.longest, access->size)};
}

/* Accesses in a row that lie within a line's length touch two neighbouring lines at most. If both hit, it is enough to
 * touch each once, and in any order, as they are in different sets. Returns how many can be taken together so. */
static UInt gather(const struct access *accesses, UInt limit, struct span *span)
{
    const struct cache *cache = &caches[accesses->level];
    *span = (struct span){accesses->offset, accesses->offset + accesses->size, accesses->size};
    if (!accesses->base || !cache->set_mask)
        return 1;

    UInt count = 1;
    for (; count < limit && accesses[count].base; count++) {
        struct span wider = widen(*span, &accesses[count]);
        if (wider.end - wider.start > cache_line_size(cache))
            break;
        *span = wider;
    }
    return count;
}

UInt steps_access(struct translation *translation, const struct access *accesses, UInt limit, enum reg base)
{
    const struct cache *cache = &caches[accesses->level];
    tl_assert(!accesses->base || base != NO_REGISTER);
    if (!translation->holds_clock)
        code_memory(&translation->hot, WIDE | LOAD, RDX, recent_word(translation, &recent.clock));
    translation->holds_clock = True;

    struct span span;
    UInt count = gather(accesses, limit, &span);
    if (!accesses->base) {
        try_known_bytes(translation, cache, accesses);
    } else if (span.end - span.start == span.longest) {
        try_bytes(translation, cache, memory_at(base, span.start), span.longest);
    } else {
        try_bytes(translation, cache, memory_at(base, span.start), 1);
        try_bytes(translation, cache, memory_at(base, span.end - 1), 1);
    }
    for (UInt i = 0; i < count; i++)
        call_routine(&translation->cold, &accesses[i], base);
    end_detour(translation);
    return count;
}

void steps_yield(struct translation *translation, Bool changes_r11)
{
    if (translation->holds_clock)
        code_memory(&translation->hot, WIDE | STORE, RDX, recent_word(translation, &recent.clock));
    translation->holds_clock = False;
    translation->holds_anchor &= !changes_r11;
}

static void with_byte(struct code *code, UInt opcode, struct memory memory, Char byte)
{
    code_memory(code, opcode, 0, memory);
    code_byte(code, byte);
}

void steps_conditional(struct translation *translation, const struct branch *branch, Bool taken)
{
    static const typeof(&stalls_conditional) learn = stalls_conditional;
    struct code *hot = &translation->hot, *cold = &translation->cold;
    struct memory history = recent_word(translation, &recent.history);

    code_memory(hot, LOAD, RAX, history);
    code_memory(hot, LOAD_ADDRESS, RCX, (struct memory){RAX, RAX, 1, taken});
    code_memory(hot, STORE, RCX, history);
    code_registers(hot, AND_SMALL, 0, RAX);
    code_byte(hot, PREDICTOR_HISTORY_MASK);
    with_byte(hot, COMPARE_BYTE, memory_at(RAX, (Addr)predictor_counters(branch->site)),
              taken ? PREDICTOR_STRONGLY_TAKEN : 0);
    start_detour(translation, IF_NOT_EQUAL);

    code_constant(cold, RDX, branch->site);
    code_constant(cold, RCX, (Addr)branch->misses);
    code_memory(cold, CALL, 0, static_word(&learn));
    call_note(cold, branch->tag);
    end_detour(translation);
}

/* stalls_indirect in machine code, which leaves in ecx how its prediction differed from @target. */
static void follow_path(struct translation *translation, const struct branch *branch, enum reg target)
{
    struct code *hot = &translation->hot;
    struct memory path = recent_word(translation, &recent.path);
    struct memory predicted = {NO_REGISTER, RAX, sizeof *stalls_targets, (Addr)stalls_targets};
    code_memory(hot, LOAD, RCX, path);
    code_registers(hot, MULTIPLY_LARGE, RAX, RCX);
    code_int(hot, stalls_path_factor(branch->site));
    code_registers(hot, SHIFT_RIGHT, 0, RAX);
    code_byte(hot, 32 - TARGET_BITS);
    code_registers(hot, SHIFT_LEFT, 0, RCX);
    code_byte(hot, PATH_SHIFT);
    code_registers(hot, EXCLUSIVE_OR, RCX, target);
    code_memory(hot, STORE, RCX, path);
    code_memory(hot, LOAD, RCX, predicted);
    code_memory(hot, STORE, target, predicted);
    code_registers(hot, EXCLUSIVE_OR, RCX, target);
}

/* A negation leaves a carry unless it was of zero. */
void steps_indirect(struct translation *translation, const struct branch *branch, enum reg target)
{
    struct code *hot = &translation->hot;
    struct memory predicted = static_word(predictor_target(branch->site));
    follow_path(translation, branch, target);
    code_memory(hot, WIDE | LOAD, RAX, predicted);
    code_memory(hot, WIDE | STORE, target, predicted);
    code_registers(hot, WIDE | SUBTRACT, RAX, target);
    code_registers(hot, LOAD_IF_ZERO, RCX, RAX);
    code_registers(hot, NEGATE, 0, RCX);
    with_byte(hot, WIDE | ADD_WITH_CARRY_SMALL, recent_word(translation, &recent.mispredictions), 0);
    code_registers(hot, WIDE | NEGATE, 0, RAX);
    with_byte(hot, WIDE | ADD_WITH_CARRY_SMALL, pointed_to(hot, RCX, branch->misses), 0);
    if (!branch->tag)
        return;
    code_registers(hot, WIDE | NEGATE, 0, RAX);
    start_detour(translation, IF_NOT_EQUAL);
    call_note(&translation->cold, branch->tag);
    end_detour(translation);
}
