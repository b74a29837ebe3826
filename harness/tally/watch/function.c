#include "harness/tally/watch/function.h"

#include "harness/tally/watch/frames.h"
#include "harness/tally/watch/guest.h"
#include "harness/tally/watch/names.h"
#include "harness/tally/watch/observer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

/* Each outranks those before it. */
enum state { MISSING, SCOPED, INDIRECT, UNREACHED, REACHED, GO, LOST };
static const HChar *const state_names[] = {"missing", "scoped", "indirect", "unreached", "reached", "go", "lost"};

static const HChar *wanted;
static HChar *suggestion;
static enum state state;
static struct reading sum, *starts;
static Bool *is_inside; /* for each thread */
static Bool is_go, sees_goroutines;

static void advance(enum state reached)
{
    state = VG_MAX(state, reached);
}

static void add_open_call(struct reading *total, ThreadId thread)
{
    struct reading now;
    meter_read(thread, &now);
    reading_add_span(total, &starts[thread], &now);
}

static void close_call(ThreadId thread)
{
    add_open_call(&sum, thread);
    meter_release(thread);
    is_inside[thread] = False;
    if (watch_observer.closed)
        watch_observer.closed(thread, NULL, NULL);
}

static void arrive(void)
{
    ThreadId thread = VG_(get_running_tid)();
    advance(is_go && !sees_goroutines ? GO : REACHED);
    meter_hold();
    meter_read(thread, &starts[thread]);
    is_inside[thread] = True;
    if (watch_observer.opened)
        watch_observer.opened(thread, NULL);
}

static void depart(void)
{
    close_call(VG_(get_running_tid)());
}

static void lose_goroutine(void)
{
    advance(GO);
}

void function_start(const HChar *name)
{
    static const struct goroutine_events events = {arrive, depart, lose_goroutine};
    wanted = name;
    if (!wanted)
        return;
    starts = VG_(calloc)("tally.function", VG_N_THREADS, sizeof *starts);
    is_inside = VG_(calloc)("tally.function", VG_N_THREADS, sizeof *is_inside);
    goroutines_start(&events);
}

Bool function_claims(const struct symbol *symbol)
{
    HChar *whole = NULL;
    enum name_match match =
        wanted ? (symbol->is_go ? name_compare_go : name_compare)(symbol->name, wanted, &whole) : NAME_OTHER;
    if (match == NAME_SCOPED && !suggestion) {
        suggestion = whole;
        advance(SCOPED);
    } else if (match == NAME_SCOPED) {
        VG_(free)(whole);
    } else if (match == NAME_SAME) {
        advance(symbol->indirect ? INDIRECT : UNREACHED);
    }
    return match == NAME_SAME && !symbol->indirect;
}

enum go_role function_go_role(const struct symbol *symbol)
{
    enum go_role role = function_claims(symbol) ? GO_FUNCTION : wanted ? goroutines_role(symbol->name) : GO_NONE;
    is_go |= role == GO_FUNCTION;
    sees_goroutines |= role == GO_SWITCH;
    return role;
}

Bool function_is_go(void)
{
    return is_go;
}

static void leave(Bool returned, UWord result)
{
    (void)returned, (void)result;
    depart();
}

static void enter(Addr stack, Addr return_address)
{
    if (!is_inside[VG_(get_running_tid)()] && frames_enter(FRAME_FUNCTION, stack, return_address, leave))
        arrive();
}

void function_instrument(IRSB *block)
{
    IRExpr *stack = guest_register(block, STACK_POINTER);
    ir_call(block, "enter_function", enter, mkIRExprVec_2(stack, guest_return_address(block)));
}

void function_forget_thread(ThreadId thread)
{
    if (!wanted)
        return;
    is_inside[thread] = False;
    goroutines_end_thread(thread);
}

void function_end_thread(ThreadId thread)
{
    if (!wanted || !is_inside[thread])
        return;
    close_call(thread);
    function_forget_thread(thread);
    if (frames_of(thread, FRAME_FUNCTION)->off_stack)
        advance(LOST);
}

void function_reset(void)
{
    sum = (struct reading){0};
    if (wanted)
        VG_(memset)(starts, 0, VG_N_THREADS * sizeof *starts);
}

/* A call that is still open, because it ended the process or its thread, counts up to here. */
void function_describe(VgFile *file)
{
    if (!wanted)
        return;
    struct reading total = sum;
    enum state final = state;
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++) {
        const struct frame *frame = frames_of(thread, FRAME_FUNCTION);
        if (is_inside[thread])
            add_open_call(&total, thread);
        if (frame->caller_stack && frame->off_stack && final == REACHED)
            final = LOST;
    }
    VG_(fprintf)(file, "desc: function:");
    word_write(file, wanted);
    word_write(file, state_names[final]);
    word_write(file, final == SCOPED ? suggestion : "-");
    reading_write(file, &total);
}
