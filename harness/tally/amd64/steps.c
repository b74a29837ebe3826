#include "harness/tally/amd64/steps.h"

#include "harness/tally/amd64/routines.h"
#include "harness/tally/options.h"
#include "harness/tally/predictor.h"

enum condition { IF_NOT_EQUAL = 0x85, IF_ABOVE = 0x87 };

static routine *routines[CACHE_LL];

static Bool is_reachable(const struct cache *cache)
{
    return fits_32_bits((Addr)cache->sets) && cache->stride >= 8 && cache->stride <= 64 &&
           fits_32_bits(cache->set_mask - cache->line_mask);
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

void steps_count(struct translation *translation, ULong *counter)
{
    struct code *hot = &translation->hot;
    code_memory(hot, WIDE | INCREMENT, 0, code_reach(hot, counter));
}

static void call_routine(struct code *code, const struct access *access, enum reg base)
{
    if (access->base)
        code_memory(code, WIDE | LOAD_ADDRESS, RCX, memory_at(base, access->offset));
    else
        code_constant(code, RCX, access->offset);
    code_constant(code, RDX, ((Addr)access->misses - (Addr)caches) << ROUTINE_SIZE_BITS | access->size);
    code_memory(code, CALL, 0, code_reach(code, &routines[access->level]));
}

static void check_known_line(struct translation *translation, const struct cache *cache, Addr line)
{
    struct code *hot = &translation->hot;
    struct memory newest = code_reach(hot, cache_set(cache, line));
    if (fits_32_bits(line)) {
        code_memory(hot, WIDE | COMPARE_LARGE, 0, newest);
        code_int(hot, line);
    } else {
        code_constant(hot, RAX, line);
        code_memory(hot, WIDE | COMPARE, RAX, newest);
    }
    start_detour(translation, IF_NOT_EQUAL);
}

static void check_known_bytes(struct translation *translation, const struct cache *cache, Addr address, UInt size)
{
    Addr first = address & cache->line_mask, last = (address + size - 1) & cache->line_mask;
    check_known_line(translation, cache, first);
    if (last != first)
        check_known_line(translation, cache, last);
}

/* cache_hits_newest, in machine code. */
static void check_bytes(struct translation *translation, const struct cache *cache, struct memory address, UInt size)
{
    struct code *hot = &translation->hot;
    code_memory(hot, WIDE | LOAD_ADDRESS, RCX, address);
    code_registers(hot, LOAD, RAX, RCX);
    code_byte(hot, 0x25); /* and eax */
    code_int(hot, cache->set_mask);

    struct memory newest = {NO_REGISTER, RAX, cache->stride / 8, (Addr)cache->sets};
    code_memory(hot, WIDE | SUBTRACT, RCX, newest.scale == 1 ? memory_at(RAX, newest.offset) : newest);

    Int room = -cache->line_mask - size;
    code_registers(hot, WIDE | (room == (Char)room ? COMPARE_SMALL : COMPARE_LARGE), 0, RCX);
    if (room == (Char)room)
        code_byte(hot, room);
    else
        code_int(hot, room);
    start_detour(translation, IF_ABOVE);
}

void steps_access(struct translation *translation, const struct access *accesses, UInt count, enum reg base)
{
    const struct cache *cache = &caches[accesses->level];
    if (accesses->base)
        check_bytes(translation, cache, memory_at(base, accesses->offset), accesses->size);
    else
        check_known_bytes(translation, cache, accesses->offset, accesses->size);
    for (UInt i = 0; i < count; i++)
        call_routine(&translation->cold, &accesses[i], base);
    end_detour(translation);
}

static void with_byte(struct code *code, UInt opcode, struct memory memory, Char byte)
{
    code_memory(code, opcode, 0, memory);
    code_byte(code, byte);
}

/* predictor_learn, in machine code. */
void steps_conditional(struct translation *translation, const struct branch *branch, Bool taken)
{
    struct code *hot = &translation->hot, *cold = &translation->cold;
    struct memory history = code_reach(hot, &predictor_history);
    struct memory counter = memory_at(RAX, (Addr)predictor_counters(branch->address));

    code_memory(hot, LOAD, RAX, history);
    code_memory(hot, LOAD_ADDRESS, RCX, (struct memory){RAX, RAX, 1, taken});
    code_registers(hot, AND_SMALL, 0, RCX);
    code_byte(hot, PREDICTOR_HISTORY_MASK);
    code_memory(hot, STORE, RCX, history);
    with_byte(hot, COMPARE_BYTE, counter, taken ? PREDICTOR_STRONGLY_TAKEN : 0);
    start_detour(translation, IF_NOT_EQUAL);

    /* The comparison leaves a carry if the prediction was "not taken". */
    with_byte(cold, COMPARE_BYTE, counter, 2);
    with_byte(cold, WIDE | (taken ? ADD_WITH_CARRY_SMALL : SUBTRACT_WITH_BORROW_SMALL),
              code_reach(cold, branch->misses), taken ? 0 : -1);
    with_byte(cold, ADD_BYTE, counter, taken ? 1 : -1);
    end_detour(translation);
}

void steps_indirect(struct translation *translation, const struct branch *branch, enum reg target)
{
    struct code *hot = &translation->hot;
    struct memory predicted = code_reach(hot, predictor_target(branch->address));
    code_memory(hot, WIDE | LOAD, RAX, predicted);
    code_memory(hot, WIDE | STORE, target, predicted);
    code_registers(hot, WIDE | SUBTRACT, RAX, target);
    code_registers(hot, WIDE | NEGATE, 0, RAX); /* leaves a carry unless it was zero */
    with_byte(hot, WIDE | ADD_WITH_CARRY_SMALL, code_reach(hot, branch->misses), 0);
}
