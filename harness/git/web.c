#include "harness/git/web.h"

#include <string.h>

/* Spells "git@host:path" as a URI. */
static GUri *parse_remote(const char *address)
{
    const char *colon = strchr(address, ':');
    bool short_form = colon && !g_str_has_prefix(colon, "://") && !memchr(address, '/', colon - address);
    g_autofree char *full =
        short_form ? g_strdup_printf("ssh://%.*s/%s", (int)(colon - address), address, colon + 1) : g_strdup(address);
    return g_uri_parse(full, G_URI_FLAGS_PARSE_RELAXED, NULL);
}

static char *guess(const struct repository *repository)
{
    g_autofree char *remote = repository_default_remote(repository);
    g_autofree char *key = remote ? g_strdup_printf("remote.%s.url", remote) : NULL;
    g_autofree char *address = key ? repository_setting(repository, key) : NULL;
    g_autoptr(GUri) uri = address ? parse_remote(address) : NULL;
    if (!uri || !g_uri_get_host(uri) || !*g_uri_get_host(uri))
        return NULL;

    g_autofree char *folder = g_canonicalize_filename(g_uri_get_path(uri), "/");
    if (g_str_has_suffix(folder, ".git"))
        *strrchr(folder, '.') = 0;
    bool web = g_str_has_prefix(g_uri_get_scheme(uri), "http");
    g_autofree char *path =
        g_build_path("/", folder, g_str_equal(g_uri_get_host(uri), "bitbucket.org") ? "commits/" : "commit/", NULL);
    return g_uri_join(G_URI_FLAGS_NONE, web ? g_uri_get_scheme(uri) : "https", NULL, g_uri_get_host(uri),
                      web ? g_uri_get_port(uri) : -1, path, NULL, NULL);
}

char *repository_commit_url(const struct repository *repository)
{
    g_autofree char *setting = repository_setting(repository, "benchgrind.commitUrl");
    g_autofree char *url = setting ? g_steal_pointer(&setting) : guess(repository);
    return url && (g_str_has_prefix(url, "https://") || g_str_has_prefix(url, "http://")) ? g_steal_pointer(&url)
                                                                                          : NULL;
}
