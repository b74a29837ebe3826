/* Many short parallel loops, between which the threads spin. */
#include <stdio.h>

int main(void)
{
    double sum = 0;
    for (int round = 0; round < 200; round++) {
#pragma omp parallel for reduction(+ : sum) schedule(dynamic, 100)
        for (int i = 0; i < 10000; i++)
            sum += i * 0.5;
    }
    printf("%f\n", sum);
    return 0;
}
