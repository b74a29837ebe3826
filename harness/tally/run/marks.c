#include "harness/tally/run/marks.h"

#include "harness/tally/run/seal.h"

static ULong hash_of(const UChar *name, SizeT size)
{
    ULong hash = size;
    for (SizeT done = 0; done < size; done += sizeof(ULong)) {
        ULong word = 0;
        VG_(memcpy)(&word, name + done, size - done < sizeof word ? size - done : sizeof word);
        hash = scramble(hash) ^ word;
    }
    return scramble(hash);
}

Bool marks_have(const void *name, SizeT size)
{
    if (!run->mark_count)
        return False;
    ULong hash = hash_of(name, size);
    UInt index = __atomic_load_n(&run->mark_buckets[hash % MARK_BUCKETS], __ATOMIC_ACQUIRE);
    while (index && run->marks[index].hash != hash)
        index = run->marks[index].next;
    return index != 0;
}

void marks_add(const void *name, SizeT size)
{
    if (marks_have(name, size))
        return;
    UInt index = __atomic_add_fetch(&run->mark_count, 1, __ATOMIC_RELAXED);
    if (index >= MAX_INODES)
        seal_stop("too many files");
    struct mark *mark = &run->marks[index];
    mark->hash = hash_of(name, size);
    UInt *bucket = &run->mark_buckets[mark->hash % MARK_BUCKETS];
    mark->next = *bucket;
    while (!__atomic_compare_exchange_n(bucket, &mark->next, index, False, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}
