#include "harness/native/event_names.h"

#include <inttypes.h>
/* It declares perf_event's structures anew, so no file can include both it and the kernel's header. */
#include <perfmon/pfmlib_perf_event.h>

char *event_names_encode(const char *name, GError **error)
{
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t request = {.attr = &attributes, .size = sizeof request};
    int outcome = pfm_initialize();
    if (outcome == PFM_SUCCESS)
        outcome = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (outcome != PFM_SUCCESS) {
        fail(error, ERROR_INPUT, "'%s' is neither one of perf's generic events nor one of this processor: %s", name,
             pfm_strerror(outcome));
        return NULL;
    }
    if (attributes.exclude_user) {
        fail(error, ERROR_INPUT, "'%s' leaves out the program's own code, which is always counted", name);
        return NULL;
    }
    return g_strdup_printf("@%x:%" PRIx64 ":%" PRIx64 ":%" PRIx64 ":%x", attributes.type, attributes.config,
                           attributes.config1, attributes.config2, (unsigned)attributes.exclude_kernel);
}

static void add_event(GPtrArray *names, const pfm_event_info_t *event)
{
    guint before = names->len;
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t attribute = {.size = sizeof attribute};
        if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &attribute) == PFM_SUCCESS &&
            attribute.type == PFM_ATTR_UMASK && !attribute.equiv)
            g_ptr_array_add(names, g_strconcat(event->name, ":", attribute.name, NULL));
    }
    if (names->len == before)
        g_ptr_array_add(names, g_strdup(event->name));
}

void event_names_list(GPtrArray *names)
{
    if (pfm_initialize() != PFM_SUCCESS)
        return;
    for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t unit = {.size = sizeof unit};
        if (pfm_get_pmu_info(id, &unit) != PFM_SUCCESS || !unit.is_present || unit.type != PFM_PMU_TYPE_CORE)
            continue;
        for (int index = unit.first_event; index >= 0; index = pfm_get_event_next(index)) {
            pfm_event_info_t event = {.size = sizeof event};
            if (pfm_get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS && !event.equiv)
                add_event(names, &event);
        }
    }
}
