"""The program that a `Worker` runs: it takes requests on its standard input and answers on its standard output."""

import faulthandler
import os
import pickle
import signal


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Whatever a method reads or prints must stay out of the pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    faulthandler.enable()  # A crash in compiled code then says where it was.

    def hang_up() -> None:
        """A forked child that held the pipe open would hide this process's death."""
        os.dup2(nowhere, replies.fileno(), inheritable=False)

    os.register_at_fork(after_in_child=hang_up)
    process = os.getpid()
    while requests.peek(1):
        function, arguments = pickle.load(requests)
        for value in function(*arguments):
            if os.getpid() != process:
                os._exit(0)  # A forked child that returns must not go on to other trials.
            replies.write(pickle.dumps(value))
            replies.flush()


if __name__ == "__main__":
    serve()
