/* As a library it spins SPINS times; without SPINS it is the program that calls that library. */
void library_work(void);

#ifdef SPINS
void library_work(void)
{
    for (volatile long i = 0; i < SPINS; i++)
        continue;
}
#else
int main(void)
{
    library_work();
    return 0;
}
#endif
