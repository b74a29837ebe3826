"""Threads, an event loop with a child, and a pool of processes."""
import asyncio
import concurrent.futures
import multiprocessing


def work(turns):
    return sum(i * i for i in range(turns))


async def work_later(number):
    await asyncio.sleep(0.01 * number)
    return work(1000)


async def gather():
    await (await asyncio.create_subprocess_exec("true")).wait()
    return await asyncio.gather(*map(work_later, range(5)))


if __name__ == "__main__":
    with concurrent.futures.ThreadPoolExecutor(3) as threads:
        print(sum(threads.map(work, [30000] * 4)))
    print(asyncio.run(gather()))
    with multiprocessing.Pool(2) as processes:
        print(sum(processes.map(work, [10000] * 6)))
