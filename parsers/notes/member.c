#include "parsers/notes/member.h"

#include "parsers/model/json_values.h"
#include "parsers/notes/details.h"

struct note_member note_member_of(const struct note_row *row)
{
    struct note_member member = {.group = details_group(row)};
    g_autoptr(json_t) identity = member.group ? json_loads(row->identity, 0, NULL) : NULL;
    if (!member.group || !json_is_string(json_object_get(identity, "name")))
        return member;
    member.name = g_strdup(json_string_value(json_object_get(identity, "name")));
    member.selection = details_hash(row, HASH_SELECTION);
    json_object_set_new(identity, "name", json_from_text(member.group));
    member.whole = g_str_equal(member.name, member.group) ? NULL : g_strchomp(json_to_text(identity, false));
    return member;
}

void note_member_clear(struct note_member *member)
{
    g_free(member->name);
    g_free(member->group);
    g_free(member->whole);
    g_free(member->selection);
}
