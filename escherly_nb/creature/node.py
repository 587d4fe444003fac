"""Asks an Ethereum node for a block. Its URL often holds an API key, which no error repeats."""

import json
import re
import time
from urllib.parse import unquote

from ..engine.checks import finite_number
from .block import MAX_ERROR_LENGTH, MAX_REPLY_BYTES, Block, parse_integer, read_block

TAGS = ("latest", "earliest", "safe", "finalized")
FAILURES = (TimeoutError, ConnectionError, ValueError)
TELLING_LENGTH = 6
"""A word that shares so many characters in a row with a part of the URL is hidden."""


def fetch_block(url: str, number: int | str, timeout: float) -> Block:
    url = str(url).strip()
    if not re.fullmatch(r"https?://[^\s/@]+([/?]\S*)?", url, re.IGNORECASE):
        raise ValueError("url: give one that starts with https:// or http://, with no user name")
    call = _call_for(number)
    timeout = finite_number("timeout", timeout, above=0)
    try:
        return read_block(_post(url, call, timeout))
    except FAILURES as error:
        kind = next(kind for kind in FAILURES if isinstance(error, kind))
        message = _without_secrets(str(error), url)
    raise kind(message)  # outside the handler, or it would carry the first error as its context


def _call_for(number: int | str) -> bytes:
    """The JSON-RPC request. A hash keeps its leading zeros; a number must not."""
    wanted = str(number).strip().lower()
    method = "eth_getBlockByNumber"
    if re.fullmatch("0x[0-9a-f]{64}", wanted):
        method = "eth_getBlockByHash"
    elif wanted not in TAGS:
        wanted = hex(parse_integer("number: this", number))
    call = {"jsonrpc": "2.0", "id": 1, "method": method, "params": [wanted, True]}
    return json.dumps(call).encode()


def _post(url: str, call: bytes, timeout: float) -> bytes:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    deadline = time.monotonic() + timeout
    headers = {"Content-Type": "application/json", "User-Agent": "escherly"}
    content = bytearray()
    try:
        try:
            reply = urlopen(Request(url, call, headers), timeout=timeout)
        except HTTPError as refusal:  # which is a reply too, whose body says why
            reply = refusal
        with reply:
            while chunk := reply.read1(1 << 20):
                content += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(content) > MAX_REPLY_BYTES:
                    raise ValueError(
                        f"the node sent over {MAX_REPLY_BYTES:,} bytes: too many for a block"
                    )
    except (OSError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            raise TimeoutError(f"the node timed out after {timeout:g} s") from None
        words = getattr(cause, "strerror", None) or type(cause).__name__
        raise ConnectionError(f"could not reach the node: {words}") from None
    if isinstance(reply, HTTPError):
        body = content[:MAX_ERROR_LENGTH].decode(errors="replace")
        said = re.sub(r"(</?[!a-zA-Z][^>]*>|[\x00-\x20])+", " ", body).strip() or "nothing more"
        raise ConnectionError(
            f"the node answered HTTP {reply.code} {reply.reason}, and said {said}"
        )
    return bytes(content)


def _without_secrets(message: str, url: str) -> str:
    """Hides each word that echoes the URL: whole or in part, in any case, escaped or not.

    The key may be in the host's name, the path or the query, so every part counts, except
    those of under four characters, such as "v2" and "api".
    """
    address = url.lower().partition("://")[2]
    parts = re.findall(r"[^/?&=#.:\s]{4,}", f"{address} {unquote(address).lower()}")
    fragments = {
        part[start : start + TELLING_LENGTH]
        for part in parts
        for start in range(max(1, len(part) - TELLING_LENGTH + 1))
    }

    def shown(word: re.Match[str]) -> str:
        plain = unquote(word[0]).lower()
        return "***" if any(fragment in plain for fragment in fragments) else word[0]

    return re.sub(r'[^\s"]+', shown, message)
