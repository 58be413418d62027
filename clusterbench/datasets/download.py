"""Downloads, from a mirror if one is set: bounded in time and size, retried, kept atomically."""

import math
import os
import ssl
from pathlib import Path
from time import monotonic
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import certifi
from urllib3 import BaseHTTPResponse, PoolManager, ProxyManager, Retry, exceptions, make_headers
from urllib3.util import parse_url

from clusterbench.errors import InputError
from clusterbench.files import atomic_path
from clusterbench.messages import progress, say

UCI = "https://archive.ics.uci.edu"
GITHUB = "https://github.com"
MAX_BYTES = 500_000_000
DEFAULT_TIMEOUT = 20.0
TIMEOUTS_PER_FILE = 90
"""A server that trickles bytes never trips the time-out, so the whole transfer has a limit too."""
RETRY = Retry(
    total=None,
    connect=2,
    read=2,
    status=2,
    other=0,  # such as an untrusted certificate
    redirect=10,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=1,
    raise_on_status=False,
    respect_retry_after_header=False,  # it could ask for hours
)
_SCHEMES = ("http://", "https://")


class RouteError(Exception):
    """One way of getting a data set failed. The message is the cause."""


def download(url: str) -> bytes:
    """Get `url`, from the mirror if it is UCI's or GitHub's and a mirror is set."""
    url, timeout = _mirrored(url), _timeout()
    if not url.startswith(_SCHEMES):
        raise RouteError(f"{url} is not an http or https address")
    say(f"Downloading {url}")
    try:
        with _connections(url, timeout) as pool:
            return _get(pool, url, timeout * TIMEOUTS_PER_FILE, RETRY)
    except (exceptions.HTTPError, ValueError) as error:
        raise RouteError(f"{url}: {_cause(error, timeout)}") from error


def keep(path: Path, content: bytes) -> None:
    """Cache a download. A file that is already there stays, and a read-only folder is no fault."""
    try:
        if not path.exists():
            with atomic_path(path) as scratch:
                scratch.write_bytes(content)
    except OSError as error:
        say(f"Cannot save {path} ({error.strerror}), so it will be downloaded again next time.")


def _mirrored(url: str) -> str:
    mirror = os.environ.get("CLUSTERBENCH_MIRROR")
    if not mirror:
        return url
    if not mirror.startswith(_SCHEMES):
        raise InputError(f"CLUSTERBENCH_MIRROR must start with http:// or https://: {mirror!r}")
    for host in (UCI, GITHUB):
        if url.startswith(f"{host}/"):
            return mirror.rstrip("/") + url.removeprefix(host)
    return url


def _timeout() -> float:
    text = os.environ.get("CLUSTERBENCH_TIMEOUT") or DEFAULT_TIMEOUT
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise InputError(f"CLUSTERBENCH_TIMEOUT must be seconds, above 0 and up to 3600: {text!r}")
    return seconds


def _connections(url: str, timeout: float) -> PoolManager:
    # Python on macOS may know none of the system's authorities, so certifi's are trusted too.
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    address = parse_url(url)
    proxy = getproxies().get(str(address.scheme))
    if not proxy or proxy_bypass(address.netloc or ""):
        return PoolManager(timeout=timeout, ssl_context=context)
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    login = make_headers(proxy_basic_auth=unquote(parse_url(proxy).auth or "") or None)
    return ProxyManager(proxy, proxy_headers=login, timeout=timeout, ssl_context=context)


def _get(pool: PoolManager, url: str, seconds: float, retry: Retry) -> bytes:
    with pool.request("GET", url, retries=retry, preload_content=False) as response:
        if response.status >= 300:
            raise RouteError(f"{url}: HTTP {response.status} {response.reason}")
        try:
            return _read_body(response, url, seconds)
        except (exceptions.ProtocolError, exceptions.ReadTimeoutError) as error:
            # urllib3 retries by itself only until the body begins. This raises after the last try.
            retry = (response.retries or retry).increment("GET", url, error=error)
    retry.sleep()
    return _get(pool, url, seconds, retry)


def _read_body(response: BaseHTTPResponse, url: str, seconds: float) -> bytes:
    announced, deadline = response.length_remaining or 0, monotonic() + seconds
    body = bytearray()
    title = "Bytes downloaded" if announced else "Bytes downloaded, of the most allowed"
    with progress(title, announced or MAX_BYTES) as advance:
        while block := response.read1(1 << 16):
            body += block
            advance(len(block))
            if max(announced, len(body)) > MAX_BYTES:
                raise RouteError(f"{url}: larger than the limit of {MAX_BYTES:,} bytes")
            if monotonic() > deadline:
                raise RouteError(f"{url}: still not complete after {seconds:g} s")
    return bytes(body)


def _cause(error: Exception, timeout: float) -> str:
    match cause := error.reason if isinstance(error, exceptions.MaxRetryError) else error:
        case exceptions.NewConnectionError():  # urllib3 counts this as a time-out too
            return f"the connection failed ({cause.__cause__})"
        case exceptions.ConnectTimeoutError() | exceptions.ReadTimeoutError():
            return f"timed out after {timeout:g} s (CLUSTERBENCH_TIMEOUT sets this)"
        case exceptions.SSLError(args=[ssl.SSLCertVerificationError(verify_message=why)]):
            return f"the server's certificate is not trusted ({why})"
        case exceptions.ProtocolError():
            return f"the reply was cut short or garbled ({cause.args[-1]})"
        case ValueError():
            return f"not a valid address ({cause})"
    return f"the connection failed ({cause})"
