#include "harness/git/command.h"

#include "harness/process/interrupt.h"
#include "harness/process/secrets.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define READ_SIZE (1 << 16)
#define COMPLAINT_SIZE 2000
#define SILENCE_SECONDS 120

/* Hooks are run with these set, and they would turn a call about a temporary checkout on the user's own. */
static const char *const repository_variables[] = {
    "GIT_DIR",    "GIT_WORK_TREE", "GIT_INDEX_FILE",   "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
};

static const char *const without_hooks[] = {"git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=", NULL};

static char **environment_of(const struct git_call *call)
{
    char **environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(repository_variables); i++)
        environment = g_environ_unsetenv(environment, repository_variables[i]);
    /* Otherwise "git status" rewrites the index. */
    environment = g_environ_setenv(environment, "GIT_OPTIONAL_LOCKS", "0", TRUE);
    for (const char *const *variable = call->variables; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

/* On SIGTERM git removes its lock files. */
static void prepare_child(void *call)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (((const struct git_call *)call)->unattended)
        setsid();
}

/* Input and complaints go through files, which unlike pipes never fill up while we read the output. */
static int memory_file(const GString *content)
{
    int file = memfd_create("git", MFD_CLOEXEC);
    for (size_t done = 0; file >= 0 && content && done < content->len;) {
        ssize_t size = pwrite(file, content->str + done, content->len - done, (off_t)done);
        if (size < 0) {
            close(file);
            return -1;
        }
        done += size;
    }
    return file;
}

static const char *subcommand_of(const struct git_call *call)
{
    const char *const *word = call->arguments;
    while (word[1] && **word == '-')
        word += strcmp(*word, "-c") ? 1 : 2;
    return *word;
}

static bool read_output(const struct git_call *call, int pipe, GString *output, GError **error)
{
    struct pollfd waits[] = {{pipe, POLLIN, 0}, {interrupt_descriptor(), POLLIN, 0}};
    while (interrupt_check(error)) {
        int ready = poll(waits, G_N_ELEMENTS(waits), call->unattended ? SILENCE_SECONDS * 1000 : -1);
        if (!ready)
            return fail(error, ERROR_MEASUREMENT, "git %s took more than %d s", subcommand_of(call), SILENCE_SECONDS);
        if (ready < 0 || !waits[0].revents)
            continue;
        size_t held = output->len;
        g_string_set_size(output, held + READ_SIZE);
        ssize_t size = read(pipe, output->str + held, READ_SIZE);
        g_string_truncate(output, held + MAX(size, 0));
        if (size <= 0)
            return !size || fail_errno(error, ERROR_MEASUREMENT, "cannot read from git");
        if (call->consume)
            call->consume(output, call->data);
    }
    return false;
}

/* One line, without git's advice and without the credentials that an address may hold. */
static bool fail_with_complaint(const struct git_call *call, int complaints, GError **error)
{
    g_autofree char *bytes = g_malloc(COMPLAINT_SIZE + SECRET_BYTES_LIMIT);
    ssize_t size = pread(complaints, bytes, COMPLAINT_SIZE + SECRET_BYTES_LIMIT, 0);
    if (size <= 0)
        return fail(error, ERROR_MEASUREMENT, "git %s failed", subcommand_of(call));
    g_autofree char *masked = secrets_mask_from(bytes, size, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(masked, (gssize)MIN(strlen(masked), COMPLAINT_SIZE));
    g_autoptr(GRegex) noise = g_regex_new("(?:^hint:.*|^fatal:|^error:|[\\s[:cntrl:]])+", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) credentials = g_regex_new("(?<=://)[^/ ]*@", 0, 0, NULL);
    g_autofree char *line = g_regex_replace_literal(noise, valid, -1, 0, " ", 0, NULL);
    g_autofree char *safe = g_regex_replace_literal(credentials, line, -1, 0, "", 0, NULL);
    return fail(error, ERROR_MEASUREMENT, "git %s: %s", subcommand_of(call), g_strstrip(safe));
}

static bool run(const struct git_call *call, int input, int complaints, GString *output, GError **error)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (const char *const *word = without_hooks; *word; word++)
        g_ptr_array_add(arguments, (char *)*word);
    for (const char *const *word = call->arguments; *word; word++)
        g_ptr_array_add(arguments, (char *)*word);
    g_ptr_array_add(arguments, NULL);
    g_auto(GStrv) environment = environment_of(call);

    GPid child;
    int pipe, status = 0;
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_pipes_and_fds(
            call->directory, (const char *const *)arguments->pdata, (const char *const *)environment,
            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, prepare_child, (void *)call, input,
            -1, complaints, NULL, NULL, 0, &child, NULL, &pipe, NULL, &cause))
        return fail(error, ERROR_MEASUREMENT, "cannot run git: %s", cause->message);
    bool complete = read_output(call, pipe, output, error);
    if (!complete)
        kill(call->unattended ? -child : child, SIGTERM);
    close(pipe);
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return complete && interrupt_check(error) && (!status || fail_with_complaint(call, complaints, error));
}

GString *git_call(const struct git_call *call, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    int input = memory_file(call->input), complaints = memory_file(NULL);
    bool ran = input < 0 || complaints < 0 ? fail_errno(error, ERROR_MEASUREMENT, "cannot write git's input")
                                           : run(call, input, complaints, output, error);
    if (input >= 0)
        close(input);
    if (complaints >= 0)
        close(complaints);
    return ran ? g_steal_pointer(&output) : NULL;
}

char *output_to_line(GString *output)
{
    if (output && output->len && output->str[output->len - 1] == '\n')
        g_string_truncate(output, output->len - 1);
    return output ? g_string_free(output, FALSE) : NULL;
}

GPtrArray *output_to_records(GString *output, char terminator)
{
    if (!output)
        return NULL;
    GPtrArray *records = g_ptr_array_new_with_free_func(g_free);
    const char *start = output->str, *limit = start + output->len;
    for (const char *end; (end = memchr(start, terminator, limit - start)); start = end + 1)
        g_ptr_array_add(records, g_strndup(start, end - start));
    g_string_free(output, TRUE);
    return records;
}

bool output_discard(GString *output)
{
    if (!output)
        return false;
    g_string_free(output, TRUE);
    return true;
}
