/* Moves the program, its heap and its libraries with the draw. The stack moves with the size of the environment. */
#include "harness/tally/run/call.h"
#include "harness/tally/run/draw.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_vki.h"

#include <linux/elf.h>

enum { HEAP_ALIGNMENT = 16 };

#ifdef TALLY_MOVES_PROGRAM
enum { LOWEST_PROGRAM = 2 << 20, LARGEST_GAP = 16 << 20 };

/* The start of Valgrind's private description of a program. With equal bounds, a movable one is loaded just there.
 * Afterwards they are those of the program. */
struct load_request {
    const HChar **arguments;
    Addr lowest, highest;
};

Int __real_vgPlain_load_ELF(Int fd, const HChar *name, struct load_request *request);
SysRes VG_(am_mmap_anon_float_client)(SizeT size, Int protection);

/* 0 for a program with fixed addresses. */
static Addr alignment_of_movable(Int fd)
{
    Elf64_Ehdr header = {0};
    Elf64_Phdr segment = {0};
    Addr alignment = VKI_PAGE_SIZE;
    kernel(__NR_pread64, fd, &header, sizeof header, 0);
    for (UInt i = 0; i < header.e_phnum; i++) {
        kernel(__NR_pread64, fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
        if (segment.p_type == PT_LOAD)
            alignment = VG_MAX(alignment, segment.p_align);
    }
    return header.e_type == ET_DYN ? alignment : 0;
}

/* Whatever is mapped next goes to the lowest room that is left. */
static void leave_gap(ULong lot, Addr alignment)
{
    VG_(am_mmap_anon_float_client)(VG_ROUNDUP(1 + lot % LARGEST_GAP, alignment), VKI_PROT_NONE);
}

Int __wrap_vgPlain_load_ELF(Int fd, const HChar *name, struct load_request *request)
{
    draw_read_early();
    ULong lot = draw_lot(LOT_PROGRAM, 0);
    Addr alignment = lot ? alignment_of_movable(fd) : 0;
    /* Valgrind 3.19 goes by the bounds, and 3.27 by the room. */
    if (alignment && alignment <= LOWEST_PROGRAM) {
        request->lowest = request->highest = VG_ROUNDDN(LOWEST_PROGRAM + lot % LARGEST_GAP, alignment);
        leave_gap(draw_lot(LOT_PROGRAM, 2), alignment);
    }
    Int error = __real_vgPlain_load_ELF(fd, name, request);
    draw_note_program(request->lowest, request->highest);
    if (lot)
        leave_gap(draw_lot(LOT_PROGRAM, 1), VKI_PAGE_SIZE);
    return error;
}
#endif

/* A program first asks where its heap starts, and Valgrind has mapped a page there. */
static void move_heap(struct call *call)
{
    static Word start;
    if (!start && !call->arguments[1])
        start = call->result;
    if (call->result == start && !call->arguments[1])
        call->result += VG_ROUNDDN(draw_lot(LOT_HEAP, 0) % VKI_PAGE_SIZE, HEAP_ALIGNMENT);
}

const struct rule address_rules[] = {
    {__NR_brk, .after = move_heap},
    END_OF_RULES,
};
