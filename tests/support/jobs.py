"""Jobs that a worker process can import."""

import os
import signal


def square_and_process(number):
    return number * number, os.getpid()


def die_elsewhere(task):
    number, caller = task
    if number == 2 and os.getpid() != caller:
        os.kill(os.getpid(), signal.SIGKILL)
    return number
