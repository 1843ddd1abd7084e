"""A worker process: a blocking loop that takes batches of bodies and gives back their content.

Messages are pickles on standard input and output. First comes the recipe with the tasks, which is answered
with an empty batch. An answer may be a `LinkdbError`, which ends the crawl.
"""

import gc
import os
import pickle
import sys
from contextlib import suppress

from linkdb.errors import LinkdbError
from linkdb.workers.job import extract, make_reader

_NICENESS = 5
"""With no core to spare, the main process should have one to itself, since all work passes through it."""


def main() -> None:
    incoming, outgoing = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a task prints must not end up among the results

    if hasattr(os, "nice"):
        os.nice(_NICENESS)

    def send(message: object) -> None:
        outgoing.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        outgoing.flush()

    # Links make millions of tuples and no cycles, so frequent collection would find nothing.
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)
    gc.enable()  # it was off for the imports
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # the crawl has ended, or was killed
        try:
            recipe, tasks = pickle.load(incoming)
            reader = make_reader(recipe, tasks)
            send([])
            while True:
                send([extract(reader, body, recipe.max_size) for body in pickle.load(incoming)])
        except LinkdbError as error:
            send(error)
    os._exit(0)
