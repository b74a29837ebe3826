#include "harness/process/launcher/footprint.h"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#define RESET_PEAK "5"

static int drop_read_only_pages(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size;
    (void)data;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W)
            continue;
        ElfW(Addr) start = object->dlpi_addr + segment->p_vaddr, slack = start % getpagesize();
        madvise((void *)(start - slack), segment->p_memsz + slack, MADV_DONTNEED);
    }
    return 0;
}

void footprint_shrink(void)
{
    int control = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    if (control < 0)
        return;
    dl_iterate_phdr(drop_read_only_pages, NULL);
    (void)!write(control, RESET_PEAK, 1);
    close(control);
}
