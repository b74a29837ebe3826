#include "harness/tally/watch/allocations.h"

#include "harness/tally/watch/frames.h"
#include "harness/tally/watch/guest.h"
#include "harness/tally/watch/observer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

struct allocator {
    const HChar *name;
    Int size;   /* the register that holds it */
    Int factor; /* likewise, or 0 */
    Bool returns_status;
};

static const struct allocator allocators[] = {
    {"malloc", FIRST_ARGUMENT, 0, False},
    {"calloc", FIRST_ARGUMENT, SECOND_ARGUMENT, False},
    {"realloc", SECOND_ARGUMENT, 0, False},
    {"reallocarray", SECOND_ARGUMENT, THIRD_ARGUMENT, False},
    {"aligned_alloc", SECOND_ARGUMENT, 0, False},
    {"memalign", SECOND_ARGUMENT, 0, False},
    {"posix_memalign", THIRD_ARGUMENT, 0, True},
    {"valloc", FIRST_ARGUMENT, 0, False},
    {"pvalloc", FIRST_ARGUMENT, 0, False},
    {"_Znwm", FIRST_ARGUMENT, 0, False},
    {"_Znam", FIRST_ARGUMENT, 0, False},
    {"_ZnwmRKSt9nothrow_t", FIRST_ARGUMENT, 0, False},
    {"_ZnamRKSt9nothrow_t", FIRST_ARGUMENT, 0, False},
    {"_ZnwmSt11align_val_t", FIRST_ARGUMENT, 0, False},
    {"_ZnamSt11align_val_t", FIRST_ARGUMENT, 0, False},
    {"_ZnwmSt11align_val_tRKSt9nothrow_t", FIRST_ARGUMENT, 0, False},
    {"_ZnamSt11align_val_tRKSt9nothrow_t", FIRST_ARGUMENT, 0, False},
};

struct allocations allocations;
static ULong *requested; /* by each thread's open call */
static Bool found_allocator, found_object;
static const HChar *obstacle;

void allocations_start(void)
{
    requested = VG_(calloc)("tally.requested", VG_N_THREADS, sizeof *requested);
}

const struct allocator *allocator_find(const struct symbol *symbol)
{
    const HChar *name = symbol->name;
    if (symbol->indirect || (name[0] == '_' && (name[1] != 'Z' || name[2] != 'n')))
        return NULL;
    for (UInt i = 0; i < sizeof allocators / sizeof *allocators; i++)
        if (allocators[i].name[0] == name[0] && VG_(strcmp)(allocators[i].name, name) == 0)
            return &allocators[i];
    return NULL;
}

/* A symbol of each runtime whose objects never come from malloc. Its own few calls of malloc would mislead. */
static const struct {
    const HChar *symbol, *obstacle;
} heaps[] = {
    {"JNI_CreateJavaVM", "the JVM's heap is not watched"},
    {"graal_create_isolate", "GraalVM's heap is not watched"},
    {"_ZN2v87Isolate7DisposeEv", "V8's heap is not watched"},
    {"coreclr_initialize", ".NET's heap is not watched"},
    {"mono_jit_init", "Mono's heap is not watched"},
    {"hs_init_ghc", "GHC's heap is not watched"},
    {"caml_main", "OCaml's heap is not watched"},
    {"erl_start", "Erlang's heap is not watched"},
    {"luaJIT_setmode", "LuaJIT's heap is not watched"},
    {"pypy_main_startup", "PyPy's heap is not watched"},
    {"zend_mm_startup", "PHP's heap is not watched"},
    {"ijl_gc_collect", "Julia's heap is not watched"},
    {"GC_malloc", "the Boehm collector's heap is not watched"},
};

void allocations_note_symbol(const struct symbol *symbol)
{
    for (UInt i = 0; i < sizeof heaps / sizeof *heaps; i++)
        if (heaps[i].symbol[0] == symbol->name[0] && heaps[i].symbol[1] == symbol->name[1] &&
            VG_STREQ(heaps[i].symbol, symbol->name))
            obstacle = heaps[i].obstacle;
}

/* The first code to run is the loader's, or else the program is static and no library's allocator serves it. */
void allocations_note_object(const struct object_traits *traits, Bool has_allocator)
{
    if (traits->is_go)
        obstacle = "Go's allocator is not watched";
    else if (!found_object && !traits->is_loader && !has_allocator)
        obstacle = "a static program has no symbol for malloc";
    found_object = True;
    found_allocator |= has_allocator;
}

static void count_if(Bool succeeded)
{
    if (!succeeded)
        return;
    ULong bytes = requested[VG_(get_running_tid)()];
    allocations.count++;
    allocations.bytes += bytes;
    if (watch_observer.allocated)
        watch_observer.allocated(bytes);
}

static void leave_with_pointer(Bool returned, UWord pointer)
{
    count_if(returned && pointer);
}

static void leave_with_status(Bool returned, UWord status)
{
    count_if(returned && (Int)status == 0);
}

static void enter(Addr stack, Addr return_address, ULong size, void (*leave)(Bool, UWord), Addr address)
{
    if (!frames_enter(FRAME_ALLOCATOR, stack, return_address, leave))
        return;
    requested[VG_(get_running_tid)()] = size;
    if (watch_observer.allocating)
        watch_observer.allocating(address);
}

void allocations_instrument(IRSB *block, const struct allocator *allocator, Addr address)
{
    IRExpr *size = guest_register(block, allocator->size);
    if (allocator->factor)
        size = ir_bind(block, IRExpr_Binop(Iop_Mul64, size, guest_register(block, allocator->factor)));
    IRExpr *stack = guest_register(block, STACK_POINTER), *return_address = guest_return_address(block);
    IRExpr *leave = ir_word((Addr)(allocator->returns_status ? leave_with_status : leave_with_pointer));
    ir_call(block, "enter_allocator", enter, mkIRExprVec_5(stack, return_address, size, leave, ir_word(address)));
}

const HChar *allocations_hidden(void)
{
    return obstacle || found_allocator ? obstacle : "no symbol for malloc was found";
}

void allocations_write(VgFile *file, ULong count, ULong bytes)
{
    VG_(fprintf)(file, " allocs=%llu alloc_bytes=%llu", count, bytes);
}

void allocations_describe(VgFile *file)
{
    const HChar *reason = allocations_hidden();
    VG_(fprintf)(file, "desc: allocations: %s", reason ? "hidden" : "seen");
    if (reason)
        word_write(file, reason);
    else
        allocations_write(file, allocations.count, allocations.bytes);
    VG_(fprintf)(file, "\n");
}
