/* Prints a random x86-64 program that needs no libc, or random options for simulating it.
 * usage: generate program|program-without-avx2|options SEED */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { FUNCTIONS = 40, ROUNDS = 150 };

static uint64_t state;

static unsigned below(unsigned limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

/* In a snippet, @ stands for an address near one of three pointers, ^ for one of those pointers, and # for a number
 * from 1 to 100. r12 to r14 point into the arena, r15 is a random number, and rbp points to nothing. */
static const char *const snippets[] = {
    "addb @, %al",
    "addw @, %ax",
    "addl @, %eax",
    "addq @, %rax",
    "movq @, %rbx",
    "movq @, %rbx; movq @, %rbx",
    "movb %al, @",
    "movl %eax, @",
    "movq %r15, @",
    "addq $#, @",
    "movq #(%r12), %rbx; movl %eax, #(%r12); addb #(%r12), %al; movq %rbx, #(%r12)",
    "movq 8(%r13), %rbx; incq %rbx; movq %rbx, 8(%r13); movb %al, 9(%r13)",
    "movdqu @, %xmm1; paddq %xmm1, %xmm2; movdqu %xmm2, @",
    "movsd @, %xmm3; movddup %xmm3, %xmm4; movups %xmm4, @; movhps @, %xmm4; movups %xmm4, @",
    "movb %al, %bl; movb %al, %bh; movw @, %ax; addq %rbx, %rax; andl $0xffff, %ebx; addq (%r12, %rbx), %rax",
    "push %rax; push %rbx; push %r15; push %r12; pop %r12; pop %r15; pop %rbx; pop %rax",
    "addq arena + #(%rip), %rax; movq %rax, arena + 4000 + #(%rip)",
    "lock xaddq %rbx, @",
    "lock cmpxchgl %ebx, @",
    "xchgq %rbx, @",
    "lea @, %rdi; and $-16, %rdi; lock cmpxchg16b (%rdi)",
    "lea @, %rsi; lea @, %rdi; mov $#, %ecx; rep movsb",
    "lea @, %rdi; mov $#, %ecx; rep stosq",
    "lea @, %rsi; lea @, %rdi; mov $#, %ecx; repe cmpsb",
    "jmp 1f; 1: fldt @; fstpt @; jmp 2f; 2:", /* VEX aborts on x87 code and a masked access in one block */
    "lea @, %rdi; and $-16, %rdi; fxsave (%rdi)",
    "mulq @; xor %edx, %edx; mov $#, %ecx; div %rcx",
    "pushf; pop %rbx; add %rbx, %r15",
    "jmp 1f; 1: adc %rax, %r15; jmp 2f; 2: inc %rbx; jmp 1f; 1: pushf; pop %rbx; xor %rbx, %r15",
    "cmp %rax, %r15; jmp 1f; 1: setl %r15b; rol $5, %r15; test %eax, %r15d; jmp 2f; 2: sbb %rax, %r15",
    "movsd @, %xmm3; addpd %xmm3, %xmm3; movq %xmm3, %rbx; add %rbx, %r15; pextrq $1, %xmm3, %rbx; add %rbx, %r15",
    "pxor %xmm3, %xmm3; cvtsi2ss %eax, %xmm3; pshufd $0x1b, %xmm3, %xmm4; pextrq $1, %xmm4, %rbx; add %rbx, %r15",
    ".fill #, 1, 0x90",
    "jmp 1f; .fill # * 37, 1, 0xcc; 1:",
    "imul $1103515245, %r15; add $12345, %r15; mov %r15, %rbx; shr $20, %rbx; and $0xfffff, %ebx; lea arena(%rbx), ^",
    "add $#, ^; sub $arena, ^; and $0xfffff, ^; add $arena, ^",
    "rol $7, %r15; test $#, %r15b; jz 1f; addq @, %rax; 1:",
    "cmpb $#, @; jb 1f; movl %eax, @; 1:",
    "mov $#, %ecx; 1: addq (%r14, %rcx, 8), %rax; dec %ecx; jnz 1b",
    "mov $#, %ecx; 1: loop 1b",
    "lea 1f(%rip), %rbx; lea 2f(%rip), %rcx; rol $3, %r15; test $1, %r15b; cmovz %rcx, %rbx; jmp *%rbx; 1: nop; 2:",
};

static const char *const avx2_snippets[] = {
    "vmovdqu @, %ymm1; vmovdqu %ymm1, @",
    "vmovq %r15, %xmm0; vpbroadcastq %xmm0, %ymm0; vmaskmovps @, %ymm0, %ymm1; vmaskmovps %ymm1, %ymm0, @",
    "vmovq %r15, %xmm0; vpbroadcastq %xmm0, %ymm0; vpsrld $18, %ymm0, %ymm2; vpgatherdd %ymm0, (^, %ymm2, 4), %ymm1",
};

/* Each raises a signal. The handler of all but the first goes on from the address in `resume`. */
static const char *const signal_snippets[] = {
    "mov $39, %eax; syscall; mov %eax, %edi; mov $10, %esi; mov $62, %eax; syscall; xor %eax, %eax",
    "addq @, %rax; addq (%rbp), %rax; movq %rax, @",
    "movq %rax, @; movq %rax, (%rbp)",
    "cmpq $#, (%rbp); jne 3f",
    "jmp *(%rbp)",
    "lea @, %rdi; or $1, %rdi; movaps (%rdi), %xmm1",
    "movq %rax, @; xor %ecx, %ecx; div %rcx",
    "ud2",
};

static const char start[] =
    ".bss; .p2align 12; .skip 8192; arena: .skip 2 << 20; resume: .skip 8; stack: .skip 8; rounds: .skip 8\n"
    ".data; returning: .quad handle, 0x44000000, restore, 0; leaving: .quad leave, 0x44000000, restore, 0\n"
    ".text; .globl _start\n"
    "handle: incq arena(%rip); ret\n"
    "restore: mov $15, %eax; syscall\n"
    "leave: mov stack(%rip), %rsp; call point; jmp *resume(%rip)\n"
    "point: mov $arena, %r12d; lea 4093(%r12), %r13; lea 65600(%r12), %r14; xor %ebp, %ebp; ret\n"
    "catch: xor %edx, %edx; mov $8, %r10d; mov $13, %eax; syscall; ret\n"
    "_start: mov $returning, %esi; mov $10, %edi; call catch\n"
    "mov $leaving, %esi; mov $11, %edi; call catch; mov $8, %edi; call catch; mov $4, %edi; call catch; call point\n";

static void print_snippet(const char *snippet)
{
    unsigned pointer = 12 + below(3);
    for (; *snippet; snippet++) {
        if (*snippet == '@') {
            int offset = below(2) ? (int)below(160) - 32 : (int)below(24) * 4096 - (int)below(9);
            printf("%d(%%r%u)", offset, 12 + below(3));
        } else if (*snippet == '^') {
            printf("%%r%u", pointer);
        } else if (*snippet == '#') {
            printf("%u", 1 + below(100));
        } else {
            putchar(*snippet);
        }
    }
    putchar('\n');
}

static void print_statement(bool avx2)
{
    unsigned choice = below(100);
    if (choice < 2) {
        puts("movq $3f, resume(%rip); mov %rsp, stack(%rip)");
        for (unsigned i = below(12); i > 0; i--)
            print_snippet(snippets[below(10)]);
        print_snippet(signal_snippets[below(COUNT(signal_snippets))]);
        puts("3:");
    } else if (choice < 8 && avx2) {
        print_snippet(avx2_snippets[below(COUNT(avx2_snippets))]);
    } else {
        print_snippet(snippets[below(COUNT(snippets))]);
    }
}

static void print_program(bool avx2)
{
    printf("%smov $%u, %%r15d\nround:\n", start, below(1U << 30));
    for (unsigned i = 0; i < FUNCTIONS; i++)
        printf(below(2) ? "call function%u\n" : "mov $function%u, %%ebx; call *%%rbx\n", below(FUNCTIONS));
    printf("incq rounds(%%rip); cmpq $%d, rounds(%%rip); jne round; mov $60, %%eax; xor %%edi, %%edi; syscall\n",
           ROUNDS);

    for (unsigned i = 0; i < FUNCTIONS; i++) {
        printf(".type function%u, @function; function%u:\n", i, i);
        for (unsigned length = 1 + below(40); length > 0; length--)
            print_statement(avx2);
        printf("ret; .size function%u, . - function%u\n", i, i);
    }
}

static void print_geometry(const char *name, unsigned usual_ways, unsigned set_bits, bool usual)
{
    static const unsigned some_ways[] = {1, 2, 3, 4, 8, 12, 16, 33};
    unsigned ways = usual ? usual_ways : some_ways[below(COUNT(some_ways))];
    unsigned line_size = usual ? 64 : 32U << below(below(4) ? 3 : 7);
    unsigned sets = (ways == 1 ? 2U : 1U) << below(set_bits);
    printf("--%s=%u,%u,%u\n", name, sets * ways * line_size, ways, line_size);
}

static void print_options(void)
{
    bool usual = below(2);
    print_geometry("I1", 8, 7, usual);
    print_geometry("D1", 8, 8, usual);
    print_geometry("LL", 16, 11, usual);
    unsigned left_out = below(8);
    printf("--cache-sim=%s\n--branch-sim=%s\n", left_out == 0 ? "no" : "yes", left_out == 1 ? "no" : "yes");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    state = strtoull(argv[2], NULL, 10) * 0x9e3779b97f4a7c15U;
    if (strcmp(argv[1], "options") == 0)
        print_options();
    else
        print_program(strcmp(argv[1], "program") == 0);
    return 0;
}
