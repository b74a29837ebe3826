#include "harness/cli/init_ci.h"

#include "harness/cli/console.h"
#include "harness/git/repository.h"
#include "harness/process/installation.h"
#include "parsers/model/spelling.h"

#include <string.h>

#define GITHUB_WORKFLOW ".github/workflows/benchgrind.yml"
#define GITLAB_JOB ".gitlab/benchgrind.yml"
#define GITLAB_PIPELINE ".gitlab-ci.yml"

/* No account can have this name, so a job that was never edited fails and runs no stranger's code. */
#define UNKNOWN_OWNER "_OWNER_"
#define UNKNOWN_REPOSITORY "https://github.com/" UNKNOWN_OWNER "/" PACKAGE

struct setup {
    const struct repository *repository;
    const char *releases; /* a web address */
    const char *suite;    /* from the root; NULL for the default */
};

static bool exists(const struct setup *setup, const char *name)
{
    g_autofree char *path = g_build_filename(setup->repository->root, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

static bool write_new(const struct setup *setup, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(setup->repository->root, name, NULL), *folder = g_path_get_dirname(path);
    if (exists(setup, name))
        return fail(error, ERROR_INPUT, "%s is there already, and was left as it is", name);
    if (g_mkdir_with_parents(folder, 0777))
        return fail_errno(error, ERROR_INPUT, "cannot make %s", folder);
    if (!output_write(path, text, error))
        return false;
    console_say("wrote %s", name);
    return true;
}

static GString *read_template(const char *name, GError **error)
{
    g_autofree char *folder = installation_helper("ci"), *path = g_build_filename(folder, name, NULL), *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) ? g_string_new(text) : NULL;
}

static char *yaml_quote(const char *text)
{
    GString *quoted = g_string_new(text);
    g_string_replace(quoted, "'", "''", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '\''), '\''), FALSE);
}

/* The line of the input that names the suite, after @lead; nothing for the default suite. */
static char *suite_input(const struct setup *setup, const char *lead)
{
    g_autofree char *option = g_strconcat("--suite ", setup->suite, NULL), *quoted = yaml_quote(option);
    return setup->suite ? g_strconcat(lead, "options: ", quoted, NULL) : g_strdup("");
}

static char *default_branches(const struct repository *repository)
{
    static const char remote[] = "refs/remotes/origin/";
    g_autofree char *head =
        output_to_line(repository_git(repository, NULL, "symbolic-ref", "refs/remotes/origin/HEAD"));
    return head && g_str_has_prefix(head, remote) ? yaml_quote(head + strlen(remote)) : g_strdup("main, master, trunk");
}

static bool set_up_github(const struct setup *setup, GError **error)
{
    g_autoptr(GString) text = read_template("github.yml", error);
    if (!text)
        return false;
    const char *path = strchr(strstr(setup->releases, "//") + 2, '/') + 1;
    g_autofree char *action = g_strconcat(path, "@v" PACKAGE_VERSION, NULL);
    g_autofree char *branches = default_branches(setup->repository);
    g_autofree char *inputs = suite_input(setup, "\n        with:\n          ");
    g_string_replace(text, "@ACTION@", action, 1);
    g_string_replace(text, "@INPUTS@", inputs, 1);
    g_string_replace(text, "@BRANCHES@", branches, 1);
    return write_new(setup, GITHUB_WORKFLOW, text->str, error);
}

static bool set_up_gitlab(const struct setup *setup, GError **error)
{
    g_autoptr(GString) job = read_template("gitlab.yml", error);
    if (!job || !write_new(setup, GITLAB_JOB, job->str, error))
        return false;
    g_autofree char *suite = suite_input(setup, "\n      ");
    g_autofree char *include = g_strdup_printf("include:\n"
                                               "  - local: " GITLAB_JOB "\n"
                                               "    inputs:\n"
                                               "      repository: %s\n"
                                               "      version: '" PACKAGE_VERSION "'%s\n",
                                               setup->releases, suite);
    if (!exists(setup, GITLAB_PIPELINE))
        return write_new(setup, GITLAB_PIPELINE, include, error);
    console_say("add this to your " GITLAB_PIPELINE ":");
    return output_write(NULL, include, error);
}

static char *choose_releases(const struct options *options, GError **error)
{
    const char *given = options_text(options, "ci-from");
    const char *address = given ? given : *RELEASE_REPOSITORY ? RELEASE_REPOSITORY : UNKNOWN_REPOSITORY;
    g_autoptr(GRegex) shape =
        g_regex_new("^([a-z]+://[\\w.:-]*(?:/[\\w.-]+?){2,}?)(?:\\.git)?/*\\z", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(shape, address, 0, &match))
        return g_match_info_fetch(match, 1);
    fail(error, ERROR_INPUT, "--ci-from: '%s' is not a repository's web address, such as https://HOST/OWNER/NAME",
         address);
    return NULL;
}

bool init_ci(const struct options *options, const char *suite, GError **error)
{
    static const char *const services[] = {"github", "gitlab", NULL};
    static bool (*const set_up[])(const struct setup *, GError **) = {set_up_github, set_up_gitlab};
    int service = word_choose("CI service", options_text(options, "ci"), services, error);
    g_autofree char *releases = service < 0 ? NULL : choose_releases(options, error);
    g_autofree char *folder = g_path_get_dirname(suite), *name = g_path_get_basename(suite);
    g_autoptr(repository) repository = releases ? repository_open(folder, error) : NULL;
    g_autofree char *inside = repository ? repository_folder_of(repository, folder, error) : NULL;
    if (!inside)
        return false;
    g_autofree char *path = g_str_equal(inside, ".") ? g_strdup(name) : g_build_filename(inside, name, NULL);
    if (strpbrk(path, " \t\n$"))
        return fail(error, ERROR_INPUT,
                    "a CI job cannot name '%s': its options are split at white space, and '$' is the service's", path);

    struct setup setup = {repository, releases, g_str_equal(path, DEFAULT_SUITE) ? NULL : path};
    if (!set_up[service](&setup, error))
        return false;
    if (g_str_equal(releases, UNKNOWN_REPOSITORY))
        console_say("this build does not know where its releases are: replace " UNKNOWN_OWNER
                    " with the owner of the repository that you got benchgrind from");
    return true;
}
