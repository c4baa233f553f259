"""A TCP relay in front of a host, for breaking things at an exact moment."""

import contextlib
import socket
import threading

RESULT = b"POST /api/runner/result"


class Relay:
    def __init__(self, port):
        self._port = port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.refuse_sockets = False
        # Each is called once, in place of passing on a posted result or the edge's response to it.
        self.before_result = None
        self.after_result = None
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        posted = threading.Event()

        def pass_request(data):
            if data.startswith(RESULT):
                posted.set()
                return not self._fire("before_result")
            return not (self.refuse_sockets and data.startswith(b"GET /api/socket"))

        def pass_response(_):
            return not (posted.is_set() and self._fire("after_result"))

        with (
            contextlib.suppress(OSError),
            client,
            socket.create_connection(("127.0.0.1", self._port)) as edge,
        ):
            threading.Thread(target=_pipe, args=[edge, client, pass_response], daemon=True).start()
            _pipe(client, edge, pass_request)

    def _fire(self, hook):
        action = getattr(self, hook)
        setattr(self, hook, None)
        if action:
            action()
        return action

    def close(self):
        self._listener.close()


def _pipe(source, target, should_pass):
    with contextlib.suppress(OSError):
        while (data := source.recv(65536)) and should_pass(data):
            target.sendall(data)
    for end in (source, target):
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
