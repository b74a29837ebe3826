#include "harness/git/supply.h"
#include "tests/unit/git_fixture.h"

#include <criterion/criterion.h>
#include <unistd.h>

#define STATE_OF_ALL "find . -printf '%%p %%s %%T@\\n' | sort"
#define ADD_SUBMODULE                                                                                                  \
    "git init -qb main ../library; cd ../library; echo old >code; git add .; git commit -qm old; cd ../project;"       \
    "git submodule add -q ../library 'sub dir'; git commit -qm add;"

TestSuite(worktree, .init = git_fixture_set_up, .fini = git_fixture_tear_down);

static struct checkout *check_out(const struct repository *repository, const char *revision, GError **error)
{
    g_autofree char *commit = revision ? repository_resolve(repository, revision, error) : NULL;
    struct checkout_request request = {repository, commit, ".", .namespaces = true};
    return commit || !revision ? checkout_supply(&request, error) : NULL;
}

static void expect_checkout(const char *revision, const char *script)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(repository) repository = repository_open(".", &error);
    cr_assert(repository, "%s", error->message);
    g_autoptr(checkout) checkout = check_out(repository, revision, &error);
    cr_assert(checkout, "%s", error->message);
    shell("cd '%s'; %s", checkout->root, script);
}

Test(worktree, leaves_every_file_of_the_user_as_it_was)
{
    shell(ADD_SUBMODULE "echo two >file; touch new 'sub dir/code';" STATE_OF_ALL " >../before");
    expect_checkout("HEAD", "grep one file; test ! -e new");
    expect_checkout(NULL, "grep two file; test -e new");
    shell(STATE_OF_ALL " | diff - ../before >&2");
}

Test(worktree, describes_itself_wherever_it_is_moved)
{
    shell("git tag -am one v1; git commit -qm two --allow-empty");
    expect_checkout("HEAD~", "mv \"$PWD\" \"$PWD.moved\"; test $(git describe --dirty) = v1");
    shell("git clone -q --depth 1 \"file://$PWD\" ../shallow");
    cr_assert(!chdir("../shallow"));
    expect_checkout("HEAD", "test $(git rev-list --count HEAD) = 1");
}

Test(worktree, mirrors_every_kind_of_uncommitted_change)
{
    shell(
        "mkdir was_folder ../outside; touch was_folder/x ../outside/x was_file gone hidden run; echo junk >.gitignore;"
        "ln -s \"$HOME/outside\" was_link; git add .; git commit -qm more;"
        "rm -r was_folder was_file gone was_link; ln -s \"$HOME/outside\" was_folder; mkdir was_file was_link;"
        "echo a >was_file/y; echo b >was_link/x; chmod +x run; echo c >'odd\nname'; echo d >staged; git add staged;"
        "git mv file moved; git update-index --assume-unchanged hidden; echo e >hidden; touch junk;"
        "touch -d 2001-01-01 stale.o; git init -q nested; echo f >nested/inner");
    expect_checkout(NULL, "diff -r --no-dereference -x .git -x junk . ~/project >&2; test -x run; test ! -e junk;"
                          "test stale.o -ot .gitignore; test -e ~/outside/x; test ! -s ~/outside/x");
}

Test(worktree, takes_submodules_from_the_user_without_their_remote)
{
    shell(ADD_SUBMODULE "cd 'sub dir'; echo new >code; git commit -qam new; cd ..; git commit -qam bump;"
                        "echo edited >'sub dir/code'; rm -rf ../library");
    expect_checkout("HEAD~", "grep old 'sub dir/code'");
    expect_checkout("HEAD", "grep new 'sub dir/code'");
    expect_checkout(NULL, "grep edited 'sub dir/code'");
    shell("git rm -qf 'sub dir'; git commit -qm remove");
    expect_checkout("HEAD~", "grep new 'sub dir/code'");
}

Test(worktree, fetches_a_submodule_that_the_user_lacks)
{
    shell(ADD_SUBMODULE "git clone -q ../project ../clone");
    cr_assert(!chdir("../clone"));
    expect_checkout("HEAD", "grep old 'sub dir/code'");
    expect_checkout(NULL, "grep old 'sub dir/code'");
    shell("test ! -e .git/modules; rm -rf ../library");
    expect_checkout("HEAD", "test ! -e 'sub dir/code'");
}

Test(worktree, is_whole_although_the_clone_is_sparse_and_partial)
{
    shell("mkdir far; echo away >far/file; git add .; git commit -qm far; git config uploadpack.allowFilter true;"
          "git clone -q --sparse --filter=blob:none \"file://$PWD\" ../partial");
    cr_assert(!chdir("../partial"));
    expect_checkout("HEAD", "grep away far/file");
    expect_checkout(NULL, "grep away far/file");
}

Test(worktree, ignores_the_variables_of_a_hook)
{
    shell("git commit -qm two --allow-empty; git worktree add -q ../linked HEAD~; cp .git/index ../index");
    g_autofree char *index = g_build_filename(g_getenv("HOME"), "project/.git/index", NULL);
    g_setenv("GIT_INDEX_FILE", index, TRUE);
    g_setenv("GIT_DIR", "nowhere", TRUE);
    cr_assert(!chdir("../linked"));
    expect_checkout(NULL, "grep one file; cmp ~/index ~/project/.git/index");
}

Test(worktree, refuses_what_names_no_commit)
{
    g_autoptr(repository) repository = repository_open(".", NULL);
    const char *const revisions[] = {"nothing", "--all", "HEAD:file", "HEAD..HEAD", "^HEAD", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(revisions); i++) {
        g_autoptr(GError) error = NULL;
        cr_assert_null(check_out(repository, revisions[i], &error), "%s", revisions[i]);
        cr_assert_eq(error->code, ERROR_INPUT);
    }
    expect_checkout(":/one", "grep one file");
}

Test(worktree, has_an_edit_that_keeps_size_and_date_within_a_second_of_git)
{
    shell("touch -d 2020-01-01 file; git add file; sleep 0.02; echo two >file; touch -d 2020-01-01 file");
    expect_checkout(NULL, "grep two file");
}
