/* libFuzzer targets for every reader of ours. The variable READER picks one; scripts/check/fuzz builds and runs them.
 */
#include "compare/report/report.h"
#include "harness/simulate/certificate.h"
#include "harness/store/job.h"
#include "parsers/import/import.h"
#include "parsers/model/results_json.h"
#include "parsers/notes/details.h"
#include "parsers/notes/merge.h"
#include "parsers/perf_buffer.h"
#include "parsers/perf_record.h"
#include "parsers/profile/reader.h"
#include "parsers/regions/regions.h"
#include "parsers/regions/stopwatch.h"
#include "parsers/suite/reader.h"
#include "parsers/trailers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define COMMIT "0123456789012345678901234567890123456789"
#define MAX_COLUMNS 64

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *as_file(const char *text, size_t size)
{
    static int descriptor;
    static char path[32];
    if (!descriptor) {
        descriptor = memfd_create("input", 0);
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    }
    if (ftruncate(descriptor, size) || pwrite(descriptor, text, size, 0) != (ssize_t)size)
        abort();
    return path;
}

static void render(const struct results *results, const struct comparison *comparison, size_t choice)
{
    g_autofree char *list = format_list();
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    const struct format *format = format_by_name(g_strstrip(names[choice / 2 % g_strv_length(names)]), NULL);
    struct report_options options = {.detail = choice % 2};
    g_free(results ? report_results(format, results, &options) : report_comparison(format, comparison, &options));
}

static void fuzz_suite(char *text, size_t size)
{
    suite_free(suite_parse("suite", text, size, NULL));
}

/* Whatever is imported must be a result file that opens again, compares with itself and renders. */
static void fuzz_import(char *text, size_t size)
{
    g_autoptr(results) results = import_text("file", text, size, NULL);
    if (!results)
        return;
    render(results, NULL, size);
    g_autoptr(json_t) root = results_to_json(results);
    struct results *again = results_from_json(root, NULL);
    if (!again)
        abort();
    g_autoptr(comparison) comparison = comparison_new(g_steal_pointer(&results), again, &(struct rules){0}, NULL);
    if (comparison)
        render(NULL, comparison, size);
}

/* A journal's file is a job beside results. */
static void fuzz_stored(char *text, size_t size)
{
    g_autoptr(json_t) root = json_parse("file", text, size, 0, NULL);
    g_autoptr(comparison) comparison = root ? comparison_from_json(root, NULL) : NULL;
    g_autoptr(job) job G_GNUC_UNUSED = root ? job_from_json(root) : NULL;
    if (comparison)
        render(NULL, comparison, size);
    else if (root)
        fuzz_import(text, size);
}

static void fuzz_profile(char *text, size_t size)
{
    struct profile *profile = profile_read(as_file(text, size), size % (PROFILE_LINES + 1), NULL);
    if (!profile)
        return;
    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)profile_free);
    g_ptr_array_add(profiles, profile);
    g_auto(certificate) certificate G_GNUC_UNUSED = certificate_read(profiles);
    g_autoptr(GPtrArray) regions G_GNUC_UNUSED = regions_of_profiles(profiles, NULL);
    g_autoptr(stopwatch) stopwatch = stopwatch_take(profiles, NULL);
    g_autoptr(GArray) intervals = g_array_new(FALSE, FALSE, sizeof(struct interval));
    for (guint i = 1; stopwatch && i < stopwatch->laps->len; i += 2)
        g_array_append_vals(intervals, &(struct interval){i - 1, i}, 1);
    result_free(intervals->len ? stopwatch_sum(stopwatch, intervals, NULL) : NULL);
    g_autoptr(result) totals = result_new(NULL);
    allocations_of_profiles(profiles, totals);
    result_free(function_of_profiles(profiles, NULL));
}

static void read_details(const struct note_row *row)
{
    double numbers[MAX_COLUMNS];
    note_numbers(row, numbers, 2);
    details_count_runs(row);
    details_range(row, "Ir");
    struct paired_batch batch;
    struct sample_index index = details_index(row);
    for (struct batch_cursor cursor = details_batches(&index, "wall_ns"); details_next_batch(&cursor, &batch);)
        if (batch.size <= MAX_COLUMNS)
            details_samples(&batch, numbers);
}

/* Also the other text that git hands us: commit messages. */
static void fuzz_notes(char *text, size_t size)
{
    g_autoptr(GPtrArray) trailers G_GNUC_UNUSED = trailers_parse(text, NULL);
    g_autoptr(GString) copy = g_string_new_len(text, (gssize)size);
    g_autoptr(GString) merged G_GNUC_UNUSED = note_merge(copy, copy, COMMIT);
    struct note_entry entry;
    struct note_row row;
    while (note_next_entry(&text, COMMIT, &entry))
        while (entry.state == ENTRY_SOUND && note_next_row(&entry, &row))
            read_details(&row);
}

/* What a native run leaves in binary: counter buffers, ring records and the table of regions. */
static void fuzz_native(char *bytes, size_t size)
{
    struct perf_count counts[8];
    double value, running;
    uint64_t format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | (size / 8 % 8) << 2;
    perf_count_estimate(counts, perf_buffer_decode(bytes, size, format, counts, G_N_ELEMENTS(counts)), &value,
                        &running);

    struct perf_event_attr event = {.sample_type = PERF_RECORD_FIELDS | (size % 2 ? PERF_SAMPLE_STACK_USER : 0),
                                    .sample_regs_user = 7,
                                    .sample_id_all = 1};
    struct perf_record record;
    if (perf_record_decode(bytes, size, &event, &record) && record.kind == RECORD_SAMPLE)
        g_free(g_memdup2(record.sample.stack, record.sample.stack_size));

    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)result_free);
    regions_read_native(as_file(bytes, size), rows, &(struct batch){0}, NULL);
}

static const struct {
    const char *name;
    void (*fuzz)(char *text, size_t size);
} readers[] = {
    {"suite", fuzz_suite},     {"import", fuzz_import}, {"stored", fuzz_stored},
    {"profile", fuzz_profile}, {"notes", fuzz_notes},   {"native", fuzz_native},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *text = g_malloc0(size + 1);
    memcpy(text, data, size);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (!g_strcmp0(readers[i].name, g_getenv("READER"))) {
            readers[i].fuzz(text, size);
            return 0;
        }
    }
    abort();
}
