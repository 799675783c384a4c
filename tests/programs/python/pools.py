"""Waits between Python's processes and threads: pools.py FAULT [START METHOD]."""

import asyncio
import concurrent.futures
import multiprocessing
import sys
import threading
import time


def nap(seconds):
    time.sleep(seconds)


def prepare_tasks():
    time.sleep(0.25)
    return [0.01, 0.01]


def uneven(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        for _ in range(6):
            pool.map(nap, [0.4, 0.02])


def uneven_futures(method):
    context = multiprocessing.get_context(method)
    with concurrent.futures.ProcessPoolExecutor(2, context) as pool:
        for _ in range(6):
            list(pool.map(nap, [0.4, 0.02]))


def uneven_threads(_):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        for _ in range(6):
            list(pool.map(nap, [0.4, 0.02]))


def starving(method):
    with multiprocessing.get_context(method).Pool(2) as pool:
        for _ in range(6):
            pool.map(nap, prepare_tasks())


def prelude_and_pool(method):
    prepare_tasks()
    with multiprocessing.get_context(method).Pool(1) as pool:
        pool.map(nap, [0.01])
    with multiprocessing.get_context(method).Pool(1) as pool:
        pool.map(nap, [0.3])


def run_in_two_threads(function):
    threads = [threading.Thread(target=function) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def spin():
    end = time.thread_time() + 0.5
    while time.thread_time() < end:
        sum(range(1000))


def gil(_):
    run_in_two_threads(spin)


def lock(_):
    shared = threading.Lock()

    def update():
        for _ in range(5):
            with shared:
                nap(0.1)
            time.sleep(0.005)

    run_in_two_threads(update)


async def fetch(reader):
    return await reader.readline()


def answer_late(connection):
    nap(0.5)
    connection.sendall(b"done\n")


def event_loop(method):
    import socket

    async def wait_for_child():
        here, there = socket.socketpair()
        child = multiprocessing.get_context(method).Process(target=answer_late, args=(there,))
        child.start()
        reader, _ = await asyncio.open_connection(sock=here)
        await fetch(reader)
        child.join()

    asyncio.run(wait_for_child())


if __name__ == "__main__":
    globals()[sys.argv[1]](sys.argv[2] if len(sys.argv) > 2 else "fork")
