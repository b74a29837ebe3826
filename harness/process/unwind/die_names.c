#include "harness/process/unwind/die_names.h"

#include <dwarf.h>
#include <glib.h>
#include <stdbool.h>

#define REFERENCE_LIMIT 8

struct die_names {
    GHashTable *made; /* from an entry's or a file name's address in libdw's memory */
};

struct die_names *die_names_new(void)
{
    struct die_names *names = g_new(struct die_names, 1);
    names->made = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return names;
}

void die_names_free(struct die_names *names)
{
    g_hash_table_unref(names->made);
    g_free(names);
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    for (int i = 0; i < REFERENCE_LIMIT; i++) {
        bool refers =
            dwarf_attr(&die, DW_AT_abstract_origin, &attribute) || dwarf_attr(&die, DW_AT_specification, &attribute);
        if (!refers || !dwarf_formref_die(&attribute, &die))
            break;
    }
    return die;
}

/* Entries know no parents, but lie in order: the child that holds @target is the last one that starts before it. */
static bool step_towards(Dwarf_Die *die, Dwarf_Die *target)
{
    Dwarf_Die next;
    if (dwarf_child(die, die) != 0)
        return false;
    while (dwarf_siblingof(die, &next) == 0 && dwarf_dieoffset(&next) <= dwarf_dieoffset(target))
        *die = next;
    return dwarf_dieoffset(die) < dwarf_dieoffset(target);
}

static char *qualified_name(Dwarf_Die *declaration)
{
    GString *name = g_string_new(NULL);
    Dwarf_Die scope;
    for (bool found = dwarf_diecu(declaration, &scope, NULL, NULL); found && step_towards(&scope, declaration);) {
        bool is_class = dwarf_tag(&scope) == DW_TAG_structure_type || dwarf_tag(&scope) == DW_TAG_class_type;
        if (dwarf_diename(&scope) || is_class)
            g_string_append_printf(name, "%s::", dwarf_diename(&scope) ? dwarf_diename(&scope) : "{lambda}");
    }
    return g_string_free(g_string_append(name, dwarf_diename(declaration)), false);
}

const char *die_function(struct die_names *names, Dwarf_Die *die)
{
    const char *mangled = text_of(die, DW_AT_linkage_name);
    if (mangled && g_str_has_prefix(mangled, "_"))
        return mangled;
    Dwarf_Die declaration = declaration_of(*die);
    if (dwarf_diename(&declaration) && !g_hash_table_contains(names->made, declaration.addr))
        g_hash_table_insert(names->made, declaration.addr, qualified_name(&declaration));
    return g_hash_table_lookup(names->made, declaration.addr);
}

const char *die_path(struct die_names *names, Dwarf_Die *unit, const char *file)
{
    if (!file)
        return NULL;
    if (!g_hash_table_contains(names->made, file)) {
        const char *folder = text_of(unit, DW_AT_comp_dir);
        bool is_rooted = g_path_is_absolute(file) || (folder && g_path_is_absolute(folder));
        g_hash_table_insert(names->made, (char *)file,
                            is_rooted ? g_canonicalize_filename(file, g_path_is_absolute(file) ? "/" : folder)
                                      : g_strdup(file));
    }
    return g_hash_table_lookup(names->made, file);
}

/* After link-time optimisation the attribute lies in another unit than @die, which has other files. */
const char *die_file(struct die_names *names, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word index;
    Dwarf_Half version;
    Dwarf_Die unit;
    Dwarf_Files *files;
    bool known = dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &index) == 0 &&
                 dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) && (index || version >= 5) &&
                 dwarf_getsrcfiles(&unit, &files, NULL) == 0;
    return known ? die_path(names, &unit, dwarf_filesrc(files, index, NULL, NULL)) : NULL;
}
