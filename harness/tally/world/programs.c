#include "harness/tally/world/programs.h"

#include "harness/tally/run/call.h"
#include "harness/tally/run/seal.h"
#include "harness/tally/world/manifest.h"
#include "harness/tally/world/stack.h"
#include "harness/tally/world/view.h"

#include "pub_tool_clientstate.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_replacemalloc.h"

#include <linux/elf.h>

#define TEMPORARY "TMPDIR="

enum { MAY_RUN = 1, SCRIPT_LINE = 256 };
enum name { PROGRAM, INTERPRETER, TEMPORARY_FOLDER, NAMES };

static const HChar *const option_names[NAMES] = {"--pin-program=", "--pin-interpreter=", "--pin-temporary="};
static const HChar *expected[NAMES];

Bool programs_take_option(const HChar *option)
{
    return VG_STR_CLO(option, "--pin-program", expected[PROGRAM]) ||
           VG_STR_CLO(option, "--pin-interpreter", expected[INTERPRETER]) ||
           VG_STR_CLO(option, "--pin-temporary", expected[TEMPORARY_FOLDER]);
}

static void restore(HChar *text, enum name name)
{
    if (expected[name] && VG_(strlen)(text) >= VG_(strlen)(expected[name]))
        VG_(strncpy)(text, expected[name], VG_(strlen)(text));
}

void programs_restore_names(void)
{
    /* A script comes after its interpreter and that one's argument. */
    for (UInt i = 0; i < 3 && stack_vectors.arguments[i]; i++)
        if (VG_STREQ(stack_vectors.arguments[i], VG_(args_the_exename)))
            restore(stack_vectors.arguments[i], PROGRAM);
    restore(stack_program_name(), PROGRAM);
    restore(stack_vectors.arguments[0], INTERPRETER);
    for (HChar **variable = stack_vectors.environment; *variable; variable++)
        if (starts_with(*variable, TEMPORARY))
            restore(*variable + VG_(strlen)(TEMPORARY), TEMPORARY_FOLDER);
}

/* @prefix and @stored, in the program's memory as Valgrind demands, and long enough to be replaced by @shown. */
static HChar *disguise(enum name name, const HChar *shown, const HChar *prefix, const HChar *stored)
{
    static HChar *texts[NAMES];
    if (!texts[name])
        texts[name] = VG_(cli_malloc)(VG_(clo_alignment), sizeof TEMPORARY + PATH_MAX);
    HChar *end = VG_(strcpy)(texts[name], prefix) + VG_(strlen)(prefix);
    for (SizeT length = VG_(strlen)(stored); length < VG_(strlen)(shown); length++)
        *end++ = '/';
    VG_(strcpy)(end, stored);
    run_pass_option(option_names[name], shown);
    return texts[name];
}

/* Valgrind makes files of its own there, which only the folder that the run was given may show. */
static void divert_temporary_folder(struct call *call)
{
    static HChar **copy;
    HChar stored[PATH_MAX];
    struct entry entry;
    HChar **variables = (HChar **)ARGUMENT(call, data);
    Word count = 0, found = -1;
    for (; program_memory((Addr)&variables[count], sizeof *variables) && program_string((Addr)variables[count]);
         count++)
        if (found < 0 && starts_with(variables[count], TEMPORARY))
            found = count;
    const HChar *folder = found < 0 ? "" : variables[found] + VG_(strlen)(TEMPORARY);
    if (!folder[0])
        return;
    Word result = view_find((struct file_name){AT_FDCWD, folder, True}, &entry);
    if (result == 0 && !entry.diverted && VG_STREQ(entry.path, run->temporary))
        return;

    if (copy)
        VG_(cli_free)(copy);
    copy =
        VG_(memcpy)(VG_(cli_malloc)(VG_(clo_alignment), (count + 1) * sizeof *copy), variables, count * sizeof *copy);
    VG_(snprintf)(stored, sizeof stored, "%s" SEAL_SCRIPTS, run->seal);
    copy[found] = disguise(TEMPORARY_FOLDER, folder, TEMPORARY, stored);
    copy[count] = NULL;
    ARGUMENT(call, data) = (UWord)copy;
}

/* If the script at @stored names a private interpreter, replaces @stored by a script that names its real path. */
static Word divert_interpreter(HChar stored[PATH_MAX], Bool *diverted)
{
    HChar line[SCRIPT_LINE + 1] = "", interpreter[PATH_MAX], shown[sizeof line];
    struct entry entry;
    Word fd = kernel(__NR_openat, AT_FDCWD, stored, O_RDONLY | O_NONBLOCK);
    kernel(__NR_read, fd, line, SCRIPT_LINE);
    kernel(__NR_close, fd);
    if (!starts_with(line, "#!") || kernel(__NR_faccessat, AT_FDCWD, stored, MAY_RUN) != 0)
        return 0;
    line[VG_(strcspn)(line, "\n")] = '\0';
    const HChar *name = line + 2 + VG_(strspn)(line + 2, " \t"), *argument = name + VG_(strcspn)(name, " \t");
    VG_(snprintf)(shown, argument - name + 1, "%s", name);
    Word result = shown[0] ? view_find((struct file_name){AT_FDCWD, shown, True}, &entry) : 0;
    if (!shown[0] || !entry.diverted)
        return 0;
    if (result < 0 || entry.layer == LAYER_ABSENT)
        return result < 0 ? result : -ENOENT;

    view_stored_path(&entry, interpreter);
    const HChar *start = disguise(INTERPRETER, shown, "#!", interpreter);
    VG_(snprintf)(stored, PATH_MAX, "%s" SEAL_SCRIPTS "/%ld", run->seal, process - run->tasks);
    fd = kernel(__NR_openat, AT_FDCWD, stored, O_WRONLY | O_CREAT | O_TRUNC, S_IRWXU);
    kernel(__NR_write, fd, start, VG_(strlen)(start));
    kernel(__NR_write, fd, argument, VG_(strlen)(argument));
    kernel(__NR_write, fd, "\n", 1);
    kernel(__NR_close, fd);
    *diverted = True;
    return 0;
}

/* Writes the interpreter of a script or the loader of a program, or "". */
static void read_helper(const HChar *stored, HChar helper[SCRIPT_LINE + 1])
{
    union {
        Elf64_Ehdr header;
        HChar line[SCRIPT_LINE + 1];
    } start = {.line = ""};
    Elf64_Phdr segment = {0};
    Word fd = kernel(__NR_openat, AT_FDCWD, stored, O_RDONLY | O_NONBLOCK);
    kernel(__NR_read, fd, start.line, SCRIPT_LINE);
    VG_(memset)(helper, 0, SCRIPT_LINE + 1);
    if (starts_with(start.line, "#!")) {
        const HChar *name = start.line + 2 + VG_(strspn)(start.line + 2, " \t");
        VG_(memcpy)(helper, name, VG_(strcspn)(name, " \t\n"));
    }
    for (UInt i = 0; starts_with(start.line, ELFMAG) && i < start.header.e_phnum && segment.p_type != PT_INTERP; i++)
        kernel(__NR_pread64, fd, &segment, sizeof segment, start.header.e_phoff + i * sizeof segment);
    if (segment.p_type == PT_INTERP)
        kernel(__NR_pread64, fd, helper, SCRIPT_LINE, segment.p_offset);
    kernel(__NR_close, fd);
}

/* Valgrind opens these itself. Returns whether the program can be started. */
static Bool note_program(struct file_name name)
{
    enum { DEEPEST_HELPER = 5 };
    HChar stored[PATH_MAX], helper[SCRIPT_LINE + 1];
    struct entry entry;
    for (UInt depth = 0; depth <= DEEPEST_HELPER && name.path[0]; depth++) {
        if (view_find(name, &entry) < 0 || entry.layer == LAYER_ABSENT || !S_ISREG(entry.status.st_mode))
            return depth > 0;
        manifest_note_entry("sx", &entry);
        view_stored_path(&entry, stored);
        if (kernel(__NR_faccessat, AT_FDCWD, stored, MAY_RUN) != 0)
            return depth > 0;
        manifest_note_entry("cp", &entry);
        read_helper(stored, helper);
        name = (struct file_name){AT_FDCWD, helper, True};
    }
    return True;
}

void programs_note_first(void)
{
    HChar path[PATH_MAX];
    const HChar *name = VG_(args_the_exename), *folders = VG_(strchr)(name, '/') ? NULL : VG_(getenv)("PATH");
    if (!pin_options.manifest || !seal_is_on())
        return;
    manifest_note_name("x", VG_(getenv)("PWD") ? VG_(getenv)("PWD") : ".");
    manifest_note_name("sc", pin_options.input ? pin_options.input : "/dev/stdin");
    if (!folders)
        note_program((struct file_name){AT_FDCWD, name, True});
    for (SizeT length; folders; folders = folders[length] ? folders + length + 1 : NULL) {
        length = VG_(strcspn)(folders, ":");
        VG_(snprintf)(path, length < PATH_MAX ? length + 1 : PATH_MAX, "%s", folders);
        VG_(snprintf)(path + VG_(strlen)(path), PATH_MAX - VG_(strlen)(path), "%s%s", length ? "/" : "", name);
        if (note_program((struct file_name){AT_FDCWD, path, True}))
            return;
    }
}

static void begin_exec(struct call *call)
{
    HChar stored[PATH_MAX];
    struct entry entry;
    struct file_name name = {call_directory(call), call_path(call), True};
    for (UInt i = 0; i < NAMES; i++)
        run_pass_option(option_names[i], NULL);
    divert_temporary_folder(call);
    if (pin_options.manifest && !VG_STREQ(name.path, "/proc/self/exe"))
        note_program(name);
    if (!run->changed_files)
        return;
    /* Valgrind answers for this one by itself. */
    if (!name.path[0] || VG_STREQ(name.path, "/proc/self/exe"))
        return;

    Word result = view_find(name, &entry);
    if (result == 0 && entry.layer == LAYER_ABSENT)
        result = -ENOENT;
    if (result == 0) {
        view_stored_path(&entry, stored);
        result = divert_interpreter(stored, &entry.diverted);
    }
    Bool is_from_here = name.path[0] == '/' || name.directory == AT_FDCWD;
    if (result < 0)
        call_answer(call, result);
    else if (entry.diverted)
        ARGUMENT(call, path) = (UWord)disguise(PROGRAM, is_from_here ? name.path : entry.path, "", stored);
}

const struct rule program_rules[] = {
    {__NR_execve, begin_exec, .path = 1, .data = 3},
    {__NR_execveat, begin_exec, .fd = 1, .path = 2, .data = 4},
    END_OF_RULES,
};
