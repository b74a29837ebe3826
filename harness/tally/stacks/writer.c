#include "harness/tally/stacks/writer.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"

static HChar buffer[1 << 16];
static UInt used;
static Int output;
static Bool has_failed;

void writer_start(Int descriptor)
{
    output = descriptor;
    has_failed = False;
}

static void flush(void)
{
    for (Int done = 0, step; done < (Int)used && !has_failed; done += step) {
        step = VG_(write)(output, buffer + done, used - done);
        has_failed = step <= 0;
    }
    used = 0;
}

Bool writer_finish(void)
{
    flush();
    return !has_failed;
}

static inline void put(HChar byte)
{
    if (used == sizeof buffer)
        flush();
    buffer[used++] = byte;
}

void write_text(const HChar *text)
{
    while (*text)
        put(*text++);
}

static inline void put_digits(ULong number, UInt base)
{
    HChar digits[20];
    UInt count = 0;
    do
        digits[count++] = "0123456789abcdef"[number % base];
    while (number /= base);
    while (count)
        put(digits[--count]);
}

void write_digits(ULong number)
{
    put_digits(number, 10);
}

void write_number(Long number)
{
    put(' ');
    if (number < 0)
        put('-');
    put_digits(number < 0 ? -(ULong)number : (ULong)number, 10);
}

void write_hexadecimal(ULong number)
{
    put(' ');
    put_digits(number, 16);
}

void write_word(const HChar *text)
{
    write_text(!*text ? " -" : " ");
    Bool is_dash = VG_STREQ(text, "-");
    for (const UChar *byte = (const UChar *)text; *byte; byte++) {
        if (*byte > ' ' && *byte <= '~' && *byte != '%' && !is_dash) {
            put(*byte);
            continue;
        }
        put('%');
        put("0123456789ABCDEF"[*byte / 16]);
        put("0123456789ABCDEF"[*byte % 16]);
    }
}

void write_name(const HChar *text)
{
    for (; *text; text++)
        put(*text == '\n' || *text == '\r' ? ' ' : *text);
}
