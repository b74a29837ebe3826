#include "harness/tally/amd64/routines.h"

#define I1 caches
#define D1 (caches + CACHE_STRUCT_SIZE)
#define LL (caches + 2 * CACHE_STRUCT_SIZE)
#define LINE 64

    .text

.macro routine name
    .p2align 6
    .globl \name
    .type \name, @function
\name:
.endm

/* Saves what VEX may hold in the registers that C can change, and calls cache_access. */
.macro plain_access name, cache
    routine \name
    .irp register, rsi, rdi, r8, r9, r10
    push %\register
    .endr
    sub $160, %rsp
    .irp number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    movups %xmm\number, (\number - 3) * 16(%rsp)
    .endr

    mov $\cache, %edi
    mov %rcx, %rsi
    mov %rdx, %rcx
    sar $ROUTINE_SIZE_BITS, %rcx
    add $caches, %rcx
    movzwl %dx, %edx
    call cache_access

    .irp number, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
    movups (\number - 3) * 16(%rsp), %xmm\number
    .endr
    add $160, %rsp
    .irp register, r10, r9, r8, rdi, rsi
    pop %\register
    .endr
    ret
    .size \name, . - \name
.endm

    plain_access routine_fetch, I1
    plain_access routine_data, D1

/* Points r11 at the set of the address in rcx, and fills ymm0 with the address of its line. */
.macro find_set cache, ways
    mov %rcx, %rax
    and $-LINE, %rax
    vmovq %rax, %xmm0
    vpbroadcastq %xmm0, %ymm0
    and \cache + CACHE_SET_MASK, %rax
    mov \cache + CACHE_SETS, %r11
    lea (%r11, %rax, \ways / 8), %r11
.endm

/* Moves the line in ymm0 to the front of the eight ways at \offset(%r11), with no branch. Sets the zero flag if it was
 * not among them; the way that was pushed out is then lane 0 of ymm14. \carried holds in lane 0 what goes in front. */
.macro promote offset, carried
    vmovdqa \offset(%r11), %ymm1
    vmovdqa \offset + 32(%r11), %ymm2
    vpcmpeqq %ymm0, %ymm1, %ymm13
    vpcmpeqq %ymm0, %ymm2, %ymm15
    vshufps $0x88, %ymm15, %ymm13, %ymm13
    vmovmskps %ymm13, %eax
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

/* These touch the line of the address in rcx, and set the zero flag if it missed. */
.macro touch_first_level cache
    find_set \cache, 8
    promote 0, %ymm0
.endm

.macro touch_last_level
    find_set LL, 16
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

.macro count_misses touch:vararg
    sar $ROUTINE_SIZE_BITS, %rdx
    incq caches(%rdx)
    \touch
    setz %al
    movzbl %al, %eax
    add %rax, caches + 8(%rdx)
.endm

.macro leave_vectors
    vzeroupper
    ret
.endm

.macro vector_access name, cache
    routine \name
    lea -1(%rcx, %rdx), %eax
    xor %ecx, %eax
    test $LINE, %al
    jnz 2f
    touch_first_level \cache
    jz 1f
    leave_vectors
1:  count_misses touch_last_level
    leave_vectors

2:  touch_both touch_first_level \cache
    jz 3f
    leave_vectors
3:  count_misses touch_both touch_last_level
    leave_vectors
    .size \name, . - \name
.endm

    vector_access routine_fetch_avx2, I1
    vector_access routine_data_avx2, D1

/* For each mask of matching ways, in the order that vshufps leaves, the ways that move: up to the first match. */
    .section .rodata
    .p2align 6
moved_ways:
    .set matches, 0
    .rept 256
    .set moves, -1
    .irp bit, 0, 1, 4, 5, 2, 3, 6, 7
    .quad moves
    .if matches >> \bit & 1
    .set moves, 0
    .endif
    .endr
    .set matches, matches + 1
    .endr

    .section .note.GNU-stack, "", @progbits
