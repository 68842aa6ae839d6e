"""The `agentkit` command, which also tells how many queries and how much CPU time it has used.

Every connection is counted, on whichever thread. Child processes are not.
"""

import os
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
            asker.send((queries, time.process_time()))


if __name__ == "__main__":
    if address := os.environ.pop("COUNTERS", ""):
        threading.Thread(target=tell, args=[Listener(address)], daemon=True).start()
        connection_created.connect(watch)
    main()
