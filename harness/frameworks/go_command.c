#include "harness/frameworks/go_command.h"

#include "harness/frameworks/framework.h"

enum role { BUILDS, CHOOSES, IS_DROPPED };

/* Between spaces. Those that are dropped say how to measure and report, which is for us to say. */
static const struct {
    enum role role;
    bool has_value;
    const char *names;
} flags[] = {
    {BUILDS, false, " a asan buildvcs cover linkshared modcacherw msan race trimpath "},
    {BUILDS, true,
     " asmflags buildmode compiler covermode coverpkg gccgoflags gcflags installsuffix ldflags mod modfile overlay p "
     "pgo pkgdir tags toolexec "},
    {CHOOSES, false, " short "},
    {CHOOSES, true, " bench cpu skip "},
    {IS_DROPPED, false, " artifacts benchmem c failfast fullpath json n v work x "},
    {IS_DROPPED, true,
     " C benchtime blockprofile blockprofilerate count coverprofile cpuprofile exec fuzz fuzzminimizetime fuzztime "
     "list "
     "memprofile memprofilerate mutexprofile mutexprofilefraction o outputdir parallel run shuffle timeout trace vet "},
};

/* Returns how many words the flag has, or 0 if go does not know it. */
static unsigned take_flag(struct go_command *command, char **words)
{
    const char *name = *words + strspn(*words, "-");
    name += g_str_has_prefix(name, "test.") ? strlen("test.") : 0;
    int length = (int)strcspn(name, "=");
    g_autofree char *padded = g_strdup_printf(" %.*s ", length, name);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        if (!strstr(flags[i].names, padded))
            continue;
        bool is_apart = flags[i].has_value && !name[length] && words[1];
        const char *value = is_apart ? words[1] : name[length] ? name + length + 1 : "true";
        if (flags[i].role != IS_DROPPED)
            g_ptr_array_add(flags[i].role == BUILDS ? command->building : command->running,
                            g_strdup_printf("-%s%.*s=%s", flags[i].role == BUILDS ? "" : "test.", length, name, value));
        if (g_str_equal(padded, " C "))
            command->folder = value;
        return 1 + is_apart;
    }
    return 0;
}

static char **take_go(struct go_command *command, char **words)
{
    char **verb = words + 1;
    while (*verb && !g_str_equal(*verb, "test"))
        verb++;
    if (!*verb) {
        g_ptr_array_add(command->running, g_strdup(*words));
        return words + 1;
    }
    while (words < verb) {
        unsigned taken = g_str_has_prefix(*words, "-C") ? take_flag(command, words) : 0;
        if (!taken)
            g_ptr_array_add(command->go, g_strdup(*words));
        words += MAX(taken, 1);
    }
    return verb + 1;
}

struct go_command go_command_parse(char **words)
{
    struct go_command command = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                                 g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free), NULL};
    words = take_go(&command, words);
    /* After a flag of the program's own, no word is a package. */
    bool takes_packages = command.go->len;
    while (*words) {
        unsigned taken = **words == '-' ? take_flag(&command, words) : 0;
        takes_packages &= taken || **words != '-';
        if (!taken && !g_str_equal(*words, "-args") && !g_str_equal(*words, "--args"))
            g_ptr_array_add(takes_packages ? command.packages : command.running, g_strdup(*words));
        words += MAX(taken, 1);
    }
    return command;
}

void go_command_clear(struct go_command *command)
{
    g_ptr_array_unref(command->go);
    g_ptr_array_unref(command->building);
    g_ptr_array_unref(command->packages);
    g_ptr_array_unref(command->running);
}

char **go_pattern_split(const char *pattern, char separator)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    int brackets = 0, parentheses = 0;
    for (const char *at = pattern;; at++) {
        if (!*at || (*at == separator && !brackets && !parentheses)) {
            g_autofree char *part = g_strndup(pattern, at - pattern);
            g_strv_builder_add(parts, part);
            pattern = at + 1;
        }
        if (!*at)
            return g_strv_builder_end(parts);
        brackets = MAX(brackets + (*at == '[') - (*at == ']'), 0);
        parentheses += brackets ? 0 : (*at == '(') - (*at == ')');
        at += *at == '\\' && at[1];
    }
}

char *go_pattern_except(const GPtrArray *names)
{
    g_autoptr(GPtrArray) starts = g_ptr_array_new_with_free_func(g_free);
    array_foreach (const char *name, names) {
        for (glong length = 0; length <= g_utf8_strlen(name, -1); length++) {
            g_autofree char *start = g_utf8_substring(name, 0, length);
            texts_add_once(starts, start);
        }
    }
    GString *pattern = g_string_new("^(");
    array_foreach (const char *start, starts) {
        g_autofree char *quoted = pattern_quote(start);
        g_string_append_printf(pattern, "%s%s([^\\n", *start ? "|" : "", quoted);
        bool is_name = false;
        array_foreach (const char *name, names) {
            is_name |= g_str_equal(name, start);
            if (g_str_has_prefix(name, start) && name[strlen(start)])
                g_string_append_printf(pattern, "\\x{%x}", g_utf8_get_char(name + strlen(start)));
        }
        g_string_append(pattern, is_name ? "])" : "]|$)");
    }
    return g_string_free(g_string_append_c(pattern, ')'), FALSE);
}
