#include "harness/tally/count/amd64/routines.h"

#define I1 caches
#define D1 (caches + CACHE_STRUCT_SIZE)
#define LL (caches + 2 * CACHE_STRUCT_SIZE)
#define LINE 64
#define LINE_BITS 6
#define MATCH_ORDER 0, 1, 4, 5, 2, 3, 6, 7

    .text

.macro routine name
    .p2align 6
    .globl \name
    .type \name, @function
\name:
.endm

/* What VEX may hold in the registers that C can change. */
.macro save_registers
    .irp register, rsi, rdi, r8, r9, r10
    push %\register
    .endr
    sub $160, %rsp
    .irp number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    movups %xmm\number, (\number - 3) * 16(%rsp)
    .endr
.endm

.macro restore_and_return
    mov $recent, %r11d
    .irp number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    movups (\number - 3) * 16(%rsp), %xmm\number
    .endr
    add $160, %rsp
    .irp register, r10, r9, r8, rdi, rsi
    pop %\register
    .endr
    ret
.endm

.macro plain_access name, cache
    routine \name
    save_registers
    mov %rdx, recent
    mov $\cache, %edi
    mov %rcx, %rsi
    mov %eax, %edx
    and $(1 << ROUTINE_ACCESS_BITS) - 1, %edx
    sar $ROUTINE_ACCESS_BITS, %rax
    lea ROUTINE_MISSES_ORIGIN(%rax), %rcx
    call cache_access
    mov recent, %rdx
    restore_and_return
    .size \name, . - \name
.endm

touch_page:
    save_registers
    mov %rdx, recent
    mov %rcx, %rdi
    mov $1, %esi
    call pages_touch
    mov recent, %rdx
    restore_and_return

    routine routine_note
    call *tracer + TRACER_TRY_NOTE
    test %al, %al
    jz 1f
    ret
1:  mov tracer + TRACER_NOTE, %rax
    jmp call_tracer
    .size routine_note, . - routine_note

    routine routine_claim
    mov tracer + TRACER_CLAIM, %rax
call_tracer:
    save_registers
    push %rdx
    push %rdx
    mov %rcx, %rdi
    call *%rax
    pop %rdx
    pop %rdx
    restore_and_return
    .size routine_claim, . - routine_claim

    plain_access routine_fetch, I1
    plain_access routine_data, D1

/* Fills ymm0 with the address of the line that holds rcx, and leaves the line's number in rax. */
.macro find_line
    mov %rcx, %rax
    and $-LINE, %rax
    vmovq %rax, %xmm0
    vpbroadcastq %xmm0, %ymm0
    shr $LINE_BITS, %rax
.endm

/* Compares ymm0 with the eight lines in ymm1 and ymm2, and leaves in eax a bit for each match, in MATCH_ORDER. */
.macro match_lines
    vpcmpeqq %ymm0, %ymm1, %ymm13
    vpcmpeqq %ymm0, %ymm2, %ymm15
    vshufps $0x88, %ymm15, %ymm13, %ymm13
    vmovmskps %ymm13, %eax
.endm

/* Moves the line in ymm0 to the front of the eight ways at \offset(%r11), with no branch. Sets the zero flag if it was
 * not among them; the way that was pushed out is then lane 0 of ymm14. \carried holds in lane 0 what goes in front. */
.macro promote offset, carried
    vmovdqa \offset(%r11), %ymm1
    vmovdqa \offset + 32(%r11), %ymm2
    match_lines
    vpermq $0x93, %ymm1, %ymm13
    vpermq $0x93, %ymm2, %ymm15
    vpblendd $3, %ymm13, %ymm15, %ymm15
    vpblendd $3, \carried, %ymm13, %ymm13
    shl $6, %eax
    vmovdqa moved_ways(%rax), %ymm14
    vblendvpd %ymm14, %ymm13, %ymm1, %ymm1
    vmovdqa moved_ways + 32(%rax), %ymm13
    vpermq $0x93, %ymm2, %ymm14
    vblendvpd %ymm13, %ymm15, %ymm2, %ymm2
    vmovdqa %ymm1, \offset(%r11)
    vmovdqa %ymm2, \offset + 32(%r11)
.endm

/* Leaves in eax the way whose time is earliest in the set at r11. A time is made to look like a positive
 * double with its way in the low bits, as AVX2 has no minimum of 64-bit integers. */
.macro find_oldest
    vmovdqa 64(%r11), %ymm1
    vmovdqa 96(%r11), %ymm2
    vpsllq $3, %ymm1, %ymm1
    vpsllq $3, %ymm2, %ymm2
    vpor numbered_ways, %ymm1, %ymm1
    vpor numbered_ways + 32, %ymm2, %ymm2
    vminpd %ymm2, %ymm1, %ymm1
    vextractf128 $1, %ymm1, %xmm2
    vminpd %xmm2, %xmm1, %xmm1
    vpermilpd $1, %xmm1, %xmm2
    vminpd %xmm2, %xmm1, %xmm1
    vmovd %xmm1, %eax
    and $7, %eax
.endm

/* Gives the line in ymm0, whose hint is at rsi, way eax of the set at r11. */
.macro use_way
    lea (%r11, %rax, 8), %eax
    mov %eax, (%rsi)
    vmovq %xmm0, (%rax)
    inc %rdx
    mov %rdx, 64(%rax)
.endm

/* These touch the line that holds rcx, and set the zero flag if it missed. */
.macro touch_first_level cache
    find_line
    movzwl %ax, %esi
    shl $2, %esi
    add \cache + CACHE_HINT_TABLE, %rsi
    and \cache + CACHE_SET_MASK, %rax
    shl $7, %rax
    mov \cache + CACHE_SETS, %r11
    add %rax, %r11
    vmovdqa (%r11), %ymm1
    vmovdqa 32(%r11), %ymm2
    match_lines
    test %eax, %eax
    jnz 8f
    find_oldest
    use_way
    xor %eax, %eax
    jmp 9f
8:  movzbl first_match(%rax), %eax
    use_way
9:
.endm

.macro touch_last_level
    mov %rcx, %r11
    shr $LINE_BITS, %r11
    and LL + CACHE_SET_MASK, %r11
    shl $7, %r11
    add LL + CACHE_SETS, %r11
    mov %rcx, %rax
    and $-LINE, %rax
    cmp %rax, (%r11)
    jne 8f
    test %r11, %r11
    jmp 9f
8:  find_line
    promote 0, %ymm0
    jnz 9f
    promote 64, %ymm14
9:
.endm

/* Touches both lines of an access that straddles, and sets the zero flag if either missed. */
.macro touch_both touch:vararg
    \touch
    setnz %al
    push %rax
    add $LINE, %rcx
    \touch
    lea -LINE(%rcx), %rcx
    setnz %al
    pop %r11
    test %al, %r11b
.endm

.macro leave_vectors
    vzeroupper
    mov $recent, %r11d
    pop %rdi
    pop %rsi
.endm

/* Counts and charges a miss of the first level, and returns. */
.macro finish_miss touch:vararg
    \touch
    push %rdx
    setz %dl
    movzbl %dl, %edx
    mov %rdi, %rax
    sar $ROUTINE_ACCESS_BITS, %rax
    incq ROUTINE_MISSES_ORIGIN(%rax)
    add %rdx, ROUTINE_MISSES_ORIGIN + 8(%rax)
    mov %rcx, %rsi
    call stalls_miss
    pop %rdx
    leave_vectors
    test %al, %al
    jnz touch_page
    ret
.endm

.macro vector_access name, plain, cache
    routine \name
    cmpq $0, cache_watcher
    jne \plain
    push %rsi
    push %rdi
    mov %rax, %rdi
    lea -1(%rcx, %rax), %eax
    xor %ecx, %eax
    test $LINE, %al
    jnz 2f
    touch_first_level \cache
    jnz 1f
    finish_miss touch_last_level

2:  touch_both touch_first_level \cache
    jnz 1f
    finish_miss touch_both touch_last_level
1:  leave_vectors
    ret
    .size \name, . - \name
.endm

    vector_access routine_fetch_avx2, routine_fetch, I1
    vector_access routine_data_avx2, routine_data, D1

    .section .rodata
    .p2align 6
numbered_ways:
    .irp way, 0, 1, 2, 3, 4, 5, 6, 7
    .quad 1 << 62 | \way
    .endr

/* For each result of match_lines, the first way that matches. */
first_match:
    .set matches, 0
    .rept 256
    .set way, 0
    .set searching, 1
    .irp bit, MATCH_ORDER
    .set searching, searching & ~(matches >> \bit)
    .set way, way + searching
    .endr
    .byte way
    .set matches, matches + 1
    .endr

/* For each result of match_lines, the ways that move: those up to the first match. */
moved_ways:
    .set matches, 0
    .rept 256
    .set moves, -1
    .irp bit, MATCH_ORDER
    .quad moves
    .if matches >> \bit & 1
    .set moves, 0
    .endif
    .endr
    .set matches, matches + 1
    .endr

    .section .note.GNU-stack, "", @progbits
