"""Made-up credentials, built when a test runs so that no file holds one."""

import random
import string
import zlib

ALPHANUMERIC = string.ascii_letters + string.digits
BASE64 = ALPHANUMERIC + "+/"
HEX = "0123456789abcdef"


def drawn(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(f"{seed} {length}").choices(alphabet, k=length))


def with_checksum(body):
    """GitHub's and npm's tokens end with the CRC-32 of their random part, in base 62."""
    digits = string.digits + string.ascii_uppercase + string.ascii_lowercase
    checksum = zlib.crc32(body.encode())
    return body + "".join(digits[checksum // 62**place % 62] for place in reversed(range(6)))


def github_token(seed=0):
    return "ghp_" + with_checksum(drawn(30, seed=seed))


def private_key(kind="RSA ", lines=12, line_end="\n"):
    body = [drawn(64, BASE64, seed) for seed in range(lines)]
    return line_end.join([f"-----BEGIN {kind}PRIVATE KEY-----", *body, f"-----END {kind}PRIVATE KEY-----"])
