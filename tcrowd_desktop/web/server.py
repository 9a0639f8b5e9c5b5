"""Running the workers' page inside the application."""

import errno
import ipaddress
import logging
import socket
import threading
from typing import Any, Self

import ifaddr
from waitress import create_server

from tcrowd_desktop.domain.errors import InputError
from tcrowd_desktop.project.facade import Project
from tcrowd_desktop.web import LOOPBACK, PORT
from tcrowd_desktop.web.access import Access
from tcrowd_desktop.web.app import MOST_REQUEST_BYTES, make_app

_THREADS = 64  # workers who wait for their next batch must not hold up those who answer
_CONNECTIONS = 480  # a browser opens up to six, and Windows watches at most 512


def network_addresses() -> list[str]:
    """This computer's addresses on its networks, private ones first."""
    found = [ipaddress.ip_address(ip.ip) for each in ifaddr.get_adapters() for ip in each.ips if isinstance(ip.ip, str)]
    usable = [address for address in found if not (address.is_loopback or address.is_link_local)]
    return [str(address) for address in sorted(usable, key=lambda address: not address.is_private)]


class Server:
    """Listens on one address from the moment it is made. Port 0 takes any that is free."""

    def __init__(
        self, served: Project | Access, host: str = LOOPBACK, port: int = PORT, threads: int = _THREADS
    ) -> None:
        self.access = served if isinstance(served, Access) else Access(served)
        listening = _listen(host, port)
        self.host, self.port = listening.getsockname()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._sockets: dict[int, Any] = {}
        self._waitress = create_server(
            make_app(self.access),
            map=self._sockets,
            sockets=[listening],
            threads=threads,
            connection_limit=_CONNECTIONS,
            max_request_body_size=MOST_REQUEST_BYTES,
            channel_timeout=60,
            asyncore_use_poll=True,  # select fails past 1,023 files
            ident="T-Crowd",
        )
        self._thread = threading.Thread(target=self._waitress.run, name="workers' page", daemon=True)
        self._thread.start()

    @property
    def address(self) -> str:
        return f"http://{self.host}:{self.port}"

    def url(self, token: str) -> str:
        return f"{self.address}/w/{token}/"

    def stop(self) -> None:
        """Saves that are under way are finished. A page whose response is cut off sends its answers again."""
        if self._thread.is_alive():
            # Waitress has no call that stops it from another thread, but `run` returns once no socket is left.
            self._waitress.trigger.pull_trigger(self._close_sockets)
            self._thread.join()

    def _close_sockets(self) -> None:
        own = [self._waitress, self._waitress.trigger]
        for connection in [each for each in self._sockets.values() if each not in own]:
            connection.handle_close()  # frees a thread that is feeding a paused video
        self._waitress.task_dispatcher.shutdown(timeout=60)
        self._waitress.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise InputError("A port is a number from 0 to 65535.")
    try:
        is_one_address = not ipaddress.IPv4Address(host).is_unspecified
    except ValueError:
        is_one_address = False
    if not is_one_address:
        raise InputError(f"Links need one address of this computer: {', '.join([LOOPBACK, *network_addresses()])}.")
    try:
        return socket.create_server((host, port))
    except OSError as error:
        causes = {errno.EADDRINUSE: "it is in use; choose another", errno.EADDRNOTAVAIL: "that is not this computer"}
        raise InputError(
            f"Port {port} at {host} cannot be used: {causes.get(error.errno or 0, error.strerror)}."
        ) from error
