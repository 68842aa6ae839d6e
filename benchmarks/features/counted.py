"""The `agentkit` command, which also tells how many queries and how much CPU time it has used.

Every connection of this process counts, on whichever thread. A child's CPU counts when it ends.
"""

import os
import resource
import threading
import time
from multiprocessing.connection import Listener

from django.db.backends.signals import connection_created

from agentkit_site.cli import main

queries = 0


def count(execute, *statement):
    global queries
    queries += 1
    return execute(*statement)


def watch(connection, **signal):
    if count not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, count)


def tell(listener):
    with listener, listener.accept() as asker:
        while asker.recv():
            children = resource.getrusage(resource.RUSAGE_CHILDREN)
            asker.send((queries, time.process_time() + children.ru_utime + children.ru_stime))


if __name__ == "__main__":
    if address := os.environ.pop("COUNTERS", ""):
        threading.Thread(target=tell, args=[Listener(address)], daemon=True).start()
        connection_created.connect(watch)
    main()
