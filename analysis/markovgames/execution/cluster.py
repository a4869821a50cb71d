"""A Dask cluster as an executor."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

_CONNECT_SECONDS = 3
_WORKER_SECONDS = 10


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    """An executor on the Dask scheduler at `address`, whose workers have this version installed.

    Dask runs whatever it is sent and trusts whatever comes back, so use it only on a trusted
    network. The tasks of a worker that dies go to the others. If the cluster cannot be used, this
    raises `ConnectionError` within seconds.
    """
    try:
        from distributed import Client
    except ImportError:
        raise ConnectionError(
            'a scheduler needs the cluster extra: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"cannot reach a scheduler at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise ConnectionError(f"the scheduler at {address} has no workers") from None
        executor = client.get_executor(pure=False)
        executor.width = sum(client.nthreads().values())
        yield executor
